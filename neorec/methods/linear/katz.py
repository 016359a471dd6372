"""Katz's index: the sum over t >= 1 of (alpha A)^t, which counts paths and favours short ones.

For A = [[0, B], [B.T, 0]], its users x movies block is alpha B (I - alpha^2 B.T B)^-1.
With friendships F among the rows of B, it is alpha (I - alpha F - alpha^2 B B.T)^-1 B.

Memory: 8 bytes x the square of the smaller side, or with friends of the users' side.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.linalg import dense
from neorec.linalg.matrices import selection
from neorec.linalg.resolvent import Resolvent
from neorec.methods.linear.models import LinearModel, ResolventModel
from neorec.methods.method import Method, parameter
from neorec.methods.shared import Shared
from neorec.ranking.reasons import Explanations
from neorec.ranking.top_k import unreachable_at_zero


@dataclass(frozen=True)
class Katz(Method):
    """The number of paths from the user to the movie, long ones counting less."""

    name = "katz"

    attenuation: float = parameter(
        0.05,
        "alpha, as a fraction of 1 / spectral radius.",
        least=1e-6,
        most=0.999,
        search=(0.005, 0.95),
    )

    def require_room(self, data: Dataset) -> None:
        shape = data.biadjacency.shape
        dense.require_room(min(shape) if data.friends is None else shape[0], np.float64, self.name)

    def fit(self, data: Dataset, shared: Shared) -> "KatzModel | KatzWithFriends":
        edges = data.biadjacency
        if (friends := data.friendships) is not None:
            whole = sparse.block_array([[None, edges.T], [edges, friends]], format="csr")
            alpha = self.attenuation / _spectral_radius(whole)
            matrix = (-alpha * friends - alpha**2 * edges @ edges.T).toarray()
            matrix[np.diag_indices(len(matrix))] += 1
            return KatzWithFriends(dense.invert(matrix), edges, alpha)
        alpha = self.attenuation / _spectral_radius(edges)
        resolvent = Resolvent.of(alpha * edges, -1, np.float64, self.name)
        ones = np.ones(len(data.movies))
        return KatzModel(resolvent, np.ones(len(data.users)), alpha * ones, ones, 0)


class KatzModel(ResolventModel, stored_as="path counts"):
    def knows(self, histories: Histories) -> np.ndarray:
        return np.diff(histories.walked.edges.indptr) > 0

    def scores(self, histories: Histories) -> np.ndarray:
        return unreachable_at_zero(super().scores(histories.walked))

    def explanations(self, histories: Histories) -> Explanations:
        return super().explanations(histories.walked)


@dataclass(frozen=True, eq=False)
class KatzWithFriends(LinearModel, stored_as="path counts with friends"):
    """A path leaves a user by one of their movies or by a friend."""

    inverse: np.ndarray  # (I - alpha F - alpha^2 B B.T)^-1
    edges: sparse.csr_array  # B
    alpha: float

    def knows(self, histories: Histories) -> np.ndarray:
        return histories.connected

    def scores(self, histories: Histories) -> np.ndarray:
        return unreachable_at_zero(super().scores(histories.walked) + self._by_friends(histories))

    def explanations(self, histories: Histories) -> Explanations:
        def via_friends(users: np.ndarray, movies: np.ndarray) -> np.ndarray:
            return self._by_friends(histories[users])[np.arange(len(users)), movies]

        return replace(super().explanations(histories.walked), via_friends=via_friends)

    def times(self, rows: sparse.csr_array) -> np.ndarray:
        longer = rows @ self.edges.T @ self.inverse @ self.edges
        return self.alpha * rows.toarray() + self.alpha**3 * longer

    def columns(self, movies: np.ndarray) -> np.ndarray:
        return self.times(selection(movies, self.edges.shape[1]))

    def _by_friends(self, histories: Histories) -> np.ndarray:
        if (friends := histories.friends) is None:
            return np.zeros((len(histories), histories.n_movies))
        return self.alpha**2 * friends @ self.inverse[: friends.shape[1]] @ self.edges


def _spectral_radius(edges: sparse.csr_array) -> float:
    """A's largest eigenvalue, which is B's largest singular value."""
    if min(edges.shape) == 1:
        return linalg.norm(edges)
    return linalg.svds(edges, 1, v0=np.ones(min(edges.shape)), return_singular_vectors=False)[0]
