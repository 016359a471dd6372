"""The model of the methods that are a formula in L+.

Row u of L L+ = I - 11.T / n gives

    L+[u, m] = sum over the user's neighbours j of p[j] L+[j, m] - 1 / (n d),

where d is the user's degree and p[j] the chance of a step to j. So each watched movie, and each
friend, has an exact share of the score, and a history alone is enough to score someone new.

Memory: 8 bytes x the square of the smaller side, or only the edges where that does not fit.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.linalg.matrices import reciprocal, scaled_rows, selection
from neorec.linalg.pseudoinverse import Pseudoinverse, first_columns
from neorec.methods.method import Method
from neorec.methods.model import Model
from neorec.methods.shared import Shared
from neorec.parallel import kernel
from neorec.ranking.reasons import Explanations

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

    def fit(self, data: Dataset, shared: Shared) -> "WalkModel":
        inverse = shared.pseudoinverse
        if self.by_degree:
            inverse = shared.once("L+ by degree", lambda: replace(inverse, by_degree=True))
        movies, users = np.arange(len(data.movies)), len(data.movies) + np.arange(len(data.users))
        terms, facts = {}, inverse.notes
        for side, nodes in ("movie", movies), ("user", users):
            needed = side in self.reads_diagonal
            diagonal = inverse.diagonal_at(nodes) if needed else np.zeros(len(nodes))
            terms[side] = self.table(side, diagonal, inverse.laplacian.volume[nodes])
        if self.reads_diagonal and not inverse.is_dense:
            facts |= inverse.diagonal_estimate[1]
        return WalkModel(self, inverse, terms["user"], terms["movie"], facts)

    def table(self, side: str, diagonal: np.ndarray, volume: np.ndarray) -> np.ndarray:
        """`terms` as two rows: the factors and the amounts."""
        return np.array(
            [np.broadcast_to(x, len(volume)) for x in self.terms(side, diagonal, volume)], float
        )


@dataclass(frozen=True, eq=False)
class WalkModel(Model, stored_as="walk"):
    """A trained user is a node of the graph. For anyone else, their first step stands in."""

    method: Walk
    inverse: Pseudoinverse
    user_terms: np.ndarray
    movie_terms: np.ndarray
    facts: dict[str, Any]

    exact = True
    users_per_block = 1024

    @property
    def notes(self) -> dict[str, Any]:
        return self.facts

    def knows(self, histories: Histories) -> np.ndarray:
        return histories.connected

    def scores(self, histories: Histories) -> np.ndarray:
        component, movies = self.inverse.laplacian.component, slice(0, histories.n_movies)
        step = FirstStep(self.inverse, histories.walked)
        if histories.trained.all():
            block = self.inverse.mean_rows(selection(step.nodes, len(component)), movies)
        else:
            block = self.inverse.mean_rows(step.matrix, movies)
            block -= step.constant[:, None]
        of_users = np.ascontiguousarray(self._user_terms(step))
        _combine(block, *of_users, step.component, *self.movie_terms, component[movies])
        return block

    def explanations(self, histories: Histories) -> Explanations:
        step = FirstStep(self.inverse, walked := histories.walked)
        factor, size = self._user_terms(step)[0], histories.n_movies
        emphasis = step.chance * factor[walked.ratings.user]

        def via_friends(users: np.ndarray, movies: np.ndarray) -> np.ndarray:
            rows = self.inverse.rows(movies)[:, size:] * self.movie_terms[0, movies, None]
            return step.matrix[users][:, size:].multiply(rows).sum(axis=1) * factor[users]

        found = Explanations.of_product(walked, self.likeness, emphasis)
        return found if histories.friends is None else replace(found, via_friends=via_friends)

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        rows = self.inverse.rows(movies, slice(0, self.movie_terms.shape[1]))
        rows *= self.movie_terms[0, movies, None]
        return rows

    def _user_terms(self, step: "FirstStep") -> np.ndarray:
        if step.histories.trained.all():
            return self.user_terms[:, step.histories.row]
        diagonal = np.zeros(len(step.histories))
        if "user" in self.method.reads_diagonal:  # row u of L L+ again, at column u
            own_step = reciprocal(step.degree) - 2 * step.constant
            diagonal = self.inverse.quadratic(step.matrix) + own_step
        volume = self.inverse.laplacian.volume[first_columns(step.matrix)]
        return self.method.table("user", diagonal, volume)


@dataclass(frozen=True, eq=False)
class FirstStep:
    """Where a walk goes first from each of some users."""

    inverse: Pseudoinverse
    histories: Histories

    @property
    def nodes(self) -> np.ndarray:
        """The nodes of trained users."""
        return self.histories.n_movies + self.histories.row

    @cached_property
    def component(self) -> np.ndarray:
        """Each user's component. A newcomer joins the largest that their history touches."""
        laplacian = self.inverse.laplacian
        if self.histories.trained.all():
            return laplacian.component[self.nodes]
        edges = self._edges(self.histories.weights)
        order = np.lexsort((laplacian.size[edges.indices], edges.tocoo().row))
        largest = np.append(laplacian.component[edges.indices[order]], -1)[edges.indptr[1:] - 1]
        return np.where(np.diff(edges.indptr) > 0, largest, -1).astype(np.int32)

    @cached_property
    def weights(self) -> np.ndarray:
        """The weight of each rating, or 0 if its movie is outside the user's component."""
        ratings = self.histories.ratings
        inside = self.inverse.laplacian.component[ratings.movie] == self.component[ratings.user]
        return self.histories.weights * inside

    @cached_property
    def edges(self) -> sparse.csr_array:
        """Each user's edges within their component, as users x nodes."""
        edges = self._edges(self.weights)
        if self.histories.friends is not None:
            inside = self.inverse.laplacian.component[edges.indices]
            edges.data *= inside == np.repeat(self.component, np.diff(edges.indptr))
            edges.eliminate_zeros()
        return edges

    @cached_property
    def degree(self) -> np.ndarray:
        return self.edges.sum(axis=1)

    @property
    def chance(self) -> np.ndarray:
        """Of a step along each rating."""
        return self.weights * reciprocal(self.degree)[self.histories.ratings.user]

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The chance of a step from each user to each node."""
        return scaled_rows(self.edges, reciprocal(self.degree))

    @cached_property
    def constant(self) -> np.ndarray:
        """The 1 / (n d) of the identity above."""
        return self.inverse.mass(self.degree, first_columns(self.matrix)) * reciprocal(self.degree)

    def _edges(self, weights: np.ndarray) -> sparse.csr_array:
        """The ratings with these weights, and the friends, as users x nodes."""
        edges = self.histories.ratings.matrix(weights, len(self.inverse.laplacian))
        if (friends := self.histories.friends) is None:
            return edges
        nodes = self.histories.n_movies + friends.indices
        return edges + sparse.csr_array((friends.data, nodes, friends.indptr), edges.shape)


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
