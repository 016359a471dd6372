"""What every `neorec analyze` command shares: which graph to analyse, and where results go."""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neorec.cli import connection, model_options, source_options
from neorec.cli.common import Format, FormatOption, say, show
from neorec.errors import NeorecError

if TYPE_CHECKING:
    import pandas as pd

    from neorec.analysis import Network
    from neorec.engine.dataset import Dataset
    from neorec.store.graph import Graph

SourceArgument = Annotated[
    str | None,
    typer.Argument(metavar="[SOURCE]", help=f"{source_options.SOURCE_HELP} Default: the database."),
]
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
class Ratings:
    """Ratings, from files or from the database."""

    source: SourceArgument = None
    movies: source_options.MoviesOption = None
    genres_file: source_options.GenresFileOption = None
    column: source_options.ColumnOption = None
    day_first: source_options.DayFirstOption = None
    decimal: source_options.DecimalOption = None
    genres: model_options.GenresOption = True
    weight: model_options.WeightOption = False
    min_rating: model_options.MinRatingOption = None
    env_file: connection.EnvFileOption = None
    maps: connection.MapOption = None

    @contextmanager
    def database(self) -> Iterator["Graph"]:
        with connection.open_graph(self.env_file, self.maps) as graph:
            yield graph

    def data(self) -> "Dataset":
        valued = self.weight or self.min_rating is not None
        if self.source is not None:
            data = source_options.read_source(
                self.source,
                movies=self.movies,
                genres_file=self.genres_file,
                column=self.column,
                day_first=self.day_first,
                decimal=self.decimal,
            ).data
        elif self.movies or self.genres_file or self.column:
            raise NeorecError("--movies, --genres-file and --column describe a SOURCE. Name one.")
        else:
            with self.database() as graph:
                data = graph.export(timestamps=False)
        if valued and data.ratings.rating is None:
            raise NeorecError(
                "This data has no rating values. Leave out --weight and --min-rating."
            )
        return data.with_options(genres=self.genres, weight=self.weight, min_rating=self.min_rating)


@dataclass(frozen=True)
class Subject(Ratings):
    """Any graph, and how to print the rows about it."""

    edges: EdgesOption = None
    undirected: UndirectedOption = False
    points: PointsOption = None
    format: FormatOption = Format.table

    def network(self) -> "Network":
        from neorec import analysis
        from neorec.sources import graphs

        if sum(given is not None for given in (self.source, self.edges, self.points)) > 1:
            raise NeorecError("Give only one of SOURCE, --edges and --points.")
        of_ratings = self.movies or self.genres_file or self.column or self.weight
        if (self.edges or self.points) and (of_ratings or self.min_rating is not None):
            raise NeorecError(
                "--movies, --genres-file, --column, --weight and --min-rating are for ratings. "
                "Leave them out, or give the file as a SOURCE."
            )
        if self.edges:
            return analysis.Network.of_edges(graphs.read_edges(self.edges), not self.undirected)
        if self.points:
            return analysis.neighbour_graph(graphs.read_points(self.points))
        return analysis.Network.of(self.data())

    def show(self, rows: "pd.DataFrame", k: int | None = None) -> None:
        """Print the first k rows. Without k a table is cut short, and JSON and CSV are whole."""
        if k is None and self.format is Format.table and len(rows) > TABLE_ROWS:
            say(f"The first {TABLE_ROWS} of {len(rows):,} rows. For more, use -k or --format csv.")
            k = TABLE_ROWS
        show(rows.iloc[:k], self.format)


@dataclass(frozen=True)
class Annotatable(Subject):
    """A graph whose nodes can keep the results, if it is the database's."""

    write: WriteOption = False
    prefix: PrefixOption = ""

    def __post_init__(self) -> None:
        if self.write and (self.source is not None or self.edges or self.points):
            raise NeorecError(
                "--write stores results on the database's own nodes, so it takes no SOURCE, "
                "--edges or --points. Load the data first, or save the rows with --format csv."
            )

    def store(self, table: "pd.DataFrame") -> None:
        if self.write:
            with self.database() as graph:
                nodes = graph.annotate(table, self.prefix)
            names = ", ".join(self.prefix + name for name in table.columns[3:])
            say(f"Stored {names} on {nodes:,} nodes.")


def with_subject(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the fields of the dataclass in a command's `subject`, as parameters of its own."""
    own = dict(inspect.signature(command).parameters)
    kind = own.pop("subject").annotation
    shared = inspect.signature(kind).parameters

    @functools.wraps(command)
    def run(**values: Any) -> None:
        command(kind(**{name: values.pop(name) for name in shared}), **values)

    parameters = [*own.values(), *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
