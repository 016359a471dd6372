"""Katz's index: the sum over t >= 1 of (alpha A)^t, which counts paths and favours short ones.

For A = [[0, B], [B.T, 0]], its users x movies block is alpha B (I - alpha^2 B.T B)^-1.

Memory: 8 bytes x the square of the smaller side.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.linalg import dense
from neorec.linalg.resolvent import Resolvent
from neorec.methods.linear.models import ResolventModel
from neorec.methods.method import Method, parameter
from neorec.methods.shared import Shared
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
        dense.require_room(min(data.biadjacency.shape), np.float64, self.name)

    def fit(self, data: Dataset, shared: Shared) -> "KatzModel":
        edges = data.biadjacency
        alpha = self.attenuation / _spectral_radius(edges)
        resolvent = Resolvent.of(alpha * edges, -1, np.float64, self.name)
        ones = np.ones(len(data.movies))
        return KatzModel(resolvent, np.ones(len(data.users)), alpha * ones, ones, 0)


class KatzModel(ResolventModel, stored_as="path counts"):
    def scores(self, histories: Histories) -> np.ndarray:
        return unreachable_at_zero(super().scores(histories))


def _spectral_radius(edges: sparse.csr_array) -> float:
    """A's largest eigenvalue, which is B's largest singular value."""
    if min(edges.shape) == 1:
        return linalg.norm(edges)
    return linalg.svds(edges, 1, v0=np.ones(min(edges.shape)), return_singular_vectors=False)[0]
