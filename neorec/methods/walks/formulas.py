"""The methods that are a formula in L+ (Fouss, Pirotte, Renders and Saerens).

Row u of L L+ = I - 11.T / n gives

    L+[u, m] = sum over the user's movies j of p[j] L+[j, m] - 1 / (n d),

where d is the user's degree and p[j] the chance of a step to j. So each watched movie has an exact
share of the score, and a history alone is enough to score someone new.

Memory: 8 bytes x the square of the smaller side, or only the edges where that does not fit.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.linalg.matrices import reciprocal, selection
from neorec.linalg.pseudoinverse import Pseudoinverse, first_columns
from neorec.methods.method import Method
from neorec.methods.model import Model
from neorec.parallel import kernel

Terms = tuple[Any, Any]  # a factor on L+[u, m], and an amount to add: numbers, or one per node


class Walk(Method):
    """score = user factor x movie factor x L+[u, m] + user amount + movie amount.

    The terms are functions of a node's own diagonal entry and its component's volume.
    """

    reads_lplus = True
    by_degree: ClassVar[bool] = False
    reads_diagonal: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def terms(self, side: str, diagonal: np.ndarray, volume: np.ndarray) -> Terms:
        """The terms of one side: "user" or "movie"."""

    def fit(self, data: Dataset) -> "WalkModel":
        inverse = Pseudoinverse.of_dataset(data)
        if self.by_degree:
            inverse = data.shared("by degree", lambda: replace(inverse, by_degree=True))
        movies, users = np.arange(len(data.movies)), len(data.movies) + np.arange(len(data.users))
        terms, facts = {}, inverse.notes
        for side, nodes in ("movie", movies), ("user", users):
            needed = side in self.reads_diagonal
            diagonal = inverse.diagonal_at(nodes) if needed else np.zeros(len(nodes))
            terms[side] = self.table(side, diagonal, inverse.laplacian.volume[nodes])
        if self.reads_diagonal and not inverse.is_dense:
            facts |= inverse.diagonal_estimate[1]
        return WalkModel(self, data, inverse, terms["user"], terms["movie"], False, facts)

    def table(self, side: str, diagonal: np.ndarray, volume: np.ndarray) -> np.ndarray:
        """`terms` as two rows: the factors and the amounts."""
        return np.array(
            [np.broadcast_to(x, len(volume)) for x in self.terms(side, diagonal, volume)], float
        )


@dataclass(frozen=True)
class LPlus(Walk):
    """The entry L+[user, movie] of the Laplacian's pseudoinverse."""

    name = "lplus"

    def terms(self, side: str, diagonal: np.ndarray, volume: np.ndarray) -> Terms:
        return 1, 0


@dataclass(frozen=True)
class CosLPlus(Walk):
    """The cosine between user and movie in the commute-time embedding."""

    name = "cos-lplus"
    reads_diagonal = ("user", "movie")

    def terms(self, side: str, diagonal: np.ndarray, volume: np.ndarray) -> Terms:
        return np.sqrt(reciprocal(np.maximum(diagonal, 0))), 0


class PassageTime(Walk):
    """Minus a sum of first-passage times H(i -> k) = volume * (Z[k, k] - Z[i, k]).

    `reads_diagonal` names the ends that the walk goes to. By H's one-step recurrence, a watched
    movie contributes the steps saved by setting out from it rather than from a random place.
    """

    by_degree = True

    def terms(self, side: str, diagonal: np.ndarray, volume: np.ndarray) -> Terms:
        return (len(self.reads_diagonal) * volume if side == "movie" else 1), -volume * diagonal


@dataclass(frozen=True)
class Commute(PassageTime):
    """Minus the mean number of steps from the user to the movie and back."""

    name = "commute"
    reads_diagonal = ("user", "movie")


@dataclass(frozen=True)
class OneWay(PassageTime):
    """Minus the mean number of steps from the user to the movie."""

    name = "one-way"
    reads_diagonal = ("movie",)


@dataclass(frozen=True)
class Return(PassageTime):
    """Minus the mean number of steps from the movie to the user."""

    name = "return"
    reads_diagonal = ("user",)


