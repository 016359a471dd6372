"""The options that say how to read a source, shared by `load`, `evaluate` and `tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from neorec.cli.common import assignments

if TYPE_CHECKING:
    from neorec.sources import Reading

SOURCE_HELP = "A folder, archive or ratings file, a MovieLens release such as ml-100k, or demo."

MoviesOption = Annotated[
    Path | None, typer.Option("--movies", metavar="FILE", help="A table of titles and genres.")
]
UsersOption = Annotated[
    Path | None, typer.Option("--users", metavar="FILE", help="A table of users' attributes.")
]
GenresFileOption = Annotated[
    Path | None, typer.Option("--genres-file", metavar="FILE", help="A table of movie and genre.")
]
TagsOption = Annotated[
    Path | None, typer.Option("--tags", metavar="FILE", help="A table of movie and tag.")
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=NAME",
        help="The name or number of the user, movie, rating... column. Repeatable.",
    ),
]
DayFirstOption = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read a date like 01/02/2024."),
]
DecimalOption = Annotated[
    str | None, typer.Option("--decimal", metavar=".|,", help="The decimal mark in ratings.")
]


def read_source(
    source: str,
    movies: Path | None = None,
    users: Path | None = None,
    genres_file: Path | None = None,
    column: list[str] | None = None,
    tags: Path | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> "Reading":
    """Read `source` as the options above ask."""
    from neorec import sources

    return sources.inspect(
        source,
        movies=movies,
        users=users,
        genres=genres_file,
        tags=tags,
        columns=assignments(column, "--column"),
        day_first=day_first,
        decimal=decimal,
    )
