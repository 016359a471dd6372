"""What tables say about movies and users: attributes, genres and tags."""

from collections.abc import Mapping

import pandas as pd

from neorec.sources import values
from neorec.sources.table import Table

NO_GENRE = ["(no genres listed)", "unknown", *values.MISSING]
YES = ["1", "1.0", "1,0", "true", "yes", "y", "x"]
NO = ["0", "0.0", "0,0", "false", "no", "n", ""]
TITLE_YEAR = r"\((\d{4})(?:\W\d{0,4})?\)+\s*$"


def flag_columns(table: Table, found: Mapping[str, int]) -> list[int]:
    """The columns that each mark one genre, in a table that has no column of genres."""
    if "genres" in found:
        return []
    flags = [
        column
        for column in spare_columns(table, found)
        if (marks := table.distinct(column)[1].str.lower()).isin(YES + NO).all()
        and (marks != "").any()
    ]
    return flags if len(flags) > 1 else []


def spare_columns(table: Table, found: Mapping[str, int]) -> list[int]:
    """The named columns that have no role."""
    return [i for i, name in enumerate(table.header or ()) if name and i not in found.values()]


def attributes(table: Table, found: Mapping[str, int], key: str, extra: list[int]) -> pd.DataFrame:
    """A row for each filled row of the table: its id, known attributes and `extra` columns."""
    columns = {table.label(column): values.attribute(table, column) for column in extra}
    known = {
        role: READERS.get(role, Table.texts)(table, column)
        for role, column in found.items()
        if role not in (key, "genres")
    }
    frame = pd.DataFrame(known | columns, index=range(len(table)))[table.filled]
    if "title" in frame:
        written = frame["title"].str.extract(TITLE_YEAR)[0]
        years = written.astype("Int64")
        frame["year"] = frame["year"].fillna(years) if "year" in frame else years
    frame = frame.dropna(axis="columns", how="all")
    frame[key] = pd.Series(values.ids(table, found[key], key), frame.index, dtype="str")
    return frame


def years(table: Table, column: int) -> pd.Series:
    """The year in each cell, which may be a whole date."""
    texts = table.texts(column).fillna("").str.replace(r"^(\d)[,. ](\d{3})$", r"\1\2", regex=True)
    found = texts.str.extract(r"(?<!\d)([12]\d{3})(?!\d)")[0].astype("Int64")
    bad = found.isna() & ~values.missing(texts) & ~texts.str.lower().isin(["0", "unknown"])
    table.refuse(bad.to_numpy(bool), column, "is not a year. Correct it, or leave the cell empty.")
    return found


READERS = {"year": years, "age": values.attribute}


def genres(table: Table, found: Mapping[str, int]) -> pd.DataFrame:
    """A row of `movie` and `name` for each genre of each movie."""
    movie = table.texts(found["movie"])
    if "genres" in found:
        names = _listed(table.texts(found["genres"])[table.filled].dropna())
    else:
        marked = {
            table.label(column): table.texts(column).str.lower().isin(YES)
            for column in flag_columns(table, found)
        }
        flags = pd.DataFrame(marked, index=movie.index, dtype=bool).stack()
        names = flags[flags].index.to_frame()[1].droplevel(1).astype("str")
        names = names.str.replace(r"(?i)^genres?[_: ]+", "", regex=True)
    names = names[~names.str.lower().isin(NO_GENRE)]
    return pd.DataFrame({"movie": movie[names.index].array, "name": names.array})


def _listed(cells: pd.Series) -> pd.Series:
    """The names in `A|B`, `A, B` or `['A', 'B']`, each under its row's index."""
    delimiter = r"\|" if cells.str.contains("|", regex=False).any() else "[;,]"
    bracketed = cells.str.fullmatch(r"\[(?:['\"].*['\"])?\]")
    bare = cells.str.replace(r"^\[['\"]?|['\"]?\]$", "", regex=True)
    cells = cells.mask(bracketed, bare.str.replace(r"['\"],? *['\"]", ",", regex=True))
    return cells.str.split(delimiter, regex=True).explode().astype("str").str.strip()


def tags(table: Table, found: Mapping[str, int]) -> pd.DataFrame:
    """A row of `movie` and `name` for each tag."""
    movie = values.ids(table, found["movie"], "movie").astype("str")
    return pd.DataFrame({"movie": movie, "name": table.texts(found["tag"])[table.filled].array})


def one_spelling(pairs: pd.DataFrame) -> pd.DataFrame:
    """Names that differ only in case all take the commonest spelling."""
    spellings = (
        pairs["name"].value_counts().sort_index().sort_values(kind="stable", ascending=False)
    )
    names = spellings.index.to_series()
    return pairs.assign(
        name=pairs["name"].map(names.groupby(names.str.casefold()).transform("first"))
    )
