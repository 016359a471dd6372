"""RP3beta (Paudel, Christoffel, Newell and Bernstein, 2016).

The chance that a walk of three steps, user -> movie -> user -> movie, ends at m, divided by
degree(m)^beta so that popular movies do not win by default.

Memory: `neighbours` entries per movie.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from neorec import parallel
from neorec.data.dataset import Dataset
from neorec.linalg.matrices import reciprocal, scaled_columns, scaled_rows
from neorec.linalg.similarity import sparse_times
from neorec.methods.linear.models import SparseModel
from neorec.methods.method import Method, parameter
from neorec.methods.shared import Shared
from neorec.ranking import top_k
from neorec.ranking.top_k import unreachable_at_zero


@dataclass(frozen=True)
class Rp3Beta(Method):
    """Where a three-step walk from the user ends, discounted for popularity."""

    name = "rp3beta"

    beta: float = parameter(0.5, "How much popularity is discounted.", most=2, search=(0.0, 0.9))
    neighbours: int = parameter(200, "Movies kept per movie.", least=1, search=(20, 1000))

    def fit(self, data: Dataset, shared: Shared) -> SparseModel:
        return SparseModel(self.chances(data.edges))

    def chances(self, edges: sparse.csr_array) -> sparse.csr_array:
        """Movies x movies: the discounted chances of the walk's last two steps."""
        count = edges.shape[1]
        to_user = scaled_rows(edges.T.tocsr(), reciprocal(edges.sum(axis=0)))
        to_movie = scaled_rows(edges, reciprocal(edges.sum(axis=1)))
        to_movie = scaled_columns(to_movie, reciprocal(edges.sum(axis=0)) ** self.beta)

        def nearest(movies: slice) -> top_k.Lists:
            chance = sparse_times(to_user[movies], to_movie)
            np.fill_diagonal(chance[:, movies], 0)
            return top_k.best(unreachable_at_zero(chance), self.neighbours)

        kept = top_k.Lists.joined(list(parallel.each(nearest, parallel.spans(count, 64))))
        return kept.matrix(count)
