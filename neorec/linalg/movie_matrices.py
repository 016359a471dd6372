"""Movie x movie matrices W in four compact forms, for products "history x W" and single cells.

Each row of a product is computed on its own and in float32, so it comes out bit for bit the same
whichever rows are beside it.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Self

import numpy as np
from scipy import sparse

from neorec.linalg.panels import PANEL_BYTES, new_panel, prefetch
from neorec.linalg.products import Rows, rows_of, times_panel
from neorec.parallel import kernel
from neorec.storable import Storable

WIDTH = PANEL_BYTES // 4  # the columns of a panel
PREFETCHED = 512  # rows of the next panel


class MovieMatrix(Storable, ABC):
    @abstractmethod
    def add_product(self, rows: Rows, out: np.ndarray) -> None:
        """`out += rows @ W`."""

    @abstractmethod
    def cells(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """`W[sources, targets]`, for int32 positions."""


@dataclass(frozen=True, eq=False)
class Dense(MovieMatrix, stored_as="dense movie matrix"):
    """Dense among the movies of a core, and zero elsewhere."""

    panels: np.ndarray  # with a last row and column of zeros, for the movies outside the core
    core: np.ndarray
    place: np.ndarray  # each movie's in the core

    @classmethod
    def of(cls, block: np.ndarray, core: np.ndarray, n_movies: int) -> Self:
        place = np.full(n_movies, len(core), np.int32)
        place[core] = np.arange(len(core))
        return cls(_panels(block, margin=1), core.astype(np.int32), place)

    def add_product(self, rows: Rows, out: np.ndarray) -> None:
        offsets, movies, weights = rows
        _add_panels((offsets, self.place[movies], weights), self.panels, self.core, out)

    def cells(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return _dense_cells(self.panels, self.place, sources, targets)


@dataclass(frozen=True, eq=False)
class LowRank(MovieMatrix, stored_as="low-rank movie matrix"):
    """W = left @ right.T, for two movies x rank arrays."""

    left: np.ndarray
    panels: np.ndarray  # of right.T

    @classmethod
    def of(cls, left: np.ndarray, right: np.ndarray) -> Self:
        return cls(np.ascontiguousarray(left, np.float32), _panels(right.T))

    def add_product(self, rows: Rows, out: np.ndarray) -> None:
        self.add_vectors(_weighted_sums(rows, self.left), out)

    def add_vectors(self, vectors: np.ndarray, out: np.ndarray) -> None:
        """`out += vectors @ right.T`."""
        _add_panels(full_rows(vectors), self.panels, self._movies, out)

    def cells(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return _low_rank_cells(self.left, self.panels, sources, targets)

    @cached_property
    def _movies(self) -> np.ndarray:
        return np.arange(len(self.left), dtype=np.int32)


@dataclass(frozen=True, eq=False)
class Sparse(MovieMatrix, stored_as="sparse movie matrix"):
    rows: Rows

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> Self:
        return cls(rows_of(matrix.sorted_indices(), np.float32))

    def add_product(self, rows: Rows, out: np.ndarray) -> None:
        _add_sparse(rows, self.rows, out)

    def cells(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return _sparse_cells(self.rows, sources, targets)


@dataclass(frozen=True, eq=False)
class Overlap(MovieMatrix, stored_as="overlap of movies"):
    """W = F @ F.T, for sparse movies x features F."""

    features: Rows
    holders: Rows  # F.T

    @classmethod
    def of(cls, features: sparse.csr_array) -> Self:
        sides = features.sorted_indices(), features.T.tocsr()
        return cls(*(rows_of(side, np.float32) for side in sides))

    def add_product(self, rows: Rows, out: np.ndarray) -> None:
        _add_overlaps(rows, self.features, self.holders, out)

    def cells(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return _overlaps(self.features, len(self.holders[0]) - 1, sources, targets)

    def shared(self, one: int, other: int) -> tuple[list[int], float]:
        """The features that two movies have in common, the weightiest first, and their cell."""
        offsets, features, values = self.features
        own, others = (
            dict(zip(features[span].tolist(), values[span].tolist(), strict=True))
            for span in (slice(offsets[x], offsets[x + 1]) for x in (one, other))
        )
        common = {feature: x * others[feature] for feature, x in own.items() if feature in others}
        return sorted(common, key=lambda feature: -common[feature]), sum(common.values())


def full_rows(matrix: np.ndarray) -> Rows:
    """A small dense matrix in the form of a sparse one."""
    return *_full_pattern(*matrix.shape), matrix.astype(np.float32).ravel()


@lru_cache(32)
def _full_pattern(count: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    return np.arange(count + 1) * width, np.tile(np.arange(width, dtype=np.int32), count)


def _panels(matrix: np.ndarray, margin: int = 0) -> np.ndarray:
    """A matrix, with a `margin` of zeros, as panels x rows x `WIDTH`."""
    rows, columns = matrix.shape
    panels = np.zeros((-(-(columns + margin) // WIDTH), rows + margin, WIDTH), np.float32)
    for panel, first in zip(panels, range(0, columns, WIDTH), strict=False):
        panel[:rows, : min(WIDTH, columns - first)] = matrix[:, first : first + WIDTH]
    return panels


@kernel
def _add_panels(rows: Rows, panels: np.ndarray, movies: np.ndarray, out: np.ndarray) -> None:
    product, flat = new_panel(len(out), out), panels.reshape(-1)
    first_row = rows[1][: min(rows[0][min(len(out), 1)], PREFETCHED)]
    for index in range(len(panels)):
        for row in first_row:  # For one history, the time goes into waiting for its rows.
            prefetch(flat, (min(index + 1, len(panels) - 1) * panels.shape[1] + row) * WIDTH)
        times_panel(rows, panels[index], product)
        own = movies[index * WIDTH : (index + 1) * WIDTH]
        for row in range(len(out)):
            for column in range(len(own)):
                out[row, np.uint32(own[column])] += product[row, column]


@kernel
def _weighted_sums(rows: Rows, vectors: np.ndarray) -> np.ndarray:
    offsets, movies, weights = rows
    sums = np.zeros((len(offsets) - 1, vectors.shape[1]), np.float32)
    for row in range(len(sums)):
        for entry in range(offsets[row], offsets[row + 1]):
            total, vector, weight = sums[row], vectors[movies[entry]], weights[entry]
            for axis in range(len(total)):
                total[axis] += weight * vector[axis]
    return sums


@kernel
def _add_sparse(rows: Rows, matrix: Rows, out: np.ndarray) -> None:
    offsets, movies, weights = rows
    for row in range(len(out)):
        total = out[row]
        for entry in range(offsets[row], offsets[row + 1]):
            _add_row(matrix, movies[entry], weights[entry], total)


@kernel
def _add_overlaps(rows: Rows, features: Rows, holders: Rows, out: np.ndarray) -> None:
    """Each row's profile of features, spread over the movies that hold them."""
    offsets, movies, weights = rows
    profile = np.zeros(len(holders[0]) - 1, np.float32)
    for row in range(len(out)):
        for entry in range(offsets[row], offsets[row + 1]):
            _add_row(features, movies[entry], weights[entry], profile)
        for feature in range(len(profile)):
            if profile[feature] != 0:
                _add_row(holders, np.int32(feature), profile[feature], out[row])
                profile[feature] = 0


