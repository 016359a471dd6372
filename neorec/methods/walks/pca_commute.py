"""Commute time within the leading principal axes of L+, taken per component.

Memory: that of the L+ solver, and some twenty floats per node and axis while they are sought.
"""

from dataclasses import dataclass

import numpy as np

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.linalg.spectrum import principal_axes
from neorec.methods.method import Method, parameter
from neorec.methods.model import Model
from neorec.methods.shared import Shared


@dataclass(frozen=True)
class PcaCommute(Method):
    """Like commute, but from the graph's broadest patterns only.

    The score is minus the commute time, measured along the embedding's leading axes only.
    """

    name = "pca-commute"
    reads_lplus = True

    axes: int = parameter(
        60, "How many principal axes to keep.", least=1, most=2000, search=(10, 300)
    )

    def fit(self, data: Dataset, shared: Shared) -> "EmbeddingModel":
        inverse = shared.pseudoinverse
        laplacian = inverse.laplacian
        points = np.zeros((len(laplacian), self.axes))
        order = np.argsort(laplacian.component, kind="stable")
        with progress.task("Finding the principal axes"):
            for nodes in np.split(order, np.cumsum(np.bincount(laplacian.component))[:-1]):
                if len(nodes) > 1:
                    values, vectors = principal_axes(inverse, self.axes, nodes)
                    points[nodes, : len(values)] = vectors * np.sqrt(values)
        points *= np.sqrt(laplacian.volume)[:, None]
        return EmbeddingModel(points, (points**2).sum(axis=1), laplacian.component)


@dataclass(frozen=True, eq=False)
class EmbeddingModel(Model, stored_as="embedding"):
    """Minus the squared distance between points, one per node: movies first, then users."""

    points: np.ndarray
    squares: np.ndarray
    component: np.ndarray

    takes_histories = False

    def knows(self, histories: Histories) -> np.ndarray:
        return histories.connected

    def scores(self, histories: Histories) -> np.ndarray:
        movies, nodes = slice(histories.n_movies), histories.n_movies + histories.row
        scores = 2 * self.points[nodes] @ self.points[movies].T
        scores -= self.squares[nodes, None] + self.squares[movies]
        scores[self.component[nodes, None] != self.component[movies]] = -np.inf
        return scores
