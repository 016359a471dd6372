"""The leading eigenvectors of L+: the principal axes of the commute-time embedding."""

import numpy as np
from scipy.sparse import linalg

from neorec.engine.pseudoinverse import Pseudoinverse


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
    if len(nodes) <= max(300, 3 * count):
        adjacency = laplacian.adjacency[nodes][:, nodes].toarray()
        values, vectors = np.linalg.eigh(np.diag(laplacian.degree[nodes]) - adjacency)
        return 1 / values[zeros : zeros + count], vectors[:, zeros : zeros + count]

    def apply(vector: np.ndarray) -> np.ndarray:
        whole = np.zeros((1, len(laplacian)))
        whole[0, nodes] = vector.ravel()
        return inverse.times(whole)[0, nodes]

    operator = linalg.LinearOperator((len(nodes),) * 2, matvec=apply, dtype=np.float64)
    start = np.random.default_rng(0).standard_normal(len(nodes))
    values, vectors = linalg.eigsh(operator, count, which="LA", v0=start, tol=1e-9)
    return values[::-1], vectors[:, ::-1]
