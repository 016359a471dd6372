"""Files, downloads and DataFrames as a `Dataset`."""

from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.data.scale import Scale
from neorec.errors import InvalidInput, NotFound
from neorec.sources import demo, files, grouplens, layouts
from neorec.sources.columns import Choices, Given
from neorec.sources.reading import Reader, Reading

Source: TypeAlias = str | Path | pd.DataFrame

# A folder's tags.csv, say, may be a list of tags that names no movie.
OPTIONAL = ("genres", "links", "tags", "friends")

__all__ = ["Reading", "as_dataset", "inspect", "read", "read_test"]


def read(
    source: Source,
    *,
    movies: Source | None = None,
    users: Source | None = None,
    genres: Source | None = None,
    tags: Source | None = None,
    friends: Source | None = None,
    columns: Given | None = None,
    scale: str | None = None,
    goal: str | None = None,
    repeats: bool = False,
    day_first: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read ratings, and what is known of their users and movies.

    Args:
        source: A folder, archive, ratings file, DataFrame, MovieLens release by name, or "demo".
        movies, users, genres, tags, friends: Further tables, which replace a folder's own.
        columns: The name or number of a role's column, where its name is not a usual one.
        scale: What the values are: stars such as "1..5", "counts" or "none". By default this is
            decided from the column's name and values.
        goal: The kind of event to predict, where an `event` column holds several.
        repeats: True lets a movie be offered to a user who has it already.
        day_first: How to read a date like 01/02/2024.
        decimal: "." or ",", for a number like 1,234.
        encoding: The encoding of text files that are neither Unicode nor Windows-1252.

    >>> neorec.read("sales.csv", movies="stock.csv", columns={"user": "shopper"}, repeats=True)
    """
    return inspect(**locals()).data


def inspect(
    source: Source,
    *,
    movies: Source | None = None,
    users: Source | None = None,
    genres: Source | None = None,
    tags: Source | None = None,
    friends: Source | None = None,
    columns: Given | None = None,
    scale: str | None = None,
    goal: str | None = None,
    repeats: bool = False,
    day_first: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Reading:
    """`read`, with an account of how the columns were understood and what became of the rows."""
    reader = Reader(Choices.of(columns), day_first, decimal, encoding)
    stated = None if scale is None else Scale.parse(scale)
    given = {"movies": movies, "users": users, "genres": genres, "tags": tags, "friends": friends}
    tables = _tables(source) | {
        kind: [table if isinstance(table, pd.DataFrame) else files.one_file(Path(table))]
        for kind, table in given.items()
        if table is not None
    }
    with progress.task("Reading"):
        for kind, parts in tables.items():
            for part in parts:
                reader.add(kind, part, optional=kind in OPTIONAL and given.get(kind) is None)
        return reader.finish(_name(source), stated, goal, repeats)


def read_test(
    file: Source,
    columns: Given | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    like: Dataset | None = None,
) -> Dataset:
    """Read held-out ratings. Of `columns`, only those of a ratings table apply.

    `like` is the data to be tested, which says which event is the goal.
    """
    reader = Reader(Choices.of(columns).for_ratings(), day_first, decimal, encoding)
    for part in _tables(file)["ratings"]:
        reader.add("ratings", part)
    return reader.held_out(_name(file), like)


def _name(source: Source) -> str:
    return "The DataFrame" if isinstance(source, pd.DataFrame) else str(source)


def _tables(source: Source) -> dict[str, list[Any]]:
    """The files or frames of each kind of table that `source` stands for."""
    if isinstance(source, pd.DataFrame):
        return {"ratings": [source]}
    if source == "demo":
        return {kind: [frame] for kind, frame in demo.tables().items()}
    path = _located(str(source))
    found = files.files_in(path)
    if files.is_collection(path):
        return layouts.sort_files(str(source), found)
    return {"ratings": found}


def _located(source: str) -> Path:
    """A path that exists wins over a release of the same name."""
    if source and (path := Path(source).expanduser()).exists():
        return path
    if source.lower() in grouplens.RELEASES:
        return grouplens.fetch(source.lower())
    names = ", ".join(["demo", *grouplens.RELEASES])
    raise NotFound(f"There is no file or folder {source!r}. Give a path, or one of: {names}.")


def as_dataset(data: Dataset | pd.DataFrame) -> Dataset:
    """A `Dataset` as it is, or a DataFrame of ratings as `read` understands it."""
    if not isinstance(data, Dataset | pd.DataFrame):
        raise InvalidInput(
            f"Pass a Dataset or a DataFrame, not a {type(data).__name__}. `neorec.read` makes a "
            "Dataset from a file."
        )
    return data if isinstance(data, Dataset) else read(data)
