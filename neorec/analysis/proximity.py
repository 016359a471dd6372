"""How near nodes are to each other: in commute time, and by their angle in its embedding."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from neorec.analysis.network import AnyGraph, Network
from neorec.arguments import checked_length
from neorec.errors import InvalidInput

DISTANCES = ("commute", "cosine")


def commute_times(graph: AnyGraph, nodes: str | Iterable[str]) -> pd.DataFrame:
    """Every node's commute time to each of `nodes`, a column each. Out of reach is infinite.

    >>> commute_times(neorec.read("demo"), ["Toy Story", "user:42"])
    """
    network = Network.of(graph)
    chosen = network.find_all(nodes)
    return _with_columns(network, chosen, _times_and_cosines(network, chosen)[0])


def discriminant(graph: AnyGraph, references: str | Iterable[str]) -> pd.DataFrame:
    """Every node placed by its similarity to each reference node or genre, a column each.

    Similarity is the cosine in the commute-time embedding, and NaN for a node out of reach.

    >>> discriminant(neorec.read("demo"), ["Horror", "Toy Story"])
    """
    network = Network.of(graph)
    chosen = network.find_all(references)
    return _with_columns(network, chosen, _times_and_cosines(network, chosen)[1])


def nearest(
    graph: AnyGraph,
    node: str,
    k: int = 10,
    *,
    label: str | None = None,
    distance: str | None = None,
) -> pd.DataFrame:
    """The k nodes nearest to `node`, of any kind or with one label.

    Among ratings plain commute time is mostly popularity, so there `distance` defaults to "cosine".

    >>> nearest(neorec.read("demo"), "Toy Story", k=5, label="movie")
    """
    k, network = checked_length(k), Network.of(graph)
    distance = checked_distance(distance or ("cosine" if network.data else "commute"))
    origin, wanted = network.find(node), network.labelled(label)
    (time,), (cosine,) = _times_and_cosines(network, np.array([origin]))
    others = np.flatnonzero(wanted & np.isfinite(time) & (np.arange(len(network)) != origin))
    order = np.argsort((time if distance == "commute" else -cosine)[others], kind="stable")
    table = network.table(commute_time=time, similarity=cosine)
    return table.iloc[others[order[:k]]].reset_index(drop=True)


def checked_distance(distance: str) -> str:
    if distance not in DISTANCES:
        raise InvalidInput(
            f"There is no distance {distance!r}. Choose from: {', '.join(DISTANCES)}."
        )
    return str(distance)


def _times_and_cosines(network: Network, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Commute times and cosines, from each chosen node to all."""
    if not len(chosen):
        raise InvalidInput("Name at least one node to measure from.")
    laplacian, diagonal = network.laplacian, network.inner_products.diagonal
    inner = network.inner_products.rows(chosen)
    own = diagonal[chosen, None]
    reached = laplacian.component[chosen, None] == laplacian.component
    time = np.where(reached, laplacian.volume * np.maximum(own + diagonal - 2 * inner, 0), np.inf)
    lengths = np.sqrt(np.where(reached & (laplacian.size > 1), own * diagonal, np.nan))
    return time, np.clip(inner / lengths, -1, 1)


def _with_columns(network: Network, chosen: np.ndarray, rows: np.ndarray) -> pd.DataFrame:
    """A column per chosen node, under its name unless another column could have that name."""
    nodes = network.nodes.iloc[chosen]
    clashes = nodes["name"].duplicated(keep=False) | nodes["name"].isin(nodes.columns)
    names = nodes["name"].mask(clashes, nodes["label"] + ":" + nodes["id"])
    columns = pd.DataFrame(dict(zip(names, rows, strict=True)))
    return pd.concat([network.nodes, columns], axis=1)
