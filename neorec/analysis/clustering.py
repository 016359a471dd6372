"""k-means in the commute-time embedding, and what each cluster is like."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from neorec import progress
from neorec.analysis import cluster_names, coordinates, scikit_learn
from neorec.analysis.network import MOVIE, ONLY_LOOPS, POINT, AnyGraph, Network
from neorec.analysis.proximity import checked_distance
from neorec.errors import InvalidInput
from neorec.linalg.matrices import reciprocal

USUAL_CLUSTERS, MOST_CLUSTERS = 12, 100
EXACT = 2_000  # nodes, up to which plain commute time keeps every axis
AXES = 24  # kept otherwise, or twice the number of clusters if that is more
SHRINKAGE = 10  # ratings, added to each node's degree
SMALLEST_SHARE = 0.1  # of an average cluster: a smaller component gets no cluster of its own
TYPICAL = 4  # members that describe a cluster


@dataclass(frozen=True, eq=False)
class Clusters:
    """`members` has each node's `cluster`, from 1, or none; `summary` has a row per cluster."""

    members: pd.DataFrame
    summary: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Component:
    """The nodes of one component as points, and how many clusters to cut them into."""

    nodes: np.ndarray
    points: np.ndarray
    k: int


def clusters(
    graph: AnyGraph, k: int | None = None, *, distance: str | None = None, seed: int = 0
) -> Clusters:
    """Cut the movies, or all nodes of any other graph, into k clusters, the largest first.

    `distance` is "commute" (the default for points) or "cosine": the same embedding with the effect
    of degree taken out. No cluster spans two components. By default `k` is 2 to 12, by the graph's
    size. `seed` chooses where k-means starts.

    >>> clusters(neorec.read("demo"), k=6).summary
    """
    network = Network.of(graph)
    return cluster_components(network, embed_components(network, k, distance), seed)


def embed_components(network: Network, k: int | None, distance: str | None) -> list[Component]:
    """The points to cluster in each component that is large enough."""
    scikit_learn.module("cluster")  # If it is missing, say so before the long part.
    of_points = network.nodes["label"].iloc[0] == POINT  # whose degrees are all much alike
    distance = checked_distance(distance or ("commute" if of_points else "cosine"))
    component = network.laplacian.component
    wanted = _to_cluster(network) & (network.laplacian.size > 1)
    most = min(MOST_CLUSTERS, wanted.sum())
    if not most:
        raise InvalidInput(ONLY_LOOPS)
    if k is None:
        k = int(np.clip(np.sqrt(wanted.sum() / 4), min(2, most), USUAL_CLUSTERS))
    if not 1 <= k <= most:
        raise InvalidInput(f"This graph can be cut into 1 to {most} clusters, not {k}.")
    embedded = []
    with progress.task("Embedding the graph"):
        for part, share in _clusters_per_component(np.bincount(component[wanted]), k).items():
            nodes = np.flatnonzero(component == part)
            points = _points(network, nodes, distance, max(AXES, 2 * share))
            embedded.append(Component(nodes[wanted[nodes]], points[wanted[nodes]], share))
    return embedded


def cluster_components(network: Network, embedded: list[Component], seed: int) -> Clusters:
    """Run k-means in each component, and describe the clusters."""
    # Well-known movies are placed more surely, so they weigh more in where a centre lies.
    weight = np.sqrt(1 + network.data.popularity) if network.data else np.ones(len(network))
    with progress.task("Clustering"), scikit_learn.one_thread():
        groups = [group for part in embedded for group in _k_means(part, weight[part.nodes], seed)]
    groups.sort(key=lambda group: (-len(group), group.min()))
    number = pd.Series(pd.NA, network.nodes.index, "Int64")
    for position, group in enumerate(groups, 1):
        number.iloc[group] = position
    members = network.table(cluster=number)[_to_cluster(network)]
    if left_out := members["cluster"].isna().sum():
        progress.log.info(f"{left_out:,} nodes are in no cluster: they are cut off from the rest.")
    return Clusters(members, _summary(network, groups))


def _to_cluster(network: Network) -> np.ndarray:
    """A mask of the movies, or of all nodes in a graph that has none."""
    return network.labelled(MOVIE if network.data else None)


def _clusters_per_component(sizes: np.ndarray, k: int) -> dict[int, int]:
    """Divide k clusters among the components: one for each sizeable one, the rest by size."""
    largest = np.argsort(-sizes, kind="stable")[:k]
    smallest = min(SMALLEST_SHARE * sizes.sum() / k, sizes.max())
    shares = {int(part): 1 for part in largest if sizes[part] >= smallest}
    for _ in range(k - len(shares)):
        shares[max(shares, key=lambda part: sizes[part] / shares[part])] += 1
    return shares


def _points(network: Network, nodes: np.ndarray, distance: str, axes: int) -> np.ndarray:
    if distance == "commute":
        kept = None if len(nodes) <= EXACT else axes
        return coordinates.commute_coordinates(network, nodes, kept)
    shrinkage = SHRINKAGE * network.data.edges.data.mean() if network.data else 0
    return coordinates.directions(network.among(nodes), axes, shrinkage)


def _k_means(component: Component, weight: np.ndarray, seed: int) -> list[np.ndarray]:
    """The nodes of each cluster, the most typical first."""
    points = component.points
    k = min(component.k, len(np.unique(points.round(9), axis=0)))
    if k < component.k:
        progress.log.info("There are fewer clusters than asked for, as some nodes coincide.")
    model = scikit_learn.module("cluster").KMeans(k, n_init=10, random_state=seed % 2**32)
    label = model.fit_predict(points, sample_weight=weight)
    offset = np.linalg.norm(points - model.cluster_centers_[label], axis=1)
    # Typical is near the centre, and well enough known to be recognised.
    order = np.argsort(offset**2 / weight, kind="stable")
    return [component.nodes[order[label[order] == cluster]] for cluster in np.unique(label)]


def _summary(network: Network, groups: list[np.ndarray]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "cluster": range(1, len(groups) + 1),
            "size": [len(group) for group in groups],
            "density": [_density(network, group) for group in groups],
            **(cluster_names.describe(network.data, groups) if network.data else {}),
            "typical": [network.nodes["name"].iloc[group[:TYPICAL]].tolist() for group in groups],
        }
    )


def _density(network: Network, group: np.ndarray) -> float:
    """How many times likelier than chance a walk from the cluster is to be in it again.

    That is after one step, or after two among movies, which have no edges between them.
    """
    degree = network.laplacian.degree
    flow = network.laplacian.adjacency[group].sum(axis=0)
    back = flow**2 @ reciprocal(degree) if network.data else flow[group].sum()
    return float(back * degree[_to_cluster(network)].sum() / flow.sum() ** 2)
