"""The model that gives each user and each movie a short vector, and scores by their product."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from neorec.engine import fold_in, simd
from neorec.engine.dataset import Dataset
from neorec.engine.sgd import Factors
from neorec.methods.model import Model

if TYPE_CHECKING:
    from neorec.methods.bpr import Bpr


@dataclass(frozen=True, eq=False, repr=False)
class FactorModel(Model):
    """The score of movie i for user u is `user_factors[u] @ movie_factors[i] + bias[i]`."""

    method: "Bpr"
    user_factors: np.ndarray
    movie_factors: np.ndarray
    bias: np.ndarray

    def scores(self, users: np.ndarray) -> np.ndarray:
        ones = np.ones((len(users), 1), np.float32)
        return np.hstack([self.user_factors[users], ones]) @ self._movies_with_bias

    def affinity(self, movies: np.ndarray) -> np.ndarray:
        """The cosine between movie factors."""
        return self._directions[movies] @ self._directions.T

    def fold_in(self, newcomers: Dataset) -> "FactorModel":
        data = self.data.adopt(newcomers)
        users = simd.padded(np.zeros((len(data.users), self.method.factors)))
        factors = Factors(users, simd.padded(self.movie_factors), np.array(self.bias))
        fold_in.fit_users(factors, data.edges, self.method.regularization, self.method.seed)
        return replace(self, data=data, user_factors=users[:, : self.method.factors].copy())

    @cached_property
    def _movies_with_bias(self) -> np.ndarray:
        return np.vstack([self.movie_factors.T, self.bias])

    @cached_property
    def _directions(self) -> np.ndarray:
        norm = np.linalg.norm(self.movie_factors, axis=1, keepdims=True)
        return self.movie_factors / np.maximum(norm, np.float32(1e-30))
