"""Models of the shape "history x a movie-movie matrix W", whose scores split exactly."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from neorec.engine.dataset import Dataset
from neorec.engine.laplacian import reciprocal, selection
from neorec.engine.resolvent import Resolvent
from neorec.engine.similarity import sparse_times
from neorec.methods.model import Model


class LinearModel(Model):
    """`affinity` gives columns of W."""

    exact = True

    @cached_property
    def history(self) -> np.ndarray:
        return self.data.weights

    def fold_in(self, newcomers: Dataset) -> Self:
        return replace(self, data=self.data.adopt(newcomers))

    @cached_property
    def _histories(self) -> sparse.csr_array:
        return self.data.ratings.matrix(self.history, len(self.data.movies))


@dataclass(frozen=True, eq=False, repr=False)
class ResolventModel(LinearModel):
    """W = diag(before) @ K @ diag(after) + identity * I, where K inverts edges @ diag(before)."""

    resolvent: Resolvent
    before: np.ndarray
    after: np.ndarray
    identity: float

    users_per_block = 1024

    def scores(self, users: np.ndarray) -> np.ndarray:
        histories = self._histories[users]
        scaled = sparse.csr_array(
            (histories.data * self.before[histories.indices], histories.indices, histories.indptr),
            shape=histories.shape,
        )
        scores = self.resolvent.times(scaled, own=None if self.data.origin else users)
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

    @cached_property
    def history(self) -> np.ndarray:
        return self.data.weights * reciprocal(self.data.edges.sum(axis=1))[self.data.ratings.user]

    def scores(self, users: np.ndarray) -> np.ndarray:
        return unreachable_at_zero(sparse_times(self._histories[users], self.matrix))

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
