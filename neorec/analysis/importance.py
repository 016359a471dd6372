"""Which nodes are central, and which lie far out."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from neorec import progress
from neorec.analysis import pagerank_hits
from neorec.analysis.network import TOO_LARGE, AnyGraph, Network
from neorec.errors import InvalidInput


def centrality(
    graph: AnyGraph,
    *,
    damping: float = 0.85,
    personalize: str | Iterable[str] = (),
    commute: bool = True,
) -> pd.DataFrame:
    """Every node's `pagerank`, `hub`, `authority` and commute-time `centrality`, by PageRank.

    `damping=1` is the plain random walk. With `personalize`, the surfer jumps only to those nodes.
    `centrality` costs the most by far: it is left empty without `commute`, or on too large a graph.

    >>> centrality(neorec.read("demo"), personalize="Toy Story").head()
    """
    if not 0 <= damping <= 1:
        raise InvalidInput(f"The damping must be from 0 to 1, not {damping}.")
    network = Network.of(graph)
    chosen = network.find_all(personalize)
    restart = np.isin(np.arange(len(network)), chosen) if len(chosen) else np.ones(len(network))
    if commute and not network.solvable:
        progress.log.warning(f"{TOO_LARGE} The centrality column is empty.")
    with progress.task("Measuring centrality"):
        closeness = _closeness(network) if commute and network.solvable else np.nan
        pagerank = pagerank_hits.pagerank(network.directed, damping, restart / restart.sum())
        hub, authority = _hits(network)
    table = network.table(pagerank=pagerank, hub=hub, authority=authority, centrality=closeness)
    return table.sort_values("pagerank", ascending=False, kind="stable", ignore_index=True)


def outliers(graph: AnyGraph, *, relative: bool = False) -> pd.DataFrame:
    """Every node that has an edge, most remote first.

    `remoteness` is the reciprocal of commute-time centrality, and mostly reflects a low degree.
    `isolation` allows for that: it is the squared distance from the centre times the degree, near 1
    unless the node's neighbours are remote too. `relative` sorts by it.

    >>> outliers(neorec.read("demo"), relative=True).head()
    """
    network = Network.of(graph)
    laplacian = network.laplacian
    with progress.task("Measuring remoteness"):
        closeness = _closeness(network)
    joined = closeness > 0
    if not joined.all():
        progress.log.info(f"Left out {(~joined).sum():,} nodes that have no edge to another.")
    table = network.table(
        degree=laplacian.degree,
        reaches=laplacian.size.astype(np.int64) - 1,
        remoteness=1 / np.where(joined, closeness, np.nan),
        isolation=laplacian.degree * network.inner_products.diagonal,
    )[joined]
    by = "isolation" if relative else "remoteness"
    return table.sort_values(by, ascending=False, kind="stable", ignore_index=True)


def _closeness(network: Network) -> np.ndarray:
    """The share of the other nodes within reach, over the mean resistance distance to them.

    Resistance is commute time over the volume. Times themselves would favour tiny components.
    """
    laplacian, inner = network.laplacian, network.inner_products
    # The sum over j of the resistance K[i,i] + K[j,j] - 2 K[i,j].
    row_sums = inner.times(np.ones((1, len(network))))[0]
    total = laplacian.size * inner.diagonal + laplacian.totals(inner.diagonal) - 2 * row_sums
    others = laplacian.size - 1.0
    return others**2 / np.where(others > 0, total * (len(network) - 1), 1)


def _hits(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """Among ratings, an edge runs from a user to a movie: users are hubs, movies authorities."""
    if network.data is None:
        return pagerank_hits.hits(network.directed)
    users, movies = pagerank_hits.hits(network.data.edges)
    hub, authority = np.zeros((2, len(network)))
    authority[: len(movies)] = movies
    hub[len(movies) : len(movies) + len(users)] = users
    return hub, authority
