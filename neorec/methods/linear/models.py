"""Models of the shape "history x a movie-movie matrix W", whose scores split exactly."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.linalg.matrices import reciprocal, scaled_columns, selection
from neorec.linalg.resolvent import Resolvent
from neorec.linalg.similarity import sparse_times
from neorec.methods.model import Model


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(Model):
    """`affinity` gives columns of W. `emphasis`, one number per rating, replaces the history."""

    emphasis: np.ndarray | None = field(default=None, kw_only=True)

    exact = True

    @cached_property
    def history(self) -> np.ndarray:
        return self._plain_history() if self.emphasis is None else self.emphasis

    def fold_in(self, newcomers: Dataset) -> Self:
        return replace(self, data=self.data.adopt(newcomers), emphasis=None)

    def scores(self, users: np.ndarray) -> np.ndarray:
        return self.sums(users)

    @abstractmethod
    def sums(self, users: np.ndarray) -> np.ndarray:
        """history @ W for these users."""

    def _plain_history(self) -> np.ndarray:
        return self.data.weights

    @cached_property
    def _histories(self) -> sparse.csr_array:
        return self.data.ratings.matrix(self.history, len(self.data.movies))


@dataclass(frozen=True, eq=False, repr=False)
class ResolventModel(LinearModel):
    """W = diag(before) @ K @ diag(after) + identity * I.

    K is the resolvent of diag(user_weight) @ edges @ diag(before).
    """

    resolvent: Resolvent
    user_weight: np.ndarray
    before: np.ndarray
    after: np.ndarray
    identity: float

    users_per_block = 1024

    def sums(self, users: np.ndarray) -> np.ndarray:
        histories = self._histories[users]
        if self.resolvent.is_wide and self.data.origin is None and self.emphasis is None:
            scores = self.resolvent.own_rows(users)
            scores /= self.user_weight[users, None].astype(scores.dtype)
        else:
            scores = self.resolvent.times(scaled_columns(histories, self.before))
        scores *= self.after.astype(scores.dtype)
        rated = histories.tocoo()
        scores[rated.coords] += self.identity * rated.data
        return scores

    def affinity(self, movies: np.ndarray) -> np.ndarray:
        columns = self.resolvent.times(selection(movies, len(self.data.movies))) * self.before
        columns *= self.after[movies, None]
        columns[np.arange(len(movies)), movies] += self.identity
        return columns


@dataclass(frozen=True, eq=False, repr=False)
class SparseModel(LinearModel):
    """W is sparse, and a history is the chances of the user's first step."""

    matrix: sparse.csr_array

    def _plain_history(self) -> np.ndarray:
        return self.data.weights * reciprocal(self.data.edges.sum(axis=1))[self.data.ratings.user]

    def scores(self, users: np.ndarray) -> np.ndarray:
        return unreachable_at_zero(self.sums(users))

    def sums(self, users: np.ndarray) -> np.ndarray:
        return sparse_times(self._histories[users], self.matrix)

    def affinity(self, movies: np.ndarray) -> np.ndarray:
        return self._columns[movies].toarray()

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        return self.matrix[movies].toarray()

    @cached_property
    def _columns(self) -> sparse.csr_array:
        return self.matrix.T.tocsr()


def unreachable_at_zero(scores: np.ndarray) -> np.ndarray:
    """Where a score counts paths, zero means that there is none."""
    np.putmask(scores, scores <= 0, -np.inf)
    return scores
