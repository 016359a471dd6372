"""The table of ratings as events: their kinds, their goal and what their values mean."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from neorec.errors import InvalidInput, NotFound, option
from neorec.sources import times, values
from neorec.sources.header import plain
from neorec.sources.table import Table

MAX_KINDS = 20
# The usual names of the event to predict, the likeliest first.
GOALS = (
    "buys?|bought|purchase[sd]?|transactions?|order(?:s|ed)?|sales?|booking|booked",
    "checkout|conversion",
    "rat(?:e|ed|ing)",
)


def frame(
    table: Table, found: Mapping[str, int], day_first: bool | None, decimal: str | None
) -> pd.DataFrame:
    """A row for each filled row of the table, under neorec's own column names."""
    columns: dict[str, Any] = {
        role: values.ids(table, found[role], role)
        for role in ("user", "movie", "event")
        if role in found
    }
    if "rating" in found:
        columns["rating"] = values.numbers(table, found["rating"], decimal)[table.filled]
    if "timestamp" in found:
        columns["timestamp"] = times.seconds(table, found["timestamp"], day_first)[table.filled]
    return pd.DataFrame(columns, copy=False)


def holds_kinds(table: Table, column: int) -> bool:
    """Whether a column holds a few kinds of event, and not an id for each event or nothing."""
    kinds = table.distinct(column)[1]
    return 0 < len(set(kinds.str.casefold()) - {""}) <= MAX_KINDS


def with_kinds(ratings: pd.DataFrame, goal: str | None) -> pd.DataFrame:
    """With `event` as categories in lower case, the goal first."""
    if "event" not in ratings:
        if goal is not None:
            raise InvalidInput(
                f"{option('goal')} needs a column of kinds of event. "
                f"Name it with {option('columns', {'event': 'NAME'})}."
            )
        return ratings
    codes, written = pd.factorize(ratings["event"])
    names = list(map(_snake_case, written))
    kinds = sorted(set(names))
    first = _goal(kinds, goal)
    kinds = [first, *(kind for kind in kinds if kind != first)]
    # The last entry is for code -1: the rows of a file with no event column count as the goal.
    position = np.array([*map(kinds.index, names), 0])
    return ratings.assign(event=pd.Categorical.from_codes(position[codes], kinds))


def _snake_case(kind: str) -> str:
    """`Add to cart` as `add_to_cart`."""
    return re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", kind).casefold()).strip("_") or kind


def _goal(kinds: Sequence[str], goal: str | None) -> str:
    if goal is not None:
        if named := [kind for kind in kinds if plain(kind) == plain(_snake_case(str(goal)))]:
            return named[0]
        raise NotFound(f"There is no event {goal!r}. Choose from: {', '.join(kinds)}.")
    for pattern in (*GOALS, ".*"):
        fitting = [kind for kind in kinds if re.fullmatch(pattern, plain(kind))]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            break
    raise InvalidInput(
        f"Which kind of event is to be predicted? There are: {', '.join(kinds)}. "
        f"Answer with, for example: {option('goal', fitting[0])}"
    )
