"""Shortest paths, the first deck's weakest baseline: nearly every movie is three steps away."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.errors import TooLarge, option
from neorec.linalg import products
from neorec.methods.method import Method
from neorec.methods.model import Model
from neorec.methods.shared import Shared

MOST_WEIGHTED = 10**11  # each user is then a search of its own, over all edges


@dataclass(frozen=True)
class Dijkstra(Method):
    """How short the shortest path from the user to the movie is.

    The score is minus the length of the shortest path, where an edge is as long as 1 / its weight.
    """

    name = "dijkstra"

    def require_room(self, data: Dataset) -> None:
        plain = not data.options.weight and data.events.kind is None and data.friends is None
        if not plain and len(data.users) * len(data.events) > MOST_WEIGHTED:
            raise TooLarge(
                f"With weights, friends or several kinds of event, {self.name} is limited to "
                f"{MOST_WEIGHTED:,} users x events. Leave out {option('weight')}, or use lplus."
            )

    def fit(self, data: Dataset, shared: Shared) -> "DijkstraModel":
        return DijkstraModel(
            data.biadjacency, data.options.weight or data.events.kind is not None, data.friendships
        )


@dataclass(frozen=True, eq=False)
class DijkstraModel(Model, stored_as="shortest paths"):
    biadjacency: sparse.csr_array
    weighted: bool
    friends: sparse.csr_array | None = None

    takes_histories = False

    def knows(self, histories: Histories) -> np.ndarray:
        return histories.connected

    def scores(self, histories: Histories) -> np.ndarray:
        users, movies = histories.row, histories.n_movies
        if self.weighted or self.friends is not None:
            return -csgraph.dijkstra(self._lengths, indices=movies + users)[:, :movies]
        # With equal lengths, spread from all of the block's users at once, two steps at a time.
        edges, transpose = self._edges
        reached = np.ascontiguousarray(edges[users].toarray().T > 0)
        scores, steps = np.where(reached, -1.0, -np.inf), 1
        while reached.any():
            spread = products.times(transpose, products.times(edges, reached.astype(np.float32)))
            reached, steps = (spread > 0) & np.isinf(scores), steps + 2
            scores[reached] = -steps
        return np.ascontiguousarray(scores.T)

    @cached_property
    def _edges(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        edges = self.biadjacency.astype(np.float32)
        return edges, edges.T.tocsr()

    @cached_property
    def _lengths(self) -> sparse.csr_array:
        lengths = sparse.block_array(
            [[None, self.biadjacency.T], [self.biadjacency, self.friends]], format="csr"
        )
        lengths.data = 1 / lengths.data
        return lengths
