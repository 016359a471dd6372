"""A table of points as a graph: three nearest neighbours, plus a minimum spanning tree."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree

from neorec.analysis.network import POINT, Network, node_table
from neorec.errors import InvalidInput, TooLarge
from neorec.parallel import kernel

NEIGHBOURS = 3
MOST_POINTS = 20_000
FALL_OFF = 4  # with a gentler power, a walk crosses a gap sooner than it goes round a long ring


def neighbour_graph(points: pd.DataFrame | np.ndarray) -> Network:
    """Join each point (a row, indexed by id) to its nearest neighbours, and all by a spanning tree.

    An edge of length d weighs 1 / (1 + (d / s)^4), where s is the median length.

    >>> clusters(neighbour_graph(np.random.default_rng(0).random((100, 2))), k=2)
    """
    table = pd.DataFrame(points)
    place = _coordinates(table)
    count = len(place)
    _, nearest = KDTree(place).query(place, min(NEIGHBOURS + 1, count))
    target = np.column_stack([nearest, _spanning_tree(place)])
    source = np.repeat(np.arange(count), target.shape[1])
    pairs = np.unique(np.sort([source, target.ravel()], axis=0), axis=1)
    source, target = pairs[:, pairs[0] != pairs[1]]
    length = np.linalg.norm(place[source] - place[target], axis=1)
    median = np.median(length[length > 0]) if length.any() else 1.0
    # The floor keeps the Laplacian well conditioned however far apart two groups lie.
    weight = np.maximum(1 / (1 + (length / median) ** FALL_OFF), 1e-7)
    upper = sparse.csr_array((weight, (source, target)), shape=(count, count))
    return Network(node_table(POINT, table.index.astype("str")), upper + upper.T)


def _coordinates(table: pd.DataFrame) -> np.ndarray:
    if not 2 <= len(table) <= MOST_POINTS:
        kind = TooLarge if len(table) > MOST_POINTS else InvalidInput
        raise kind(f"Give from 2 to {MOST_POINTS:,} points, not {len(table):,}.")
    place = table.apply(pd.to_numeric, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    if not place.size or not np.isfinite(place).all():
        raise InvalidInput("Every point needs a number in every column. Fill or drop the gaps.")
    return np.ascontiguousarray(place)


@kernel
def _spanning_tree(place: np.ndarray) -> np.ndarray:
    """Each point's parent, by Prim's algorithm. SciPy's would need all n x n distances at once."""
    parent = np.zeros(len(place), np.int64)
    distance = np.full(len(place), np.inf)
    outside = np.ones(len(place), np.bool_)
    newest = 0
    for _ in range(len(place) - 1):
        outside[newest] = False
        closest = -1
        for point in range(len(place)):
            if not outside[point]:
                continue
            square = 0.0
            for axis in range(place.shape[1]):
                square += (place[point, axis] - place[newest, axis]) ** 2
            if square < distance[point]:
                distance[point], parent[point] = square, newest
            if closest < 0 or distance[point] < distance[closest]:
                closest = point
        newest = closest
    return parent
