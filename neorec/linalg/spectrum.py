"""The leading eigenvectors of L+: the principal axes of the commute-time embedding."""

from collections.abc import Callable

import numpy as np

from neorec.errors import InvalidInput
from neorec.linalg.pseudoinverse import Pseudoinverse

TOLERANCE = 1e-9
BLOCKS = 4  # in the basis before a restart
MAX_STEPS = 1000


def principal_axes(
    inverse: Pseudoinverse, count: int, nodes: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `count` eigenvalues, largest first, and their unit eigenvectors as columns.

    `nodes` narrows the graph to whole components.
    """
    laplacian = inverse.laplacian
    nodes = np.arange(len(laplacian)) if nodes is None else nodes
    zeros = len(np.unique(laplacian.component[nodes]))  # each component has one zero eigenvalue
    count = min(count, len(nodes) - zeros)
    if len(nodes) <= max(300, 2 * BLOCKS * _width(count)):
        adjacency = laplacian.adjacency[nodes][:, nodes].toarray()
        values, vectors = np.linalg.eigh(np.diag(laplacian.degree[nodes]) - adjacency)
        return 1 / values[zeros : zeros + count], vectors[:, zeros : zeros + count]

    def apply(rows: np.ndarray) -> np.ndarray:
        whole = np.zeros((len(rows), len(laplacian)))
        whole[:, nodes] = rows
        return inverse.times(whole)[:, nodes]

    return _leading(apply, len(nodes), count)


def _leading(
    apply: Callable[[np.ndarray], np.ndarray], size: int, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Restarted block Lanczos.

    Movies with the same few viewers make eigenvalues repeat, and ARPACK's single vector misses
    some of the copies.
    """
    width = _width(count)
    block = np.random.default_rng(0).standard_normal((width, size))
    basis, image = np.empty((0, size)), np.empty((0, size))
    for _ in range(MAX_STEPS):
        for _ in range(2):  # twice, because a converged block is nearly inside the basis
            block = np.linalg.qr((block - block @ basis.T @ basis).T)[0].T
        basis, image = np.vstack([basis, block]), np.vstack([image, apply(block)])
        values, mix = np.linalg.eigh(basis @ image.T)
        values, mix = values[::-1], mix.T[::-1]
        vectors = mix[:width] @ basis
        block = mix[:width] @ image - values[:width, None] * vectors
        if np.linalg.norm(block[:count], axis=1).max() <= TOLERANCE * values[0]:
            return values[:count], vectors[:count].T
        if len(basis) >= BLOCKS * width:
            basis, image = mix[: 2 * width] @ basis, mix[: 2 * width] @ image
    raise InvalidInput("The principal axes did not converge. Ask for fewer of them.")


def _width(count: int) -> int:
    """A block is wider than what is wanted, which widens the gap that convergence depends on."""
    return count + 8 + count // 8
