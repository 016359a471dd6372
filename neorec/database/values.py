"""Columns of ratings and times, between numpy and the forms in which graphs store them."""

from typing import Any

import numpy as np
import pandas as pd

from neorec.database.mapping import map_option
from neorec.database.session import Row
from neorec.errors import InvalidInput

MILLISECONDS = 1e11  # As seconds this is the year 5138; as milliseconds, 1973.


def listed(values: np.ndarray, whole: bool = False) -> list[Any]:
    """With null for NaN, and with `whole` an integer for each whole number.

    Cypher reads null past the end of a list, so a column with no values needs no entries.
    """
    if (missing := np.isnan(values)).all():
        return []
    if whole:
        integers = np.nan_to_num(values).astype(np.int64)
        exact = integers == values
        values = integers if exact.all() else np.where(exact, integers.astype(object), values)
    return np.ma.masked_array(values, missing).tolist() if missing.any() else values.tolist()


def joined(rows: list[Row], name: str) -> list[Any]:
    """The lists in one column, end to end."""
    values: list[Any] = []
    for row in rows:
        values += row[name]
    return values


def ids(keys: list[Any]) -> list[str]:
    """Keys as ids, which are text. A missing key has none."""
    return [
        str(int(key) if isinstance(key, float) and key.is_integer() else key)
        for key in keys
        if key is not None
    ]


def numbers(values: list[Any], name: str) -> np.ndarray:
    """Numbers, or numbers as text, with NaN for null."""
    try:
        found = np.fromiter(values, np.float64, len(values))
    except (TypeError, ValueError):
        found = np.array([_number(value, name) for value in values])
    return np.where(np.isfinite(found), found, np.nan)


def _number(value: Any, name: str) -> float:
    try:
        return np.nan if value in (None, "") else float(value)
    except (TypeError, ValueError):
        raise InvalidInput(
            f"The {name} property holds {value!r}, which is not a number. "
            f"Correct it, or name another property with {map_option('rating')}."
        ) from None


def seconds(values: list[Any], name: str) -> np.ndarray:
    """Seconds since 1970, from seconds, Cypher's `timestamp()`, its dates, or ISO text."""
    try:
        found = numbers(values, name)
    except InvalidInput:
        found = np.array([_moment(value, name) for value in values])
    return np.where(np.abs(found) >= MILLISECONDS, found / 1000, found)


def _moment(value: Any, name: str) -> float:
    try:
        return _number(value, name)
    except InvalidInput:
        pass
    try:
        return pd.Timestamp.fromisoformat(str(value)).timestamp()
    except ValueError:
        raise InvalidInput(
            f"The {name} property holds {value!r}, which is not a time. "
            f"Correct it, or name another property with {map_option('timestamp')}."
        ) from None
