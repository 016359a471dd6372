"""Removing neorec's scores, and nobody else's."""

from collections.abc import Iterable

from neorec import progress
from neorec.database.batching import batches
from neorec.database.scores import models, runs
from neorec.database.session import Session
from neorec.methods import known_names

ENTRIES_PER_TRANSACTION = 10_000


def unscore(session: Session, methods: str | Iterable[str] | None = None) -> int:
    """Delete the lists, runs and saved models of these methods (default: all), under any mapping.

    Returns the number of relationships deleted.
    """
    which = {"ours": runs.OURS, "methods": known_names(methods)}
    with runs.writing(session, "unscore"):
        session.write("unscore/begin", **which)
        owners = session.read("unscore/owners", **which)
        with progress.task("Removing scores", len(owners)) as advance:
            # Whole lists at a time, so that a stop midway leaves no part of one.
            for batch in batches(owners, lambda row: row["entries"], ENTRIES_PER_TRANSACTION):
                session.write("unscore/lists", owners=[row["owner"] for row in batch], **which)
                advance(len(batch))
        models.prune(session)
        session.write("unscore/runs", **which)
    return sum(row["entries"] for row in owners)
