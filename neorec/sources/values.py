"""Cells as ids and numbers. What could be read in two ways is refused, not guessed."""

import numpy as np
import pandas as pd
import pyarrow as pa

from neorec.sources.table import Table

MISSING = ["", "-", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"]
GROUPED = r"[-+]?[1-9]\d{0,2}(?:MARK\d{3})+"


def ids(table: Table, column: int, kind: str) -> pd.Categorical:
    """The ids in the filled rows, as written."""
    codes, texts = table.distinct(column)
    table.refuse(
        (texts == "").to_numpy()[codes], column, f"needs a {kind}. Fill in or drop the row."
    )
    return pd.Categorical.from_codes(codes[table.filled], pd.Index(texts), validate=False)


def missing(texts: pd.Series) -> pd.Series:
    return texts.str.lower().isin(MISSING)


def numbers(table: Table, column: int, decimal: str | None = None) -> np.ndarray:
    """A number for every row, NaN for a blank. `decimal` is the mark, if the user has named it."""
    codes, texts = table.distinct(column)
    texts = texts.str.replace("(\\d)[ '\u00a0\u202f\u2019](\\d{3})", r"\1\2", regex=True)
    texts = texts.str.replace("\N{MINUS SIGN}", "-").mask(missing(texts))
    written = not pa.types.is_floating(table.columns[column].type)
    mark = (decimal or _decimal_mark(table, column, texts)) if written else "."
    group = "," if mark == "." else "."
    grouped = _grouped(texts, group, rf"(?:\{mark}\d*)?")
    texts = texts.mask(grouped, texts.str.replace(group, ""))
    values = pd.to_numeric(texts.str.replace(mark, "."), errors="coerce").to_numpy(np.float64)
    bad = texts.notna().to_numpy() & ~np.isfinite(values)
    table.refuse(bad[codes], column, "is not a number. Correct it, or leave the cell empty.")
    return values[codes]


def _grouped(texts: pd.Series, mark: str, ending: str = "") -> pd.Series:
    return texts.str.fullmatch(GROUPED.replace("MARK", "\\" + mark) + ending, na=False)


def _decimal_mark(table: Table, column: int, texts: pd.Series) -> str:
    """Point or comma, as shown by any value that can be read in only one way."""
    for mark, other in (",.", ".,"):
        decimals = texts.str.contains(rf"\{mark}\d*(?:[eE].*)?$", na=False) & ~_grouped(texts, mark)
        if decimals.any() or texts.str.contains(rf"\{other}\d{{3}}\{other}", na=False).any():
            return mark
    doubtful = _grouped(texts, ",") | (_grouped(texts, ".") & (table.separator == ";"))
    table.refuse(
        doubtful.to_numpy()[table.distinct(column)[0]],
        column,
        "could hold decimals or thousands. Name the decimal mark: --decimal . or --decimal ,",
    )
    return "."


def attribute(table: Table, column: int) -> pd.Series:
    """A column of no known meaning: numbers if that loses nothing, such as a leading zero."""
    texts = table.texts(column)
    present = texts.mask(missing(texts)).dropna()
    if len(present) and present.str.fullmatch(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?").all():
        return pd.to_numeric(present).convert_dtypes().reindex(texts.index)
    return texts
