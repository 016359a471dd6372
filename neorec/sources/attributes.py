"""What tables say about movies and users."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from neorec.data import titles
from neorec.sources import times, values
from neorec.sources.header import plain
from neorec.sources.table import Table

RESERVED = {"movie", "movieId", "title", "year", "user", "userId", "neorec"}


def spare_columns(table: Table, found: Mapping[str, int]) -> list[int]:
    """The named columns that have no role, and whose names are free for an attribute."""
    return [
        column
        for column, name in enumerate(table.header or ())
        if name and name not in RESERVED and name not in found and column not in found.values()
    ]


def frame(table: Table, found: Mapping[str, int], key: str, extra: Sequence[int]) -> pd.DataFrame:
    """A row for each filled row of the table: its id, known attributes and `extra` columns."""
    readers = {"year": years, "age": values.attribute}
    columns = {
        role: readers.get(role, Table.texts)(table, column)
        for role, column in found.items()
        if role not in (key, "genres")
    }
    if "title" in columns:
        columns["title"] = columns["title"].map(titles.unescaped, na_action="ignore").astype("str")
        written = columns["title"].str.extract(titles.YEAR)[0].astype("Int64")
        columns["year"] = columns.get("year", written).fillna(written)
    columns |= {table.label(column): values.attribute(table, column) for column in extra}
    rows = pd.DataFrame(columns, index=range(len(table)))[table.filled]
    ids = pd.Series(values.ids(table, found[key], key), rows.index, dtype="str")
    return rows.dropna(axis="columns", how="all").assign(**{key: ids})


def years(table: Table, column: int) -> pd.Series:
    """The year in each cell, which may be a whole date."""
    codes, texts = table.distinct(column)
    texts = texts.str.normalize("NFKC").str.replace(r"^(\d)[,. '](\d{3})$", r"\1\2", regex=True)
    found = texts.str.extract(r"(?<![\d.])([12]\d{3})(?!\d)|\.([12]\d{3})$").bfill(axis=1)[0]
    bad = found.isna() & ~values.missing(texts) & ~texts.str.lower().isin(["0", "unknown"])
    table.refuse(bad.to_numpy(bool)[codes], column, "is not a year. Correct it, or leave it empty.")
    return found.astype("Int64").take(codes).reset_index(drop=True)


def with_title_ids(table: Table, title: int, year: int | None) -> Table:
    """A table of titles with a last column of ids: the title, and the year if namesakes need it."""
    ids = table.texts(title)
    if year is not None:
        released = years(table, year)
        namesake = released.groupby(ids).transform("nunique").gt(1) & released.notna()
        ids = ids.mask(namesake.fillna(False), ids + " (" + released.astype("str") + ")")
    cells = pa.chunked_array([pa.array(ids.fillna("").to_numpy(object), pa.string())])
    header = table.header and [*table.header, table.header[title]]
    return replace(table, header=header, columns=[*table.columns, cells])


def once_per_movie(table: Table, found: Mapping[str, int]) -> Table:
    """Each movie's row with the fewest blanks, where every rating repeats the movie's details."""
    if "year" in found:
        years(table, found["year"])  # Check now, while an error can still name the right line.
    distinct = [table.distinct(column) for column in found.values()]
    blanks = np.sum([(texts == "").to_numpy()[codes] for codes, texts in distinct], 0, np.int8)
    order = np.argsort(blanks, kind="stable")
    order = order[table.filled[order]]
    rows = order[~pd.Series(table.distinct(found["movie"])[0][order]).duplicated()]
    return replace(table, columns=[cells.take(rows) for cells in table.columns], skipped=None)


def description(table: Table, movie: int) -> int | None:
    """The column that names the product on each line of an invoice, if there is one."""
    for column, name in enumerate(table.header or ()):
        if plain(name) == "description" and column != movie:
            products = len(table.distinct(movie)[1])
            return column if len(table.distinct(column)[1]) <= 1.5 * products else None
    return None


def tags(table: Table, found: Mapping[str, int], day_first: bool | None) -> pd.DataFrame:
    """A row of `movie` and `name` for each tag, with its `user` and `timestamp` if known."""
    columns = {"name": table.texts(found["tag"])}
    if "user" in found:
        columns["user"] = table.texts(found["user"])
    if "timestamp" in found:
        columns["timestamp"] = pd.Series(times.seconds(table, found["timestamp"], day_first))
    movie = values.ids(table, found["movie"], "movie")
    return pd.DataFrame(columns)[table.filled].assign(movie=movie)


def one_spelling(pairs: pd.DataFrame) -> pd.DataFrame:
    """Names that differ only in case, or in how Unicode spells them, take the commonest form."""
    counts = pairs["name"].value_counts().sort_index().sort_values(kind="stable", ascending=False)
    names = counts.index.to_series()
    commonest = names.groupby(names.str.normalize("NFKC").str.casefold()).transform("first")
    return pairs.assign(name=pairs["name"].map(commonest))
