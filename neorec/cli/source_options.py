"""The options that say where ratings come from, and how to read them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from neorec import sources
from neorec.cli.connection import EnvFileOption, MapOption, open_graph
from neorec.cli.model_options import GenresOption, MinRatingOption, WeightOption
from neorec.cli.terminal import assignments
from neorec.data.dataset import Dataset
from neorec.errors import InvalidInput
from neorec.graph import Graph
from neorec.sources import Reading

SOURCE_HELP = "A folder, archive or ratings file, a MovieLens release such as ml-100k, or demo."


@dataclass(frozen=True)
class Files:
    """The further tables of a source, and hints on reading them all."""

    movies: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of titles and genres.")
    ] = None
    users: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of users' attributes.")
    ] = None
    genres_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of movie and genre.")
    ] = None
    tags: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of movie and tag.")] = (
        None
    )
    friends: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of user and friend.")
    ] = None
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=NAME",
            help="The name or number of the user, movie, event, text... column. Repeatable.",
        ),
    ] = None
    scale: Annotated[
        str | None,
        typer.Option(metavar="1..5|counts|none", help="What the ratings mean. Default: detected."),
    ] = None
    goal: Annotated[
        str | None, typer.Option(metavar="EVENT", help="The kind of event to predict.")
    ] = None
    repeats: Annotated[
        bool, typer.Option("--repeats", help="A user may be offered what they have had before.")
    ] = False
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="How to read a date like 01/02/2024."),
    ] = None
    decimal: Annotated[
        str | None, typer.Option(metavar=".|,", help="The decimal mark in ratings.")
    ] = None
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files' encoding, such as cp1251.")
    ] = None

    @property
    def needs_source(self) -> bool:
        """Whether an option is given that only makes sense with files of ratings."""
        return any(
            [self.movies, self.users, self.genres_file, self.tags, self.friends, self.column]
        )

    def read(self, source: str) -> Reading:
        return sources.inspect(
            source,
            movies=self.movies,
            users=self.users,
            genres=self.genres_file,
            tags=self.tags,
            columns=assignments(self.column, "--column"),
            friends=self.friends,
            scale=self.scale,
            goal=self.goal,
            repeats=self.repeats,
            encoding=self.encoding,
            day_first=self.day_first,
            decimal=self.decimal,
        )


@dataclass(frozen=True)
class Ratings(Files):
    """Ratings from files or from the database, and the edges that they become."""

    source: Annotated[
        str | None, typer.Argument(metavar="[SOURCE]", help=f"{SOURCE_HELP} Default: the database.")
    ] = None
    genres: GenresOption = True
    weight: WeightOption = False
    min_rating: MinRatingOption = None
    env_file: EnvFileOption = None
    maps: MapOption = None

    def database(self) -> Graph:
        maps = list(self.maps or ())
        if self.scale:
            maps.append(f"scale={self.scale}")
        if self.repeats:
            maps.append("repeats=true")
        return open_graph(self.env_file, maps)

    def data(self, timestamps: bool = True) -> Dataset:
        if self.source is not None:
            data = self.read(self.source).data
        elif self.needs_source:
            raise InvalidInput(
                "--movies, --users, --genres-file, --tags, --friends and --column need a SOURCE."
            )
        else:
            with self.database() as graph:
                data = graph.export(timestamps=timestamps)
            data = data if self.goal is None else data.with_goal(self.goal)
        return data.with_options(genres=self.genres, weight=self.weight, min_rating=self.min_rating)
