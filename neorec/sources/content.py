"""What a table of movies says of their content: lists of names, text and embedding vectors."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from neorec.sources import values
from neorec.sources.header import plain
from neorec.sources.table import Table

# The roles that several columns may have, and a pattern of their usual names.
USUAL = {
    "text": "text|plot|description|overview|synopsis|summary|abstract|tagline",
    "links": "cast|(?:actor|director|writer|author|brand|keyword|studio|publisher)s?",
    "vectors": r"\w*(?:embedding|vector)s?",
}


def columns_of(
    table: Table, spare: Sequence[int], chosen: Mapping[str, Sequence[int]]
) -> dict[str, list[int]]:
    """For each of those roles, the `chosen` columns or else the spare ones with a usual name."""
    free = [i for i in spare if not any(i in columns for columns in chosen.values())]
    usual = {
        role: [i for i in free if re.fullmatch(pattern, plain(table.label(i)))]
        for role, pattern in USUAL.items()
    }
    usual["vectors"] = [i for i in usual["vectors"] if _holds_vectors(table, i)]
    return usual | {role: list(columns) for role, columns in chosen.items()}


def names_in(cells: pd.Series, separators: str = "[;,]") -> pd.Series:
    """The names in `A|B`, `A, B`, `['A', 'B']` or TMDB's `[{'name': 'A'}]`, by row."""
    barred = cells.str.contains("|", regex=False).any()
    bracketed = cells.str.fullmatch(r"\[(?:['\"{].*)?\]")
    records = bracketed & cells.str.startswith("[{")
    quoted = r"(['\"])(.*?)\1"
    names = [
        cells[rows].str.extractall(prefix + quoted)[1].droplevel("match")
        for rows, prefix in ((records, r"['\"]name['\"]: *"), (bracketed & ~records, ""))
    ]
    others = cells[~bracketed]
    split = (others if barred else others.str.replace(separators, "|", regex=True)).str.split("|")
    return pd.concat([split.explode(), *names]).astype("str").str.strip()


def links(table: Table, movie: int, column: int) -> pd.DataFrame:
    """A row of `movie` and `name` for each name in a column of lists."""
    # The comma in "Tolkien, J. R. R.", "Downey, Jr." or "Acme, Inc." does not separate two names.
    separators = r";|,(?! *(?:[A-Z]\.|(?:Jr|Sr|Inc|Ltd|LLC|Co)\b))"
    names = names_in(table.texts(column)[table.filled].dropna().astype(object), separators)
    names = names[names.notna() & ~values.missing(names) & (names.str.lower() != "unknown")]
    return pd.DataFrame({"movie": table.texts(movie)[names.index].array, "name": names.array})


def vectors(table: Table, movie: int, column: int) -> pd.Series:
    """The vector of each movie that has one, from cells such as `[0.1, 0.2]`."""
    parts = _parts(table, column)
    numbers = pd.to_numeric(parts.explode(), errors="coerce").astype(float)
    length = parts.str.len()
    bad = (~np.isfinite(numbers)).groupby(level=0).any() | (length != length.mode().max())
    table.refuse(
        bad.reindex(range(len(table)), fill_value=False).to_numpy(bool),
        column,
        "is not a list of numbers as long as the others. Correct it, or leave it empty.",
    )
    rows = list(numbers.to_numpy(np.float32).reshape(len(parts), -1)) if len(parts) else []
    return pd.Series(rows, table.texts(movie)[parts.index].array, object)


def _parts(table: Table, column: int) -> pd.Series:
    cells = table.texts(column)[table.filled].dropna().str.strip("[]() ")
    return cells[~values.missing(cells)].str.split(r"[\s,;|]+", regex=True)


def _holds_vectors(table: Table, column: int) -> bool:
    first = table.texts(column)[table.filled].dropna().head(20)
    return bool(first.str.match(r"[\[( ]*[-+.\de]+[\s,;|]+[-+.\d]").any())
