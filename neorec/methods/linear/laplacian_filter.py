"""A low-pass filter of the normalised Laplacian, after ChebyCF (Kim et al., 2025).

Like L+, it spreads a history over the graph and damps what varies fast from movie to movie, but it
needs no dense matrix. With N = Du^-1/2 R Di^-1/2, P = N'N and V the leading eigenvectors of P,
W = Di^-balance (h(P) + ideal V V') Di^balance, where h is a polynomial that rises from 0 to 1.

Memory: `neighbours` entries and two vectors of `axes` numbers for each movie.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial, chebyshev
from scipy import linalg, sparse

from neorec.data.dataset import Dataset
from neorec.linalg import products
from neorec.linalg.matrices import reciprocal, scaled_columns, scaled_rows
from neorec.linalg.movie_matrices import LowRank, Sparse
from neorec.linalg.similarity import sparse_times
from neorec.methods.linear.models import SummedModel
from neorec.methods.linear.pruning import pruned
from neorec.methods.method import Method, parameter
from neorec.methods.shared import Shared

DEGREE = 5  # the paper's series has degree 8, but its further terms are below 0.002
MOVIES_PER_AXIS, FEWEST_AXES = 80, 4
ROUNDS, POWER = 4, 2  # of subspace iteration, and the products with P in each


@dataclass(frozen=True)
class LaplacianFilter(Method):
    """A history smoothed over the graph by a low-pass filter, for large and sparse data."""

    name = "laplacian-filter"

    balance: float = parameter(0.4, "How much popular movies gain.", most=1, search=(0.1, 0.6))
    ideal: float = parameter(0.3, "Weight of the leading axes.", most=100, search=(0.0, 1.0))
    axes: int = parameter(
        512, f"Leading axes, up to one per {MOVIES_PER_AXIS} movies.", least=1, search=(16, 1024)
    )
    neighbours: int = parameter(200, "Movies kept per movie.", least=1, search=(50, 500))

    def fit(self, data: Dataset, shared: Shared) -> SummedModel:
        left, right = self.leading_axes(data.edges)
        parts = [self.polynomial(data.edges), LowRank.of(self.ideal * left, right)]
        return SummedModel(parts, len(data.movies))

    def polynomial(self, edges: sparse.csr_array) -> Sparse:
        """The largest cells of Di^-balance h(P) Di^balance."""
        by_user, by_movie = _normalised(edges)
        gain = (edges.sum(axis=0) ** self.balance).astype(np.float32)
        highest, second, *lower = response().coef[::-1].astype(np.float32)

        def rows(movies: np.ndarray) -> np.ndarray:
            own = movies, np.arange(len(movies))  # Horner's rule, on a column for each movie
            columns = np.array(sparse_times(by_movie[movies] * highest, by_user).T, "f4", order="C")
            columns[own] += second
            for coefficient in lower:
                products.times(by_movie, products.times(by_user, columns), columns)
                columns[own] += coefficient
            return np.multiply(columns.T, gain / gain[movies, None], order="C")

        return pruned(rows, edges.sum(axis=0) > 0, self.neighbours)

    def leading_axes(self, edges: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """Di^-balance V and Di^balance V. A rough V serves as well as an exact one."""
        by_user, by_movie = _normalised(edges)
        count = min(self.axes, max(edges.shape[1] // MOVIES_PER_AXIS, FEWEST_AXES))
        shape = edges.shape[1], count + count // 4 + FEWEST_AXES
        basis = np.random.default_rng(0).standard_normal(shape, np.float32)
        for _ in range(ROUNDS):
            for _ in range(POWER):
                basis = products.times(by_movie, products.times(by_user, basis))
            basis = np.ascontiguousarray(linalg.qr(basis, mode="economic")[0])
        image = products.times(by_user, basis)
        axes = basis @ np.linalg.eigh(image.T @ image)[1][:, ::-1][:, :count]
        degree = edges.sum(axis=0)[:, None]
        gain = (degree > 0) * degree**self.balance
        return axes * reciprocal(gain), axes * gain


def response() -> Polynomial:
    """h: it is 0 for the fastest variation, 1 for the slowest, and level in the middle."""
    z = np.cos(np.linspace(np.pi, 0, 9))
    series = chebyshev.chebfit(chebyshev.chebpts1(9), (1 + np.sign(z) * np.abs(z) ** 1.5) / 2, 8)
    return Chebyshev(series[: DEGREE + 1], domain=[0, 1]).convert(kind=Polynomial)


def _normalised(edges: sparse.csr_array) -> tuple[sparse.csr_array, sparse.csr_array]:
    """N and N'."""
    users, movies = (np.sqrt(reciprocal(edges.sum(axis=axis))) for axis in (1, 0))
    matrix = scaled_columns(scaled_rows(edges, users), movies).astype(np.float32)
    return matrix, matrix.T.tocsr()
