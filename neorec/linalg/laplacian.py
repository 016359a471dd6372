"""A graph's Laplacian L = diag(degree) - A, held ready for elimination."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from neorec.data.dataset import Dataset
from neorec.linalg.matrices import reciprocal, scaled_rows, selection
from neorec.storable import Storable


@dataclass(frozen=True, eq=False)
class Laplacian(Storable, stored_as="laplacian"):
    """The nodes fall into two runs: `kept`, and `eliminated`, which have no edges among themselves.

    Eliminating the latter leaves the Schur complement, itself a Laplacian on the kept nodes:
    S = diag(degree[kept]) - inner - cross.T @ diag(1 / degree[eliminated]) @ cross.
    """

    cross: sparse.csr_array  # eliminated x kept
    inner: sparse.csr_array  # kept x kept
    kept_first: bool
    component: np.ndarray

    @classmethod
    def of(cls, adjacency: sparse.sparray) -> "Laplacian":
        """Of any undirected graph. Nothing is eliminated."""
        inner = sparse.csr_array(adjacency, dtype=np.float64, copy=True)
        inner.eliminate_zeros()
        return cls(sparse.csr_array((0, inner.shape[0])), inner, True, _components(inner))

    @classmethod
    def of_dataset(cls, data: Dataset) -> "Laplacian":
        """Of movies, then users, then each of `data.walk_links`. The larger side is eliminated.

        Users who are joined to each other cannot be, so where there are friends the movies are.
        """
        edges = data.biadjacency
        if (friends := data.friendships) is not None:
            whole = sparse.block_array([[None, edges.T], [edges, friends]], format="csr")
            return cls(edges.T.tocsr(), friends, False, _components(whole))
        others, movies = edges.shape
        offsets = np.concatenate([np.zeros(movies, edges.indptr.dtype), edges.indptr])
        half = sparse.csr_array((edges.data, edges.indices, offsets), (movies + others,) * 2)
        cross = edges if movies <= others else edges.T.tocsr()
        inner = sparse.csr_array((cross.shape[1],) * 2)
        return cls(cross, inner, movies <= others, _components(half))

    def __len__(self) -> int:
        return len(self.component)

    @property
    def kept(self) -> slice:
        eliminated, kept = self.cross.shape
        return slice(0, kept) if self.kept_first else slice(eliminated, len(self))

    @property
    def eliminated(self) -> slice:
        eliminated, kept = self.cross.shape
        return slice(kept, len(self)) if self.kept_first else slice(0, eliminated)

    @cached_property
    def degree(self) -> np.ndarray:
        degree = np.empty(len(self))
        degree[self.kept] = self.cross.sum(axis=0) + self.inner.sum(axis=1)
        degree[self.eliminated] = self.cross.sum(axis=1)
        return degree

    @cached_property
    def size(self) -> np.ndarray:
        """For each node, how many nodes its component has."""
        return self.totals(np.ones(len(self)))

    @cached_property
    def volume(self) -> np.ndarray:
        """For each node, the sum of its component's degrees."""
        return self.totals(self.degree)

    @cached_property
    def step(self) -> sparse.csr_array:
        """The chance that a walk moves from each eliminated node to each kept one."""
        return scaled_rows(self.cross, reciprocal(self.degree[self.eliminated]))

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        blocks = [[self.inner, self.cross.T], [self.cross, None]]
        order = 1 if self.kept_first else -1
        return sparse.block_array([row[::order] for row in blocks[::order]], format="csr")

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each node, the sum of `values` over its component. Works on rows of a matrix too."""
        return (values @ self._membership)[..., self.component]

    @cached_property
    def _membership(self) -> sparse.csr_array:
        return selection(self.component, self.component.max() + 1)


def _components(edges: sparse.csr_array) -> np.ndarray:
    return csgraph.connected_components(edges, directed=False)[1]
