"""Removing neorec's scores, and nobody else's."""

from collections.abc import Iterable

from neorec import progress
from neorec.arguments import listed
from neorec.database.batching import batches
from neorec.database.scores import models, runs
from neorec.database.session import Row, Session

ENTRIES_PER_TRANSACTION = 5_000


def unscore(session: Session, methods: str | Iterable[str] | None = None) -> int:
    """Remove these recommenders' runs (default: all), under any mapping."""
    with runs.writing(session, "unscore"):
        if methods is None:
            return remove(session, None)
        every = runs.every(session)
        names = [runs.known_name(name, every) for name in listed(methods)]
        return remove(session, [run for run in every if run["method"] in names])


def remove(session: Session, chosen: list[Row] | None) -> int:
    """Delete some runs, or all, with their lists and models. Returns how many entries went."""
    session.write("unscore/begin", runs=_names(chosen))
    removed = remove_lists(session, chosen, ["SCORE", "SIMILAR"])
    models.prune(session)
    session.write("unscore/runs", runs=_names(chosen))
    return removed


def remove_lists(session: Session, chosen: list[Row] | None, types: list[str]) -> int:
    """Whole lists at a time, so that a stop midway leaves no part of one."""
    which = {"runs": _names(chosen), "types": types}
    if chosen == [] or not (owners := session.read("unscore/owners", **which)):
        return 0
    with progress.task("Removing scores", len(owners)) as advance:
        for batch in batches(owners, lambda row: row["entries"], ENTRIES_PER_TRANSACTION):
            session.write("unscore/lists", owners=[row["owner"] for row in batch], **which)
            advance(len(batch))
    return sum(row["entries"] for row in owners)


def _names(chosen: list[Row] | None) -> list[tuple[str, str]] | None:
    return None if chosen is None else [(run["run"], run["method"]) for run in chosen]
