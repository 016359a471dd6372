"""Models of the shape "history x a movie-movie matrix W", whose scores split exactly."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from neorec.data import sequences
from neorec.data.histories import Histories
from neorec.linalg.matrices import reciprocal, scaled_columns, selection
from neorec.linalg.movie_matrices import MovieMatrix
from neorec.linalg.products import rows_of
from neorec.linalg.resolvent import Resolvent
from neorec.linalg.similarity import sparse_times
from neorec.methods.model import Model
from neorec.ranking.reasons import Explanations
from neorec.ranking.top_k import unreachable_at_zero


class LinearModel(Model):
    exact = True

    @abstractmethod
    def times(self, rows: sparse.csr_array) -> np.ndarray:
        """`rows @ W`."""

    @abstractmethod
    def columns(self, movies: np.ndarray) -> np.ndarray:
        """`W[:, movies].T`: how strongly every movie of a history speaks for each given one."""

    def emphasis(self, histories: Histories) -> np.ndarray:
        """What each rating weighs in its history."""
        return histories.weights

    def scores(self, histories: Histories) -> np.ndarray:
        return self.times(histories.matrix(self.emphasis(histories)))

    def explanations(self, histories: Histories) -> Explanations:
        return Explanations.of_product(histories, self.columns, self.emphasis(histories))

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        return self.columns(movies)


@dataclass(frozen=True, eq=False)
class ResolventModel(LinearModel, stored_as="regression"):
    """W = diag(before) @ K @ diag(after) + identity * I.

    K is the resolvent of diag(user_weight) @ edges @ diag(before).
    """

    resolvent: Resolvent
    user_weight: np.ndarray
    before: np.ndarray
    after: np.ndarray
    identity: float

    users_per_block = 1024

    def scores(self, histories: Histories) -> np.ndarray:
        if not (self.resolvent.is_wide and histories.trained.all()):
            return super().scores(histories)
        scores = self.resolvent.own_rows(histories.row)
        scores /= self.user_weight[histories.row, None].astype(scores.dtype)
        return self._finished(scores, histories.edges)

    def times(self, rows: sparse.csr_array) -> np.ndarray:
        return self._finished(self.resolvent.times(scaled_columns(rows, self.before)), rows)

    def columns(self, movies: np.ndarray) -> np.ndarray:
        columns = self.resolvent.times(selection(movies, len(self.before))) * self.before
        columns *= self.after[movies, None]
        columns[np.arange(len(movies)), movies] += self.identity
        return columns

    def _finished(self, product: np.ndarray, rows: sparse.csr_array) -> np.ndarray:
        """`rows @ W`, from `rows @ diag(before) @ K`."""
        product *= self.after.astype(product.dtype)
        rated = rows.tocoo()
        product[rated.coords] += self.identity * rated.data
        return product


@dataclass(frozen=True, eq=False)
class SparseModel(LinearModel, stored_as="sparse product"):
    """W is sparse, and a history is the chances of the user's first step."""

    matrix: sparse.csr_array

    def emphasis(self, histories: Histories) -> np.ndarray:
        return histories.weights * reciprocal(histories.edges.sum(axis=1))[histories.ratings.user]

    def scores(self, histories: Histories) -> np.ndarray:
        return unreachable_at_zero(super().scores(histories))

    def times(self, rows: sparse.csr_array) -> np.ndarray:
        return sparse_times(rows, self.matrix)

    def columns(self, movies: np.ndarray) -> np.ndarray:
        return self._transpose[movies].toarray()

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        return self.matrix[movies].toarray()

    @cached_property
    def _transpose(self) -> sparse.csr_array:
        return self.matrix.T.tocsr()


@dataclass(frozen=True, eq=False)
class SummedModel(LinearModel, stored_as="sum of matrices"):
    """W is the sum of `matrices`. A rating keeps `fade` of its weight with each step back."""

    matrices: list[MovieMatrix]
    n_movies: int
    fade: float = 1.0

    def emphasis(self, histories: Histories) -> np.ndarray:
        if self.fade == 1:
            return histories.weights
        return histories.weights * sequences.faded(sequences.ages(histories.ratings), self.fade)

    def times(self, rows: sparse.csr_array) -> np.ndarray:
        product = np.zeros(rows.shape, np.float32)
        for matrix in self.matrices:
            matrix.add_product(rows_of(rows, np.float32), product)
        return product

    def columns(self, movies: np.ndarray) -> np.ndarray:
        sources = np.tile(np.arange(self.n_movies, dtype=np.int32), len(movies))
        targets = np.repeat(movies.astype(np.int32), self.n_movies)
        cells = [matrix.cells(sources, targets) for matrix in self.matrices]
        return np.sum(cells, axis=0).reshape(len(movies), self.n_movies)

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        return self.times(selection(movies, self.n_movies))
