"""Results of an analysis, stored as properties of movies, users and genres.

Each node lists what neorec wrote on it, values included, in `neorecAnalysis`. A property that is
not on that list, or has been changed since, is somebody else's and is never overwritten.
"""

import re
from collections.abc import Callable

import pandas as pd

from neorec import progress
from neorec.database import lock, schema
from neorec.database.session import Key, Session
from neorec.errors import InvalidInput, option
from neorec.parallel import spans

BATCH = 10_000
LABELS = {"Movie": "movies", "User": "users", "Genre": "genres"}


def annotate(session: Session, table: pd.DataFrame, prefix: str = "") -> int:
    """Store each result column of `table` under its name, in place of an earlier run's values.

    Returns how many nodes were found. Nodes of further links, such as actors, are left alone.
    """
    table = table[table["label"].isin(LABELS)]
    results = table.drop(columns=["label", "id", "name"], errors="ignore").add_prefix(prefix)
    results = results.astype(object).where(results.notna(), None)
    scope = {"names": _checked(list(results.columns)), "labels": table["label"].unique().tolist()}
    keys: dict[str, Callable[[str], Key]] = {
        "Movie": session.movie_key,
        "User": session.user_key,
        "Genre": str,
    }
    rows = list(zip(table["label"], table["id"], results.to_dict("records"), strict=True))
    written = 0
    with (
        lock.writing(session, "analyze"),
        progress.task("Writing properties", len(rows)) as advance,
    ):
        if f"{prefix}axis1" in results:  # The axes of two embeddings do not belong together.
            axes = session.read("annotations/axes", start=f"{prefix}axis")
            scope["names"] = sorted({*scope["names"], *(row["property"] for row in axes)})
        schema.ensure_indexes(session)
        _refuse_foreign(session, scope)
        # Clearing first means that a run cut short leaves gaps, never a mix of two runs.
        blank = dict.fromkeys(scope["names"])
        while session.write("annotations/clear", **scope, blank=blank, limit=BATCH)[0]["nodes"]:
            pass
        for part in spans(len(rows), BATCH):
            batch: dict[str, list] = {kind: [] for kind in LABELS.values()}
            for label, id, values in rows[part]:
                batch[LABELS[label]].append({"key": keys[label](id), "values": values})
            written += session.write("annotations/write", **batch)[0]["nodes"]
            advance(sum(map(len, batch.values())))
    return written


def _checked(names: list[str]) -> list[str]:
    for name in names:
        if not re.fullmatch(r"[^\W\d]\w*", name):
            raise InvalidInput(f"{name!r} is no plain property name. Use letters, digits and _.")
    return names


def _refuse_foreign(session: Session, scope: dict[str, list[str]]) -> None:
    if taken := session.read("annotations/foreign", **scope):
        found = ", ".join(f"`{row['property']}` (on {row['nodes']:,})" for row in taken)
        raise InvalidInput(
            f"Some nodes have properties that neorec did not write: {found}. Nothing was changed. "
            f"Store the results under other names, with {option('prefix', 'neorec_')} for example."
        )
