"""Nodes as points: the commute-time embedding, its principal axes, correspondence analysis."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import linalg

from neorec import progress
from neorec.analysis.network import ONLY_LOOPS, AnyGraph, Network
from neorec.errors import InvalidInput, TooLarge, option
from neorec.linalg.spectrum import principal_axes

MOST_AXES = 200
MOST_EMBEDDED = 12_000  # nodes: the whole embedding is a dense n x n eigenproblem
SMALL = 500  # nodes, up to which a dense eigensolver is the quicker


def embedding(graph: AnyGraph) -> pd.DataFrame:
    """Points whose squared distances are exactly the commute times, on all n - 1 axes.

    >>> embedding(pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]}))  # axis1, axis2
    """
    return _coordinate_table(graph, commute_coordinates)


def principal_components(graph: AnyGraph, axes: int = 2) -> pd.DataFrame:
    """Each node on the embedding's leading `axes`: the projection with the most variance.

    >>> principal_components(neorec.read("demo"), axes=3)  # label, id, name, axis1, axis2, axis3
    """
    return _coordinate_table(graph, partial(commute_coordinates, axes=_checked_axes(axes)))


def correspondence(graph: AnyGraph, axes: int = 2) -> pd.DataFrame:
    """Correspondence analysis, in principal coordinates: a row per node, on the leading `axes`.

    Its axes are those of the embedding when each node weighs as much as its degree.

    >>> correspondence(neorec.read("demo"))  # label, id, name, axis1, axis2
    """

    def place(network: Network, nodes: np.ndarray) -> np.ndarray:
        mass = network.laplacian.degree[nodes]
        values, vectors = _normalised_eigenpairs(network.among(nodes), mass, _checked_axes(axes))
        return vectors * values * np.sqrt(mass.sum() / mass)[:, None]

    return _coordinate_table(graph, place)


def commute_coordinates(network: Network, nodes: np.ndarray, axes: int | None = None) -> np.ndarray:
    """The nodes of one component on the leading axes of its embedding, or on all of them."""
    if axes is None and len(nodes) > MOST_EMBEDDED:
        raise TooLarge(
            f"The whole embedding is limited to {MOST_EMBEDDED:,} nodes, and this graph has "
            f"{len(nodes):,}. Ask for its principal components instead."
        )
    values, vectors = principal_axes(network.pseudoinverse, axes or len(nodes), nodes)
    return vectors * np.sqrt(network.laplacian.volume[nodes[0]] * values)


def directions(adjacency: sparse.csr_array, axes: int, shrinkage: float) -> np.ndarray:
    """Which way each node of a connected graph lies from the embedding's centre, as a unit vector.

    A node's distance from the centre mostly reflects its degree, so only the direction is kept.
    `shrinkage` is added to each degree, so that no handful of rare nodes takes an axis for itself.
    """
    values, vectors = _normalised_eigenpairs(adjacency, adjacency.sum(axis=1) + shrinkage, axes)
    # An axis adds 1 / (1 - v) = 1 + v + v^2 / (1 - v) to commute time. The first two terms sum,
    # over all axes, to the degrees and the direct edge; the third is the rest of the graph.
    points = vectors * values / np.sqrt(np.maximum(1 - values, 1e-12))
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)


def _normalised_eigenpairs(
    adjacency: sparse.csr_array, mass: np.ndarray, axes: int
) -> tuple[np.ndarray, np.ndarray]:
    """The leading eigenvalues and eigenvectors of M^-1/2 A M^-1/2, less the trivial first pair."""
    scale = sparse.diags_array(mass**-0.5)
    walk = scale @ adjacency @ scale
    if len(mass) <= max(SMALL, axes + 2):
        values, vectors = np.linalg.eigh(walk.toarray())
    else:
        start = np.random.default_rng(0).random(len(mass))
        try:
            values, vectors = linalg.eigsh(
                walk, axes + 1, which="LA", v0=start, tol=1e-9, maxiter=500
            )
        except linalg.ArpackNoConvergence:
            raise InvalidInput(
                "This graph is too long and thin for its degree-weighted axes to be told apart. "
                f"Use plain commute time: {option('view', 'commute')}, or "
                f"{option('distance', 'commute')}."
            ) from None
    leading = np.argsort(-values)[1 : axes + 1]
    return np.where(values > 1e-9, values, 0)[leading], vectors[:, leading]


def _coordinate_table(
    graph: AnyGraph, place: Callable[[Network, np.ndarray], np.ndarray]
) -> pd.DataFrame:
    """The nodes of the largest component, with their coordinates as `axis1`, `axis2`..."""
    network = Network.of(graph)
    component = network.laplacian.component
    nodes = np.flatnonzero(component == np.bincount(component).argmax())
    if len(nodes) < 2:
        raise InvalidInput(ONLY_LOOPS)
    if left_out := len(network) - len(nodes):
        progress.log.info(f"Left out {left_out:,} nodes that lie outside the largest component.")
    with progress.task("Finding axes"):
        points = place(network, nodes)
    # The sign of an axis is arbitrary. Make its farthest node positive, so that runs agree.
    points = points * np.sign(points[np.abs(points).argmax(axis=0), np.arange(points.shape[1])])
    axes = pd.DataFrame(points).rename(columns=lambda axis: f"axis{axis + 1}")
    return pd.concat([network.nodes.iloc[nodes].reset_index(drop=True), axes], axis=1)


def _checked_axes(axes: int) -> int:
    if not 1 <= axes <= MOST_AXES:
        raise InvalidInput(f"Ask for 1 to {MOST_AXES} axes, not {axes}.")
    return axes