@dataclass(frozen=True, eq=False, repr=False)
class WalkModel(Model):
    """With `newcomers`, the users are not nodes of the graph: their histories stand in for them."""

    method: Walk
    inverse: Pseudoinverse
    user_terms: np.ndarray
    movie_terms: np.ndarray
    newcomers: bool
    facts: dict[str, Any]

    exact = True
    users_per_block = 1024

    @property
    def notes(self) -> dict[str, Any]:
        return self.facts

    def scores(self, users: np.ndarray) -> np.ndarray:
        size, movies = len(self.inverse.laplacian), slice(0, len(self.data.movies))
        factor, amount = self.user_terms[:, users]
        if self.newcomers:
            block = self.inverse.mean_rows(self._steps[users], movies)
            block -= self._constant[users, None]
        else:
            block = self.inverse.mean_rows(selection(movies.stop + users, size), movies)
        component = self.inverse.laplacian.component[movies]
        _combine(
            block,
            factor.copy(),
            amount.copy(),
            self._component[users],
            *self.movie_terms,
            component,
        )
        return block

    def affinity(self, movies: np.ndarray) -> np.ndarray:
        rows = self.inverse.rows(movies, slice(0, len(self.data.movies)))
        rows *= self.movie_terms[0, movies, None]
        return rows

    @cached_property
    def history(self) -> np.ndarray:
        return (
            self._weights * (reciprocal(self._degree) * self.user_terms[0])[self.data.ratings.user]
        )

    def fold_in(self, newcomers: Dataset) -> "WalkModel":
        model = replace(self, data=self.data.adopt(newcomers), newcomers=True)
        diagonal = np.zeros(len(newcomers.users))
        if "user" in self.method.reads_diagonal:  # row u of L L+ again, at column u
            own_step = reciprocal(model._degree) - 2 * model._constant
            diagonal = self.inverse.quadratic(model._steps) + own_step
        volume = self.inverse.laplacian.volume[first_columns(model._steps)]
        return replace(model, user_terms=self.method.table("user", diagonal, volume))

    @cached_property
    def _component(self) -> np.ndarray:
        """Each user's component. A newcomer joins the largest that their history touches."""
        laplacian, edges = self.inverse.laplacian, self.data.edges
        if not self.newcomers:
            return laplacian.component[len(self.data.movies) :][: len(self.data.users)]
        order = np.lexsort((laplacian.size[edges.indices], edges.tocoo().row))
        largest = np.append(laplacian.component[edges.indices[order]], -1)[edges.indptr[1:] - 1]
        return np.where(np.diff(edges.indptr) > 0, largest, -1).astype(np.int32)

    @cached_property
    def _weights(self) -> np.ndarray:
        ratings = self.data.ratings
        inside = self.inverse.laplacian.component[ratings.movie] == self._component[ratings.user]
        return self.data.weights * inside

    @cached_property
    def _degree(self) -> np.ndarray:
        return np.bincount(self.data.ratings.user, self._weights, len(self.data.users))

    @cached_property
    def _steps(self) -> sparse.csr_array:
        """The chance of each user's first step to each node."""
        chance = self._weights * reciprocal(self._degree)[self.data.ratings.user]
        return self.data.ratings.matrix(chance, len(self.inverse.laplacian))

    @cached_property
    def _constant(self) -> np.ndarray:
        """The 1 / (n d) of the identity above."""
        return self.inverse.mass(self._degree, first_columns(self._steps)) * reciprocal(
            self._degree
        )


@kernel
def _combine(
    block: np.ndarray,
    user_factor: np.ndarray,
    user_amount: np.ndarray,
    user_component: np.ndarray,
    movie_factor: np.ndarray,
    movie_amount: np.ndarray,
    movie_component: np.ndarray,
) -> None:
    for u in range(len(block)):
        row, factor, amount, component = block[u], user_factor[u], user_amount[u], user_component[u]
        for m in range(len(row)):
            score = row[m] * factor * movie_factor[m] + amount + movie_amount[m]
            row[m] = score if movie_component[m] == component else -np.inf
