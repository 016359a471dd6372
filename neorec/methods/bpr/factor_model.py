"""The model that gives each user and each movie a short vector, and scores by their product."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from neorec.data.dataset import Dataset
from neorec.methods.bpr import simd
from neorec.methods.bpr.fold_in import fit_users
from neorec.methods.bpr.sgd import Factors
from neorec.methods.model import Model

if TYPE_CHECKING:
    from neorec.methods.bpr.plain import Bpr

CAUTION = 0.2  # a pull towards zero, which keeps one or two ratings from deciding everything


@dataclass(frozen=True, eq=False, repr=False)
class FactorModel(Model):
    """The score of movie i for user u is `user_factors[u] @ movie_factors[i] + bias[i]`."""

    method: "Bpr"
    user_factors: np.ndarray
    movie_factors: np.ndarray
    bias: np.ndarray
    rated: np.ndarray  # a mask of the movies that had ratings to learn from

    def scores(self, users: np.ndarray) -> np.ndarray:
        ones = np.ones((len(users), 1), np.float32)
        return np.hstack([self.user_factors[users], ones]) @ self._movies_with_bias

    def affinity(self, movies: np.ndarray) -> np.ndarray:
        """The cosine between movie factors. A movie that nobody rated is like nothing."""
        return self._directions[movies] @ self._directions.T

    def fold_in(self, newcomers: Dataset) -> "FactorModel":
        data = self.data.adopt(newcomers)
        start, pull = self.prior(data)
        factors = Factors(simd.padded(start), simd.padded(self.movie_factors), np.array(self.bias))
        fit_users(factors, data.edges, self.method.regularization, pull, self.method.seed)
        users = factors.users[:, : self.method.factors].copy()
        return replace(self, data=data, user_factors=users)

    def prior(self, data: Dataset) -> tuple[np.ndarray, float]:
        """The factors that new users have before their histories, and the pull back to them."""
        return np.zeros((len(data.users), self.method.factors), np.float32), CAUTION

    @cached_property
    def _movies_with_bias(self) -> np.ndarray:
        return np.vstack([self.movie_factors.T, self.bias])

    @cached_property
    def _directions(self) -> np.ndarray:
        norm = np.linalg.norm(self.movie_factors, axis=1, keepdims=True)
        return self.movie_factors * self.rated[:, None] / np.maximum(norm, np.float32(1e-30))
