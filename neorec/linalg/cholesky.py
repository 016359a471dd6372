"""The dense solver: a generalised inverse K of the Schur complement, by Cholesky."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from neorec import progress
from neorec.linalg import dense, products
from neorec.linalg.laplacian import Laplacian
from neorec.linalg.matrices import reciprocal
from neorec.storable import Storable

SMALL_BLOCK = 256


@dataclass(frozen=True, eq=False)
class Cholesky(Storable, stored_as="cholesky"):
    """K is block diagonal: `inverses[i]` covers the kept nodes `blocks[i]`, whole components."""

    blocks: list[np.ndarray]
    inverses: list[np.ndarray]

    @classmethod
    def of(cls, laplacian: Laplacian) -> "Cholesky":
        blocks = _blocks(laplacian)
        with progress.task(f"Inverting the Laplacian on {laplacian.cross.shape[1]:,} nodes"):
            return cls(blocks, [_inverse(laplacian, nodes) for nodes in blocks])

    @staticmethod
    def memory(laplacian: Laplacian) -> int:
        """The bytes that K takes."""
        return sum(8 * len(nodes) ** 2 for nodes in _blocks(laplacian))

    def solve(self, right: sparse.csr_array | np.ndarray) -> np.ndarray:
        """`right @ K`."""
        multiply = products.times if sparse.issparse(right) else np.matmul
        if len(self.blocks) == 1:
            return multiply(right, self.inverses[0])
        out = np.empty(right.shape)
        for nodes, inverse in zip(self.blocks, self.inverses, strict=True):
            out[:, nodes] = multiply(right[:, nodes], inverse)
        return out

    def quadratic(self, vectors: sparse.csr_array) -> np.ndarray:
        """`v @ K @ v` for each row v."""
        pairs = zip(self.blocks, self.inverses, strict=True)
        return np.sum([dense.quadratic(vectors[:, nodes], inverse) for nodes, inverse in pairs], 0)


def _blocks(laplacian: Laplacian) -> list[np.ndarray]:
    """Group the kept nodes by component. Small components share a block, as that costs little."""
    component = laplacian.component[laplacian.kept]
    sizes = np.bincount(component)
    block_of = np.empty(len(sizes), np.int64)
    block, room = -1, -1.0
    for label in np.argsort(-sizes, kind="stable"):
        if sizes[label] > room:
            block, room = block + 1, max(SMALL_BLOCK, 1.01 * sizes[label])
        block_of[label], room = block, room - sizes[label]
    order = np.argsort(block_of[component], kind="stable")
    return np.split(order, np.cumsum(np.bincount(block_of[component]))[:-1])


def _inverse(laplacian: Laplacian, nodes: np.ndarray) -> np.ndarray:
    whole = len(nodes) == laplacian.cross.shape[1]
    cross = laplacian.cross if whole else laplacian.cross[:, nodes]
    through = -reciprocal(laplacian.degree[laplacian.eliminated])
    schur = dense.gram(cross, cross.T.tocsr(), through, np.float64)
    inner = laplacian.inner[nodes][:, nodes].tocoo()
    schur[inner.coords] -= inner.data

    # Tying one node of each component to the ground makes S invertible, and the inverse is still a
    # generalised inverse of S. The best-connected node keeps it best conditioned.
    degree = laplacian.degree[laplacian.kept][nodes]
    by_degree = np.argsort(-degree, kind="stable")
    component = laplacian.component[laplacian.kept][nodes]
    grounded = by_degree[np.unique(component[by_degree], return_index=True)[1]]
    degree[grounded] += np.where(degree[grounded] > 0, degree[grounded], 1)
    schur[np.diag_indices_from(schur)] += degree
    return dense.invert(schur)
