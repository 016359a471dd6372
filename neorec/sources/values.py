"""Cells as ids and numbers. What could be read in two ways is refused, not guessed."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from neorec.errors import InvalidInput, option
from neorec.sources.table import Table

MISSING = ["", "-", "?", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n"]
NOT_A_NUMBER = "is not a number. Correct it, or leave the cell empty."
TOTAL = re.compile(r"(?:grand )?totals?:?", re.IGNORECASE)
CURRENCY = " ?[$€£¥] ?"


def with_plain_ids(table: Table, column: int) -> Table:
    """Undo the `501.0` that pandas writes for 501, and merge an id's two Unicode spellings.

    Ids that a spreadsheet rounded are refused.
    """
    codes, texts = table.distinct(column)
    rounded = texts.str.fullmatch(r"\d(?:[.,]\d{1,9})?E\+\d\d").to_numpy(bool)
    if rounded.any():
        table.refuse(
            rounded[codes],
            column,
            "is what a spreadsheet leaves of a long id, and many ids now look alike. "
            "Export the data again, with this column as text.",
        )
    if texts.str.endswith(".0").any() and _all_numbers(table, column):
        return table.rewritten(column, texts.str.replace(r"\.0$", "", regex=True))
    if not texts.str.isascii().all():  # macOS may write `é` as `e` and a combining accent.
        composed = texts.str.normalize("NFC")
        if (spelled_twice := composed.duplicated(keep=False)).any():
            return table.rewritten(column, texts.mask(spelled_twice, composed))
    return table


def without_id(table: Table, column: int) -> np.ndarray:
    """A mask of the blank cells, and among numbered ids also of words such as NULL."""
    codes, texts = table.distinct(column)
    blank = missing(texts)
    if blank.any() and (blank.all() or not _all_numbers(table, column)):
        blank = texts == ""
    return blank.to_numpy(bool)[codes]


def _all_numbers(table: Table, column: int) -> bool:
    texts = table.distinct(column)[1]
    texts = texts[~missing(texts) & (texts != table.label(column))]
    return bool(texts.str.fullmatch(r"-?\d+(?:\.0)?").all())


def ids(table: Table, column: int, kind: str) -> pd.Categorical:
    """The ids in the filled rows, as written."""
    codes, texts = table.distinct(column)
    blank = (texts == "").to_numpy()[codes]
    table.refuse(blank, column, f"names no {kind}. Fill in or drop the row.")
    kept = codes[table.filled]
    if len(kept) > 1 and TOTAL.fullmatch(texts[kept[-1]]) and kept[-1] not in kept[:-1]:
        table.refuse(codes == kept[-1], column, f"is a total and not a {kind}. Drop the row.")
    return pd.Categorical.from_codes(kept, pd.Index(texts), validate=False)


def missing(texts: pd.Series) -> pd.Series:
    """A mask of the texts that mean "no value"."""
    return texts.str.lower().isin(MISSING)


def plain_numbers(table: Table, column: int) -> np.ndarray | None:
    """A column's numbers, at speed, if it holds only blanks and numbers as programs write them."""
    cells = table.columns[column]
    try:
        if pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type):
            cells = pc.if_else(pc.equal(cells, ""), None, cells)
        values = cells.cast(pa.float64(), safe=False).to_numpy()
    except pa.ArrowException:
        return None
    table.refuse(np.isinf(values), column, NOT_A_NUMBER)
    return values


def numbers(table: Table, column: int, decimal: str | None = None) -> np.ndarray:
    """A number for every row, NaN for a blank. `decimal` is the mark, if the user has named it."""
    if decimal not in (None, ".", ","):
        raise InvalidInput(f"The decimal mark is . or , and not {decimal!r}.")
    typed = pa.types.is_floating(table.columns[column].type)
    point = typed or decimal == "." or (decimal is None and table.separator != ";")
    if point and (values := plain_numbers(table, column)) is not None:
        return values
    codes, texts = table.distinct(column)
    texts = texts.str.normalize("NFKC").str.replace("\N{MINUS SIGN}", "-").mask(missing(texts))
    texts = texts.str.replace("[ '\u2019](\\d{3})\\b", r"\1", regex=True)
    mark = decimal or _decimal_mark(table, column, texts)
    group = "," if mark == "." else "."
    grouped = _grouped(texts, group, rf"(?:\{mark}\d*)?")
    texts = texts.mask(grouped, texts.str.replace(group, ""))
    values = pd.to_numeric(texts.str.replace(mark, "."), errors="coerce").to_numpy(np.float64)
    bad = texts.notna().to_numpy() & ~np.isfinite(values)
    table.refuse(bad[codes], column, NOT_A_NUMBER)
    return values[codes]


def _grouped(texts: pd.Series, mark: str, ending: str = "") -> pd.Series:
    """A mask of the numbers that have `mark` between their thousands."""
    return texts.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+{ending}", na=False)


def _decimal_mark(table: Table, column: int, texts: pd.Series) -> str:
    """Point or comma, as shown by any value that can be read in only one way."""
    for mark, other in ((",", "."), (".", ",")):
        decimals = texts.str.contains(rf"\{mark}\d*(?:[eE].*)?$", na=False) & ~_grouped(texts, mark)
        if decimals.any() or texts.str.contains(rf"\{other}\d{{3}}\{other}", na=False).any():
            return mark
    doubtful = _grouped(texts, ",") | (_grouped(texts, ".") & (table.separator == ";"))
    table.refuse(
        doubtful.to_numpy()[table.distinct(column)[0]],
        column,
        "could hold decimals or thousands. Drop the thousands marks or add a decimal place, "
        f"or name the decimal mark with {option('decimal')}.",
    )
    return "."


def attribute(table: Table, column: int) -> pd.Series:
    """A column of no known meaning: truth values or numbers, if that loses no leading zero."""
    texts = table.texts(column)
    present = texts.mask(missing(texts) | ~table.filled).dropna().str.normalize("NFKC")
    if present.empty:
        return texts
    if present.str.lower().isin(["true", "false"]).all():
        return (present.str.lower() == "true").astype("boolean").reindex(texts.index)
    if present.str.fullmatch(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?").all():
        return pd.to_numeric(present).convert_dtypes().reindex(texts.index)
    # Between commas, "1,2" is more likely a list than a decimal.
    mark = "[.,]" if table.separator == ";" else r"\."
    amount = rf"-?(?:0|[1-9]\d{{0,14}})(?:[ ,.']\d{{3}}){{0,4}}(?:{mark}\d+)?(?:[eE][-+]\d\d?)?"
    currencies = present.str.findall(CURRENCY).explode().nunique()
    if currencies < 2 and present.str.replace(CURRENCY, "", regex=True).str.fullmatch(amount).all():
        bare = table.distinct(column)[1].str.replace(CURRENCY, "", regex=True)
        with suppress(InvalidInput):  # What has two readings stays text.
            return pd.Series(numbers(table.rewritten(column, bare), column)).convert_dtypes()
    return texts
