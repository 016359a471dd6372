"""The options of every `neorec analyze` command: which graph, and where results go."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from neorec.analysis import Network, neighbour_graph
from neorec.cli.source_options import Ratings
from neorec.cli.terminal import Format, FormatOption, say, show
from neorec.errors import InvalidInput
from neorec.sources import graphs

EdgesOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Analyse this list of source, target[, weight].")
]
UndirectedOption = Annotated[
    bool, typer.Option("--undirected", help="Let each edge of --edges run both ways.")
]
PointsOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Analyse the neighbour graph of these points.")
]
WriteOption = Annotated[
    bool, typer.Option("--write", help="Store the results in the database, as node properties.")
]
PrefixOption = Annotated[str, typer.Option(help="Put this before each property's name.")]

TABLE_ROWS = 20


@dataclass(frozen=True)
class NetworkOptions(Ratings):
    """Any graph, and how to print the rows about it."""

    edges: EdgesOption = None
    undirected: UndirectedOption = False
    points: PointsOption = None
    format: FormatOption = Format.table

    def network(self) -> Network:
        if sum(given is not None for given in (self.source, self.edges, self.points)) > 1:
            raise InvalidInput("Give only one of SOURCE, --edges and --points.")
        of_ratings = self.needs_source or self.weight or self.min_rating is not None
        if (self.edges or self.points) and of_ratings:
            raise InvalidInput(
                "--movies and its like, --column, --weight and --min-rating are for ratings. "
                "Leave them out, or give the file as a SOURCE."
            )
        if self.edges:
            edges = graphs.read_edges(self.edges, self.encoding, self.decimal)
            return Network.of_edges(edges, not self.undirected)
        if self.points:
            return neighbour_graph(graphs.read_points(self.points, self.encoding, self.decimal))
        return Network.of(self.data(timestamps=False))

    def show(self, rows: pd.DataFrame, k: int | None = None) -> None:
        """Print the first k rows. Without k a table is cut short, and JSON and CSV are whole."""
        if k is None and self.format is Format.table and len(rows) > TABLE_ROWS:
            say(f"The first {TABLE_ROWS} of {len(rows):,} rows. For more, use -k or --format csv.")
            k = TABLE_ROWS
        show(rows.iloc[:k], self.format)


@dataclass(frozen=True)
class WritableNetworkOptions(NetworkOptions):
    """A graph whose nodes can keep the results, if it is the database's."""

    write: WriteOption = False
    prefix: PrefixOption = ""

    def __post_init__(self) -> None:
        if self.write and (self.source is not None or self.edges or self.points):
            raise InvalidInput(
                "--write stores results on the database's own nodes, so it takes no SOURCE, "
                "--edges or --points. Load the data first, or save the rows with --format csv."
            )

    def store(self, table: pd.DataFrame) -> None:
        if self.write:
            with self.database() as graph:
                nodes = graph.annotate(table, self.prefix)
            names = ", ".join(self.prefix + name for name in table.columns[3:])
            say(f"Stored {names} on {nodes:,} nodes.")
