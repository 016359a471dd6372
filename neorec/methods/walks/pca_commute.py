"""Commute time within the leading principal axes of L+, taken per component.

Memory: that of the L+ solver, and some twenty floats per node and axis while they are sought.
"""

from dataclasses import dataclass

import numpy as np

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.linalg.pseudoinverse import Pseudoinverse
from neorec.linalg.spectrum import principal_axes
from neorec.methods.method import Method, parameter
from neorec.methods.model import Model


@dataclass(frozen=True)
class PcaCommute(Method):
    """Minus the commute time, measured along the embedding's leading axes only."""

    name = "pca-commute"
    reads_lplus = True

    axes: int = parameter(
        60, "How many principal axes to keep.", least=1, most=2000, search=(10, 300)
    )

    def fit(self, data: Dataset) -> "EmbeddingModel":
        inverse = Pseudoinverse.of_dataset(data)
        laplacian = inverse.laplacian
        points = np.zeros((len(laplacian), self.axes))
        order = np.argsort(laplacian.component, kind="stable")
        with progress.task("Finding the principal axes"):
            for nodes in np.split(order, np.cumsum(np.bincount(laplacian.component))[:-1]):
                if len(nodes) > 1:
                    values, vectors = principal_axes(inverse, self.axes, nodes)
                    points[nodes, : len(values)] = vectors * np.sqrt(values)
        points *= np.sqrt(laplacian.volume)[:, None]
        return EmbeddingModel(self, data, points, (points**2).sum(axis=1), laplacian.component)


@dataclass(frozen=True, eq=False, repr=False)
class EmbeddingModel(Model):
    """Minus the squared distance between points, one per node: movies first, then users."""

    points: np.ndarray
    squares: np.ndarray
    component: np.ndarray

    def scores(self, users: np.ndarray) -> np.ndarray:
        movies, nodes = slice(len(self.data.movies)), len(self.data.movies) + users
        scores = 2 * self.points[nodes] @ self.points[movies].T
        scores -= self.squares[nodes, None] + self.squares[movies]
        scores[self.component[nodes, None] != self.component[movies]] = -np.inf
        return scores
