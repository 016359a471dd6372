"""Named nodes and weighted edges: what every analysis works on."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.arguments import listed
from neorec.data import titles
from neorec.data.dataset import Dataset
from neorec.data.ids import Ids
from neorec.errors import InvalidInput, NotFound, TooLarge, option
from neorec.linalg.laplacian import Laplacian
from neorec.linalg.pseudoinverse import Pseudoinverse

MOVIE, USER, NODE, POINT = "Movie", "User", "Node", "Point"
MOST_SOLVED = 30_000
TOO_LARGE = (
    f"Commute times are limited to graphs of {MOST_SOLVED:,} nodes "
    "(for ratings: movies or users, whichever are fewer)."
)
ONLY_LOOPS = "No edge of this graph joins two nodes. Check the edge list."
LISTED = 10  # of the movies that an ambiguous title fits


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A graph whose `nodes` have a `label`, an `id` and a `name`.

    `directed[i, j]` weighs the edge from i to j. `data` is there when the graph is one of ratings;
    its nodes are then the movies, the users, and each of the links that a walk may follow.
    """

    nodes: pd.DataFrame
    directed: sparse.csr_array
    data: Dataset | None = None

    @classmethod
    def of(cls, graph: "AnyGraph") -> "Network":
        """From a Dataset, or from a frame of `source`, `target` and optionally `weight`."""
        if isinstance(graph, Dataset):
            return cls._of_ratings(graph)
        network = graph if isinstance(graph, Network) else cls.of_edges(graph)
        if not network.directed.nnz:
            raise InvalidInput("This graph has no edges to analyse. Load or list some first.")
        return network

    @classmethod
    def of_edges(cls, edges: pd.DataFrame, directed: bool = True) -> "Network":
        """From an edge list. The weights of a repeated edge add up."""
        has_ends = {"source", "target"} <= set(edges)
        if not has_ends or edges[["source", "target"]].isna().any(axis=None):
            raise InvalidInput("An edge list needs a `source` and a `target` in every row.")
        given = edges.get("weight", pd.Series(1.0, edges.index))
        weight = pd.to_numeric(given, errors="coerce").to_numpy(np.float64, na_value=np.nan)
        if not (np.isfinite(weight) & (weight >= 0)).all():
            raise InvalidInput("A walk needs every edge's weight to be a number, zero or more.")
        ids = Ids.of("node", edges["source"], edges["target"])
        ends = ids.find(edges["source"]), ids.find(edges["target"])
        matrix = sparse.csr_array((weight, ends), shape=(len(ids), len(ids)))
        matrix.eliminate_zeros()
        return cls(node_table(NODE, ids.index), matrix if directed else matrix.maximum(matrix.T))

    @classmethod
    def _of_ratings(cls, data: Dataset) -> "Network":
        if not data.edges.nnz:
            raise InvalidInput(
                f"There are no ratings to analyse. Load some, or lower {option('min_rating')}."
            )
        kinds = [
            node_table(MOVIE, data.movies.index, data.titles),
            node_table(USER, data.users.index),
            *(node_table(kind.capitalize(), x.names.index) for kind, x in data.walk_links.items()),
        ]
        return cls(pd.concat(kinds, ignore_index=True), Laplacian.of_dataset(data).adjacency, data)

    def __len__(self) -> int:
        return len(self.nodes)

    def __repr__(self) -> str:
        return f"Network({len(self):,} nodes)"

    @cached_property
    def laplacian(self) -> Laplacian:
        """Of the graph without directions. Of two opposite edges the heavier stays."""
        if self.data:
            return Laplacian.of_dataset(self.data)
        return Laplacian.of(self.directed.maximum(self.directed.T))

    @property
    def solvable(self) -> bool:
        """Whether the graph is small enough for commute times."""
        return self.laplacian.inner.shape[0] <= MOST_SOLVED

    @cached_property
    def pseudoinverse(self) -> Pseudoinverse:
        if not self.solvable:
            raise TooLarge(
                f"{TOO_LARGE} PageRank, HITS, correspondence analysis, and the default clusters "
                "and map have no such limit: use those, or analyse a part of the graph."
            )
        return Pseudoinverse.of(self.laplacian)

    @cached_property
    def inner_products(self) -> Pseudoinverse:
        """L+, centred on the degree-weighted mean of the nodes.

        Distances stay the same. The plain mean would be dominated by the many rare nodes.
        """
        return replace(self.pseudoinverse, by_degree=True)

    def among(self, nodes: np.ndarray) -> sparse.csr_array:
        """The undirected edges among these nodes, which come in rising order."""
        adjacency = self.laplacian.adjacency
        return adjacency if len(nodes) == len(self) else adjacency[nodes][:, nodes]

    def table(self, **columns: object) -> pd.DataFrame:
        """A row per node: its label, id and name, then these columns."""
        return self.nodes.assign(**columns)

    def labelled(self, label: str | None) -> np.ndarray:
        """A mask of the nodes with this label, in any case; of all nodes for None."""
        if label is None:
            return np.ones(len(self), bool)
        known = {name.casefold(): name for name in self.nodes["label"].unique()}
        if label.casefold() not in known:
            raise InvalidInput(f"No node is a {label!r}. Choose from: {', '.join(known.values())}.")
        return (self.nodes["label"] == known[label.casefold()]).to_numpy()

    def find_all(self, nodes: str | Iterable[str]) -> np.ndarray:
        """The position of one node, or of each of several."""
        return np.array([self.find(node) for node in listed(nodes)], np.int64)

    def find(self, node: str) -> int:
        """The position of a node: an id, a title, a genre, or `label:id` as in `user:42`.

        A bare id that a movie and a user share is the movie's.
        """
        text = str(node)
        label, _, rest = text.partition(":")
        labels = self.nodes["label"].str.casefold()
        found = self._matching(text, self.nodes) or self._matching(
            rest, self.nodes[labels == label.casefold()]
        )
        if not found:
            hint = (
                "Give a movie's id or title, a genre, or user:ID." if self.data else "Check its id."
            )
            raise NotFound(f"There is no node {text!r}. {hint}")
        if len(found) > 1:
            fits = self.nodes.loc[found[:LISTED]]
            choices = "; ".join(fits["id"] + " " + fits["name"])
            raise InvalidInput(f"{text!r} fits {len(found)} movies. Give the id of one: {choices}")
        return found[0]

    def _matching(self, text: str, among: pd.DataFrame) -> list[int]:
        """The first node with this id or, failing that, all that it could be the name of."""
        if exact := among.index[among["id"] == text].tolist():
            return exact[:1]
        if self.data is None:
            return []
        links = among[~among["label"].isin([MOVIE, USER])]
        if linked := links.index[links["id"].str.casefold() == text.casefold()].tolist():
            return linked[:1]
        movies = among[among["label"] == MOVIE]
        candidates = zip(movies.index, movies["name"], self.data.years, strict=False)
        return titles.matching(text, candidates)


AnyGraph: TypeAlias = Dataset | pd.DataFrame | Network


def node_table(label: str, ids: pd.Index, names: np.ndarray | None = None) -> pd.DataFrame:
    """Rows of `Network.nodes`. A node with no name goes by its id."""
    columns = {"label": label, "id": ids, "name": ids if names is None else names}
    return pd.DataFrame(columns, dtype="str")
