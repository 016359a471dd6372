"""New lists for the users whose ratings changed, from the saved models and with no fitting."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

from neorec import progress
from neorec.database.scores import fingerprints, models, runs
from neorec.database.scores.fingerprints import Fingerprints
from neorec.database.session import Row, Session, Transaction
from neorec.errors import NeorecError
from neorec.methods import known_names

if TYPE_CHECKING:
    from neorec.data.dataset import Dataset
    from neorec.recommenders.fitted import FittedModel

DRIFT = 0.2  # Once this share of users has been refreshed, a full run is due.
FULL_RUN = "Run `neorec score` without --changed."


@dataclass(frozen=True)
class Basis:
    """What a complete run left to build on."""

    run: Row
    model: "FittedModel"
    fingerprints: Fingerprints


def refresh(session: Session, methods: str | Iterable[str] | None = None) -> list[Row]:
    """Refresh these methods (default: all that are scored and can be).

    Returns a row per method: its `method` and `run`, how many `users` got a new list, and why a
    full run is `due`, if it is.
    """
    names = known_names(methods)
    with runs.writing(session, "refresh"):
        with progress.task("Finding the changed users"), ThreadPoolExecutor(1) as pool:
            size = session.read("graph/size")[0]
            scan = pool.submit(fingerprints.current, session)
            bases = _bases(session, names)  # Meanwhile, which hides the numerical imports.
            now = scan.result()
        changed = [fingerprints.changed(base.run, base.fingerprints, now) for base in bases]
        data = _export(session, set().union(*changed)) if any(changed) else None
        return [
            _refresh(session, base, users, data, now, size)
            for base, users in zip(bases, changed, strict=True)
        ]


def _bases(session: Session, names: list[str] | None) -> list[Basis]:
    """A method that was asked for by name must be usable; any other may be left out."""
    latest, bases, obstacles = runs.latest(session), [], []
    for name in dict.fromkeys(latest if names is None else names):
        basis = _basis(session, latest[name]) if name in latest else "has not been scored"
        if isinstance(basis, Basis):
            bases.append(basis)
        else:
            obstacles.append(f"{name} {basis}")
    if not bases or (obstacles and names is not None):
        cause = "; ".join(obstacles) or "nothing has been scored yet"
        raise NeorecError(f"Cannot refresh: {cause}. {FULL_RUN}")
    for obstacle in obstacles:
        progress.log.warning("Left as it is until the next full run: %s.", obstacle)
    return bases


def _basis(session: Session, run: Row) -> Basis | str:
    """What to refresh a run's lists from, or what stands in the way."""
    if run["status"] != "complete":
        return "did not finish its last run"
    if (then := fingerprints.saved(session, run)) is None:
        return "was published from Python"
    if (model := models.load(session, run)) is None:
        return "has no saved model in this NEOREC_HOME"
    if not model.model.takes_histories:
        return "cannot score a history without fitting"
    return Basis(run, model, then)


def _export(session: Session, users: set[str]) -> "Dataset":
    from neorec.database.export import export

    keys = [session.user_key(user) for user in sorted(users)]
    return export(session, map(str, session.read("graph/users-present", keys=keys)[0]["keys"]))


def _refresh(
    session: Session,
    basis: Basis,
    users: list[str],
    data: "Dataset | None",
    now: Fingerprints,
    size: Row,
) -> Row:
    run = basis.run
    names = {"run": run["run"], "method": run["method"]}
    written, refreshed = 0, run.get("refreshedUsers", 0) + len(users)

    def complete(tx: Transaction) -> None:
        fingerprints.save(tx, run["run"], run["method"], now)
        tx.run("runs/refresh-complete", refreshedUsers=refreshed, **names, **size)

    if users and data is not None:
        session.write("runs/refresh-begin", users=users, **names)
        written = _write(session, basis, users, data)
        session.transact(complete)
    return names | {"users": written, "due": _due(basis, refreshed, size["movies"])}


def _write(session: Session, basis: Basis, users: list[str], data: "Dataset") -> int:
    from neorec.database.scores import lists

    run, model = basis.run, basis.model.fold_in(data)
    positions = model.data.users.find(users)
    positions = positions[positions >= 0]
    still_there = data.movies.find(model.data.movies.index) >= 0
    written = 0
    with progress.task(f"Refreshing {run['method']}", len(positions)) as advance:
        for some in lists.blocks_of(len(positions), run["top"]):
            block = lists.scores(model, positions[some], run["top"], still_there)
            written += lists.write(session, run["run"], run["method"], block, advance)
    return written


def _due(basis: Basis, refreshed: int, movies: int) -> str | None:
    """Why refreshing is no longer enough, if it is not."""
    if refreshed > DRIFT * len(basis.model.data.users):
        return f"{refreshed:,} lists have been refreshed since the models were fitted"
    if movies > basis.run["movies"]:
        return "the graph has new movies, which only a fit can bring into the lists"
    return None
