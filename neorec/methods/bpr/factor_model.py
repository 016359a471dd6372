"""The model that gives each user and each movie a short vector, and scores by their product."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neorec.data.histories import Histories
from neorec.methods.bpr import simd
from neorec.methods.bpr.fold_in import fit_users
from neorec.methods.bpr.sgd import Factors
from neorec.methods.model import Model
from neorec.ranking.reasons import Explanations

PULL_TO_ZERO = 0.2  # keeps one or two ratings from deciding everything


@dataclass(frozen=True, eq=False)
class FactorModel(Model, stored_as="factors"):
    """The score of movie i for user u is `user_factors[u] @ movie_factors[i] + bias[i]`."""

    users_per_block = 256

    user_factors: np.ndarray
    movie_factors: np.ndarray
    bias: np.ndarray
    rated: np.ndarray  # a mask of the movies that had ratings to learn from
    regularization: float
    seed: int

    def scores(self, histories: Histories) -> np.ndarray:
        ones = np.ones((len(histories), 1), np.float32)
        return np.hstack([self.factors_of(histories), ones]) @ self._movies_with_bias

    def factors_of(self, histories: Histories) -> np.ndarray:
        """The learned factors of trained users, and for the others a fit to their histories."""
        factors = self.known_factors(histories)
        if len(new := np.flatnonzero(~histories.trained)):
            fitted = Factors(simd.padded(factors[new]), self._padded_movies, self.bias)
            fit_users(fitted, histories.edges[new], self.regularization, self.pull, self.seed)
            factors[new] = fitted.users[:, : factors.shape[1]]
        return factors

    def known_factors(self, histories: Histories) -> np.ndarray:
        """The learned factors of trained users, and the `prior` of the others."""
        if histories.trained.all():
            return self.user_factors[histories.row]
        factors = self.prior(histories)
        factors[histories.trained] = self.user_factors[histories.row[histories.trained]]
        return factors

    def prior(self, histories: Histories) -> np.ndarray:
        """The factors that new users have before their histories count."""
        return np.zeros((len(histories), self.movie_factors.shape[1]), np.float32)

    @property
    def pull(self) -> float:
        """How strongly a new user's factors are drawn back to the prior."""
        return PULL_TO_ZERO

    def explanations(self, histories: Histories) -> Explanations:
        return Explanations.of_product(histories, self.likeness)

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        """The cosine between movie factors. A movie that nobody rated is like nothing."""
        return self._directions[movies] @ self._directions.T

    @cached_property
    def _movies_with_bias(self) -> np.ndarray:
        return np.vstack([self.movie_factors.T, self.bias])

    @cached_property
    def _padded_movies(self) -> np.ndarray:
        return simd.padded(self.movie_factors)

    @cached_property
    def _directions(self) -> np.ndarray:
        norm = np.linalg.norm(self.movie_factors, axis=1, keepdims=True)
        return self.movie_factors * self.rated[:, None] / np.maximum(norm, np.float32(1e-30))
