"""EASE (Steck, 2019): each movie is a ridge regression on all the others, in closed form.

With P = (X.T X + diag(penalty))^-1, W[j, m] = -P[j, m] / P[m, m] and W[m, m] = 0. Part of the
penalty grows with a movie's audience, which is what dropout comes to on average. A user's weight in
X.T X shrinks with their number of ratings, so that a few heavy users do not decide W.

Memory: 4 bytes x the square of the smaller side.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.linalg import dense
from neorec.linalg.matrices import scaled_columns, scaled_rows
from neorec.linalg.resolvent import Resolvent
from neorec.methods.linear.models import ResolventModel
from neorec.methods.method import Method, parameter
from neorec.methods.shared import Shared


@dataclass(frozen=True)
class Ease(Method):
    """A linear autoencoder: how well the rest of a history predicts each movie."""

    name = "ease"

    regularization: float = parameter(
        200.0, "Ridge penalty on every movie.", least=1e-3, search=(3.0, 3000.0)
    )
    dropout: float = parameter(
        0.65, "Further penalty on popular movies.", most=0.99, search=(0.0, 0.9)
    )
    damping: float = parameter(0.5, "How much less heavy users count.", most=1, search=(0.0, 1.0))

    def require_room(self, data: Dataset) -> None:
        dense.require_room(min(data.edges.shape), np.float32, self.name)

    def fit(self, data: Dataset, shared: Shared) -> ResolventModel:
        weight = np.sqrt(self.user_weights(data.edges))
        factor = scaled_rows(data.edges, weight)
        squares = np.bincount(factor.indices, factor.data**2, len(data.movies))
        before = (self.regularization + self.dropout / (1 - self.dropout) * squares) ** -0.5
        factor = scaled_columns(factor, before)
        resolvent = Resolvent.of(factor, +1, np.float32, self.name)
        after = -1 / (before * resolvent.diagonal())
        return ResolventModel(resolvent, weight, before, after, 1)

    def user_weights(self, edges: sparse.csr_array) -> np.ndarray:
        """Each user's weight in X.T X. That of the average rating is 1."""
        counts = np.diff(edges.indptr)
        weight = np.maximum(counts, 1.0) ** -self.damping
        return weight * counts.sum() / (weight @ counts)