@partial(kernel, inline="always")
def _add_row(matrix: Rows, row: int, weight: float, total: np.ndarray) -> None:
    offsets, columns, values = matrix
    for cell in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
        total[np.uint32(columns[cell])] += weight * values[cell]


@kernel
def _dense_cells(
    panels: np.ndarray, place: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    cells = np.empty(len(sources), np.float32)
    for i in range(len(cells)):
        column = place[targets[i]]
        cells[i] = panels[column // WIDTH, place[sources[i]], column % WIDTH]
    return cells


@partial(kernel, fastmath={"reassoc"})  # or the sum would not be vectorised
def _low_rank_cells(
    left: np.ndarray, panels: np.ndarray, sources: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    cells, right = np.empty(len(sources), np.float32), np.empty(left.shape[1], np.float32)
    for i in range(len(cells)):
        if i == 0 or targets[i] != targets[i - 1]:
            for axis in range(len(right)):
                right[axis] = panels[targets[i] // WIDTH, axis, targets[i] % WIDTH]
        vector, total = left[sources[i]], np.float32(0)
        for axis in range(len(right)):
            total += vector[axis] * right[axis]
        cells[i] = total
    return cells


@kernel
def _sparse_cells(matrix: Rows, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    offsets, columns, values = matrix
    cells = np.zeros(len(sources), np.float32)
    for i in range(len(cells)):
        first, count = offsets[sources[i]], offsets[sources[i] + 1] - offsets[sources[i]]
        while count > 1:  # a binary search with no branch to mispredict
            half = count >> 1
            first += half * (columns[np.uint64(first + half)] <= targets[i])
            count -= half
        if count and columns[first] == targets[i]:
            cells[i] = values[first]
    return cells


@kernel
def _overlaps(features: Rows, width: int, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
    offsets, columns, values = features
    cells, target = np.zeros(len(sources), np.float32), np.zeros(width, np.float32)
    first = last = 0
    for i in range(len(cells)):
        if i == 0 or targets[i] != targets[i - 1]:
            for entry in range(first, last):
                target[columns[entry]] = 0
            first, last = offsets[targets[i]], offsets[targets[i] + 1]
            for entry in range(first, last):
                target[columns[entry]] = values[entry]
        for entry in range(offsets[sources[i]], offsets[sources[i] + 1]):
            cells[i] += values[entry] * target[columns[entry]]
    return cells
