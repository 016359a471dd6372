"""The printable account of a reading. In each table, rows = loaded + merged + empty."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neorec.data import remarks
from neorec.data.dataset import Dataset
from neorec.progress import log
from neorec.sources.table import Table

Row = dict[str, Any]

# The roles that tell rows apart in each kind of table. In any other, the movie does.
KEYS = {
    "users": ["user"],
    "genres": ["movie", "genres"],
    "tags": ["movie", "tag"],
    "friends": ["user", "friend"],
}


def of_columns(table: Table, meanings: Mapping[int, str]) -> list[Row]:
    """How each column was understood, with its first value."""
    first = int(table.filled.argmax()) if len(table) else None
    return [
        {
            "file": Path(table.path).name,
            "column": table.label(column),
            "read as": meanings.get(column, "(not read)"),
            "example": "" if first is None else str(cells[first])[:40],
        }
        for column, cells in enumerate(table.columns)
    ]


def of_rows(table: Table, kind: str, found: Mapping[str, int], earlier: Row | None) -> Row:
    """What became of a table's rows, added to those of an `earlier` part of the same table."""
    filled = table.filled
    if kind == "tags":
        filled = filled & table.texts(found["tag"]).notna().to_numpy()
    kept = int(filled.sum())
    loaded = kept if kind == "ratings" else _distinct_rows(table, kind, found, filled)
    merged, empty = kept - loaded, len(table) - kept
    counts = {"rows": len(table), "loaded": loaded, "merged": merged, "empty": empty}
    notes = [f"the table starts after {table.unit} {table.above}" if table.above else ""]
    if table.skipped is not None:
        notes.append(f"{table.skipped.sum():,} with no user are left out")
    unread = [table.label(i) for i in range(len(table.columns)) if i not in found.values()]
    if kind == "ratings" and "rating" not in found and unread:
        notes.append(f"no rating column (not read: {', '.join(unread[:5])})")
    name, encoding = Path(table.path).name, table.encoding or ""
    if earlier:
        name = f"{earlier['file']}, {name}"
        counts = {what: count + earlier[what] for what, count in counts.items()}
        encoding = ", ".join(sorted({*earlier["encoding"].split(", "), encoding} - {""}))
        notes = [earlier["note"], *(note for note in notes if note not in earlier["note"])]
    return {"table": kind, "file": name, "encoding": encoding, **counts, "note": _sentence(notes)}


def _distinct_rows(table: Table, kind: str, found: Mapping[str, int], filled: np.ndarray) -> int:
    roles = [role for role in KEYS.get(kind, ["movie"]) if role in found]
    keys = pd.DataFrame({role: table.texts(found[role])[filled] for role in roles})
    for name in {"genres", "tag"} & set(roles):
        keys[name] = keys[name].str.casefold()
    return len(keys.drop_duplicates())


def of_ratings(row: Row, data: Dataset, listed: pd.Series | None) -> Row:
    """The ratings' row, once repeats are merged. `listed` holds the ids in the movies table."""
    ratings = data.distinct_events
    lacking = {
        f"without a {name}": 0 if column is None else np.isnan(column).sum()
        for name, column in (("rating", ratings.rating), ("time", ratings.timestamp))
    }
    if listed is not None:
        unlisted = np.count_nonzero(~data.movies.index.isin(listed)[ratings.movie])
        lacking["of movies that the movies table lacks"] = unlisted
        if unlisted == len(ratings) and len(listed):
            log.warning(
                "No rated movie is in the movies table. Their ids look like %r, and its like %r.",
                data.movies[ratings.movie[0]],
                listed.iloc[0],
            )
    notes = [row["note"], *remarks.describe(data)]
    notes += [f"{count:,} {remark}" for remark, count in lacking.items() if count]
    merged = row["loaded"] - len(ratings)
    return row | {"loaded": len(ratings), "merged": merged, "note": _sentence(notes)}


def _sentence(notes: list[str]) -> str:
    return "; ".join(filter(None, notes))
