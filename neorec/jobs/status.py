"""What is loaded, what is scored, and whether the scores still match the graph."""

from datetime import UTC, datetime

from neorec.database import catalogue, lock
from neorec.database.ingest import journal
from neorec.database.mapping import Mapping
from neorec.database.scores import fingerprints, runs
from neorec.database.scores.fingerprints import Fingerprints
from neorec.database.session import Row, Session

COLUMNS = (
    "name",
    "state",
    "users",
    "movies",
    "ratings",
    "scale",
    "changed",
    "top",
    "quality",
    "popularQuality",
    "run",
    "updated",
)


def status(session: Session) -> list[Row]:
    """A row for the graph, then one for each recommender that has been scored."""
    session.forget_keys()
    job, size = lock.holder(session), session.read("graph/size")[0]
    scans: dict[Mapping, tuple[Row, Fingerprints]] = {}
    rows = [{"name": "graph", "state": _graph_state(session, job, size)} | size]
    rows[0]["scale"] = session.mapping.scale or None
    for run in runs.latest(session).values():
        rows.append(_facts(run) | _state(runs.session_of(session, run), run, job, scans))
    return [{column: row.get(column) for column in COLUMNS} for row in rows]


def overdue(session: Session, rows: list[Row], hours: float) -> list[str]:
    """The stale recommenders among `rows` whose last full run ended over `hours` ago.

    A refresh does not count, since it would hide a full run that fails every night.
    """
    stale, now = {row["name"] for row in rows if row["state"] == "stale"}, datetime.now(UTC)
    return [
        name
        for name, run in runs.latest(session).items()
        if name in stale and "finished" in run
        if (now - run["finished"].to_native()).total_seconds() > 3600 * hours
    ]


def _graph_state(session: Session, job: str | None, size: Row) -> str:
    if job == "load":
        return "loading"
    if journal.unfinished(session):
        return "interrupted"
    return "loaded" if any(size.values()) else "empty"


def _facts(run: Row) -> Row:
    updated = run.get("refreshed") or run.get("finished") or run["started"]
    when = updated.to_native().isoformat(timespec="seconds")
    return run | {"name": run["method"], "updated": when}


def _state(
    session: Session, run: Row, job: str | None, scans: dict[Mapping, tuple[Row, Fingerprints]]
) -> Row:
    """A run that was killed could not say so: only a live holder of the lock is running."""
    if run["status"] == "running":
        return {"state": "running" if job == "score" else "interrupted"}
    if run["status"] == "removing":
        return {"state": "removing" if job in ("unscore", "load") else "interrupted"}
    if run["status"] != "complete":
        return {"state": run["status"]}
    if session.mapping not in scans:
        scans[session.mapping] = fingerprints.graph_facts(session), fingerprints.current(session)
    (facts, now), then = scans[session.mapping], fingerprints.saved(session, run)
    changed = then and len(fingerprints.changed(session, run, then, now))
    ratings_changed = run["ratings"] != facts["ratings"] if changed is None else bool(changed)
    if "pending" in run:
        state = "running" if job == "refresh" else "interrupted"
    else:
        stale = ratings_changed or fingerprints.movies_changed(run, facts)
        state = "stale" if stale or catalogue.barred_changed(session, run) else "scored"
    return {"state": state, "changed": changed}
