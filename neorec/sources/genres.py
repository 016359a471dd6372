"""Genres, from a delimited column or from one flag column each."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from neorec.data.links import NO_GENRE
from neorec.sources import content, values
from neorec.sources.header import NUMBER, plain
from neorec.sources.table import Table

MOVIELENS = (
    "Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
YES = r"\+?1(?:[.,]0*)?(?:e\+?0+)?|true|yes|y|x"
NO = r"\+?0(?:[.,]0*)?(?:e\+?0+)?|false|no|n"
PREFIX = re.compile(r"^genres?[_: ]+", re.IGNORECASE)


def flag_columns(table: Table, spare: Sequence[int]) -> list[int]:
    """Which `spare` columns each mark a genre. A mere `in_stock` or `on_sale` does not."""
    usual = set(map(plain, MOVIELENS.split()))
    named = [column for column in spare if plain(table.label(column)) in usual]
    flags = [column for column in spare if column in named or _holds_marks(table, column)]
    prefixed = any(PREFIX.match(table.label(column)) for column in flags)
    return flags if named or prefixed or len(flags) > 2 else []


def _marks(table: Table, column: int) -> pd.Series:
    texts = table.texts(column).str.lower()
    return texts[table.filled & texts.notna() & ~values.missing(texts)]


def _holds_marks(table: Table, column: int) -> bool:
    """Mostly yes and no, and no other number. A typo is allowed here, so that it gets reported."""
    marks = _marks(table, column)
    others = marks[~marks.str.fullmatch(f"{YES}|{NO}")]
    return len(others) < len(marks) / 2 and not others.str.fullmatch(NUMBER.pattern).any()


def pairs(table: Table, found: Mapping[str, int], flags: Sequence[int]) -> pd.DataFrame:
    """A row of `movie` and `name` for each genre of each movie."""
    if flags:
        names = pd.concat(_flagged(table, column) for column in flags)
    else:
        names = content.names_in(table.texts(found["genres"])[table.filled].dropna())
    names = names[names.notna() & ~names.str.lower().isin([*NO_GENRE, *values.MISSING])]
    movie = table.texts(found["movie"])[names.index]
    return pd.DataFrame({"movie": movie.array, "name": names.array})


def _flagged(table: Table, column: int) -> pd.Series:
    """The column's genre, under the index of each row that has it."""
    marks = _marks(table, column)
    bad = ~marks.str.fullmatch(f"{YES}|{NO}").reindex(range(len(table)), fill_value=True)
    table.refuse(bad.to_numpy(bool), column, "is not a flag. Write 1 for yes and 0 for no.")
    rows = marks.index[marks.str.fullmatch(YES)]
    return pd.Series(PREFIX.sub("", table.label(column)), rows, dtype="str")
