"""Files, downloads and DataFrames as a `Dataset`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.errors import InvalidInput, NotFound
from neorec.sources import demo, files, grouplens, layouts
from neorec.sources.columns import Choices
from neorec.sources.reading import Reader, Reading

Source: TypeAlias = str | Path | pd.DataFrame

# A folder's tags.csv, say, may be a list of tags that names no movie.
OPTIONAL = ("genres", "links", "tags")

__all__ = ["Reading", "as_dataset", "inspect", "read", "read_test"]


def read(
    source: Source,
    *,
    movies: Source | None = None,
    users: Source | None = None,
    genres: Source | None = None,
    tags: Source | None = None,
    columns: Mapping[str, str | int] | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> Dataset:
    """Read ratings, and what is known of their users and movies.

    source: a folder, archive, ratings file, DataFrame, MovieLens release by name, or "demo".
    movies, users, genres, tags: further tables, which replace a folder's own.
    columns: the name or number of a role's column, where its name is not a usual one.
    day_first: how to read a date like 01/02/2024.
    decimal: "." or ",", for a number like 1,234.
    Example: `neorec.read("sales.csv", movies="stock.csv", columns={"user": "shopper"})`
    """
    return inspect(**locals()).data


def inspect(
    source: Source,
    *,
    movies: Source | None = None,
    users: Source | None = None,
    genres: Source | None = None,
    tags: Source | None = None,
    columns: Mapping[str, str | int] | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> Reading:
    """`read`, with an account of how the columns were understood and what became of the rows."""
    if decimal not in (None, ".", ","):
        raise InvalidInput(f"The decimal mark is . or , and not {decimal!r}.")
    reader = Reader(Choices.of(columns), day_first, decimal)
    given = {"movies": movies, "users": users, "genres": genres, "tags": tags}
    tables = _tables(source) | {
        kind: [table if isinstance(table, pd.DataFrame) else files.one_file(Path(table))]
        for kind, table in given.items()
        if table is not None
    }
    name = "The DataFrame" if isinstance(source, pd.DataFrame) else str(source)
    with progress.task("Reading"):
        for kind, parts in tables.items():
            for part in parts:
                reader.add(kind, part, optional=kind in OPTIONAL and given.get(kind) is None)
        return reader.finish(name)


def read_test(
    file: Source,
    columns: Mapping[str, str | int] | None = None,
    day_first: bool | None = None,
    decimal: str | None = None,
) -> Dataset:
    """Read held-out ratings. Of `columns`, only those of a ratings table apply."""
    columns = Choices.of(columns).for_ratings()
    return read(file, columns=columns, day_first=day_first, decimal=decimal)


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
