"""ScoreRun nodes: which run wrote a method's lists, from what, and whether it finished."""

import secrets
import string
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from neorec.database import lock
from neorec.database.session import Row, Session
from neorec.errors import NeorecError

FORMAT_VERSION = 1
NEIGHBOURS = 20  # SIMILAR relationships of a movie, at most
OURS = "neorec-"  # A `run` that starts so marks what neorec may replace and delete.


def new_id() -> str:
    """Short, since every relationship of the run carries it."""
    return OURS + "".join(secrets.choice(string.ascii_lowercase + string.digits) for _ in range(7))


def scope(session: Session) -> str:
    """What tells the runs of two mappings on one database apart."""
    return f"(:{session.mapping.user})-->(:{session.mapping.movie})"


def every(session: Session) -> list[Row]:
    """The properties of each ScoreRun in the database, the newest first."""
    return [row["run"] for row in session.read("runs/all", ours=OURS)]


def of_mapping(session: Session) -> list[Row]:
    """Those of `every` that scored this mapping's users and movies."""
    return [run for run in every(session) if run.get("scope") == scope(session)]


def latest(session: Session) -> dict[str, Row]:
    """Each method's newest run, finished or not."""
    newest: dict[str, Row] = {}
    for run in of_mapping(session):
        if run["status"] != "superseded":
            newest.setdefault(run["method"], run)
    return dict(sorted(newest.items()))


@contextmanager
def writing(session: Session, job: str) -> Iterator[None]:
    """Hold the database's lock, and leave no run marked as running that is not."""
    with lock.writing(session, job):
        _require_readable(every(session))
        stop = {"ours": OURS, "lease": session.lease, "status": "interrupted"}
        session.write("runs/stop", **stop)
        try:
            yield
        except BaseException as error:
            if isinstance(error, Exception):
                stop["status"] = "failed"
            with suppress(NeorecError):  # One try: with the server away, the next run does it.
                session.once("runs/stop", **stop)
            raise


def _require_readable(runs: list[Row]) -> None:
    if any(run.get("formatVersion", 0) > FORMAT_VERSION for run in runs):
        raise NeorecError("A newer neorec has scored this database. Upgrade this one.")
