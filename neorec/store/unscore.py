"""Removing neorec's scores, and nobody else's."""

from collections.abc import Iterable, Iterator

from neorec import progress
from neorec.methods import known_name
from neorec.store import models, runs
from neorec.store.session import Row, Session

ENTRIES_PER_TRANSACTION = 10_000


def unscore(session: Session, methods: str | Iterable[str] | None = None) -> int:
    """Delete the lists, runs and saved models of these methods (default: all), under any mapping.

    Returns the number of relationships deleted.
    """
    methods = [methods] if isinstance(methods, str) else methods
    names = None if methods is None else [known_name(name) for name in methods]
    which = {"ours": runs.OURS, "methods": names}
    with runs.writing(session, "unscore"):
        session.write("unscore-begin", **which)
        owners = session.read("unscore-owners", **which)
        with progress.task("Removing scores", len(owners)) as advance:
            for batch in _batches(owners):
                session.write("unscore-lists", owners=batch, **which)
                advance(len(batch))
        models.prune(session)
        session.write("unscore-runs", **which)
    return sum(row["entries"] for row in owners)


def _batches(owners: list[Row]) -> Iterator[list[str]]:
    """Whole lists at a time, so that a stop midway leaves no part of one."""
    batch, entries = [], 0
    for row in owners:
        batch.append(row["owner"])
        if (entries := entries + row["entries"]) >= ENTRIES_PER_TRANSACTION:
            yield batch
            batch, entries = [], 0
    yield batch
