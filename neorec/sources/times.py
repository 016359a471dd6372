"""Cells as moments, in seconds since 1970. A time without a zone is taken as UTC."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from neorec.errors import option
from neorec.sources import values
from neorec.sources.table import Table

EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
DAY = 86_400
SPREADSHEET_DAYS = 25_569, 73_051  # 1970 and 2100, in days since spreadsheets' day zero
LATEST = 1e11  # seconds; a larger count is in a finer unit
SHORT_DATE = r"^(\d{1,2})([/.-]) ?(\d{1,2})[/.-] ?(\d{4}|\d{2})\b"
NUMERIC = "[-+]?\\d[\\d ,'\u2019]*(?:\\.\\d*)?(?:[eE][-+]?\\d+)?|\\d{1,3}(?:\\.\\d{3})+"


def seconds(table: Table, column: int, day_first: bool | None = None) -> np.ndarray:
    """A moment for every row, NaN for a blank."""
    cells = table.columns[column]
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return _since_epoch(pd.to_datetime(cells.to_pandas(), utc=True))
    if (counts := values.plain_numbers(table, column)) is not None:
        return _from_counts(counts)
    codes, texts = table.distinct(column)
    texts = texts.mask(values.missing(texts) | (texts == table.label(column)))
    texts = texts.str.replace("[\u00a0\u202f]", " ", regex=True)
    numeric = texts.str.fullmatch(NUMERIC, na=False)
    if numeric.sum() > texts.count() / 2:
        return _from_counts(values.numbers(table, column))
    dates = texts.where(~numeric & texts.str.contains(r"\d", na=False))  # pandas reads "now" too
    moments = _from_dates(_year_first(table, column, dates, day_first))
    bad = texts.notna().to_numpy() & np.isnan(moments)
    table.refuse(bad[codes], column, "is not a date. Write it like 2024-12-31 or 2024-12-31 23:59.")
    return moments[codes]


def _since_epoch(moments: pd.Series) -> np.ndarray:
    return (moments - EPOCH).dt.total_seconds().to_numpy(np.float64, copy=True)


def _from_counts(counts: np.ndarray) -> np.ndarray:
    """Seconds or finer units since 1970, spreadsheets' days, or the digits of a date."""
    low, high = np.fmin.reduce(counts, initial=np.inf), np.fmax.reduce(counts, initial=-np.inf)
    if SPREADSHEET_DAYS[0] <= low <= high < SPREADSHEET_DAYS[1]:
        return np.round((counts - SPREADSHEET_DAYS[0]) * DAY)
    for form, year in (("%Y%m%d", 1e4), ("%Y%m%d%H%M%S", 1e10)):
        if 1900 * year <= low <= high < 2100 * year:
            with suppress(ValueError, TypeError):
                digits = pd.Series(counts).astype("Int64").astype("str")
                return _since_epoch(pd.to_datetime(digits, format=form, utc=True))
    while high >= LATEST:
        counts, high = np.where(counts >= LATEST, counts / 1000, counts), high / 1000
    return counts


def _year_first(table: Table, column: int, texts: pd.Series, day_first: bool | None) -> pd.Series:
    """Rewrite dates like 31/12/2024 as 2024-12-31, in the one order that fits them all."""
    short = texts.str.contains(SHORT_DATE.replace("(", "(?:"), na=False)
    if not short.any():
        return texts
    codes = table.distinct(column)[0]
    if day_first is None:
        either = f"{option('day_first', True)} or {option('day_first', False)}"
        bad = texts.str.contains(r"^\d\d-\d\d-\d\d\b", na=False).to_numpy()[codes]
        table.refuse(bad, column, f"could begin with the year. Write it in full, or pass {either}.")
        first, mark, second = (
            texts.where(short).str.replace(SHORT_DATE + ".*", rf"\{group}", regex=True)
            for group in (1, 2, 3)
        )
        first, second = first.astype(float), second.astype(float)
        day_first = bool((first > 12).any() or (mark == ".").any())
        if not day_first and not (second > 12).any():
            bad = (short & (first != second)).to_numpy()[codes]
            table.refuse(bad, column, f"could begin with the day or with the month. Pass {either}.")
    texts = texts.str.replace(SHORT_DATE, r"\4-\3-\1" if day_first else r"\4-\1-\3", regex=True)
    dated = texts.str.replace(r"^([7-9]\d-)", r"19\1", regex=True)
    return texts.mask(short, dated.str.replace(r"^(\d\d-)", r"20\1", regex=True))


def _from_dates(texts: pd.Series) -> np.ndarray:
    """ISO dates at speed, then the rest one by one."""
    moments = _since_epoch(pd.to_datetime(texts, format="ISO8601", utc=True, errors="coerce"))
    # The lenient parser would swap an impossible month with the day, and invent a missing year.
    rest = np.isnan(moments) & texts.str.contains(r"\d{4}|\d[ -][^\d ]{3,}[ -]\d\d", na=False)
    rest &= ~texts.str.contains(r"^\d{4}[-/.](?:1[3-9]|[2-9]\d)", na=False)
    with warnings.catch_warnings(action="ignore"):
        spelled = pd.to_datetime(texts[rest], format="mixed", utc=True, errors="coerce")
    moments[rest] = _since_epoch(spelled)
    return moments
