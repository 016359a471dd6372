"""New lists for the users whose ratings changed, from the saved models and with no fitting."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import neorec
from neorec import database, jobs, progress
from neorec.arguments import listed
from neorec.database import catalogue
from neorec.database.scores import fingerprints, models, runs
from neorec.database.scores.fingerprints import Fingerprints
from neorec.database.session import Row, Session, Transaction
from neorec.errors import InvalidInput
from neorec.jobs import collapse

DRIFT = 0.2  # Once this share of users has been refreshed, a full run is due.


class Basis(NamedTuple):
    """What a complete run left to build on."""

    run: Row
    model: "neorec.FittedModel"
    record: fingerprints.Record


def refresh(session: Session, methods: str | Iterable[str] | None, force: bool) -> list[Row]:
    """Refresh these recommenders, or all that are scored and can be."""
    with runs.writing(session, "refresh"), ThreadPoolExecutor(1) as pool:
        with progress.task("Finding the changed users"):
            latest = runs.latest(session)
            known = list(latest.values())
            names = [runs.known_name(x, known) for x in listed(methods or list(latest))]
            sessions = {x: runs.session_of(session, latest[x]) for x in names if x in latest}
            by_mapping = {each.mapping: each for each in sessions.values()}
            scans = {key: pool.submit(fingerprints.current, x) for key, x in by_mapping.items()}
            groups = defaultdict(list)  # The models are opened while the server scans.
            for basis in _bases(session, latest, names, required=bool(methods)):
                groups[sessions[basis.run["method"]].mapping].append(basis)
            now = {mapping: scans[mapping].result() for mapping in groups}
        for mapping, bases in () if force else groups.items():
            ratings = by_mapping[mapping].read("graph/size")[0]["ratings"]
            for name in (basis.run["method"] for basis in bases):
                collapse.refuse_lost_data(by_mapping[mapping], name, ratings, len(now[mapping]))
        return [
            row for key, bases in groups.items() for row in _group(by_mapping[key], bases, now[key])
        ]


def _bases(
    session: Session, latest: dict[str, Row], names: list[str], required: bool
) -> list[Basis]:
    bases, obstacles = [], []
    for name in dict.fromkeys(names):
        basis = _basis(session, latest[name]) if name in latest else "has not been scored"
        if isinstance(basis, Basis):
            bases.append(basis)
        else:
            obstacles.append(f"{name} {basis}")
    if not bases or (obstacles and required):
        cause = "; ".join(obstacles) or "nothing has been scored yet"
        raise InvalidInput(f"Cannot refresh: {cause}. A full run is needed: `neorec score`.")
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
        return "has no saved model in this NEOREC_HOME or NEOREC_MODELS"
    if not model.model.takes_histories:
        return "cannot score a history without fitting"
    return Basis(run, model, then)


def _group(session: Session, bases: list[Basis], now: Fingerprints) -> list[Row]:
    """Refresh the recommenders of one mapping, which share an export."""
    size, rows = fingerprints.graph_facts(session), []
    changed = [fingerprints.changed(session, basis.run, basis.record, now) for basis in bases]
    if keys := [session.user_key(user) for user in sorted(set().union(*changed))]:
        present = session.read("graph/users-present", keys=keys)[0]["keys"]
        data = database.export.export(session, map(str, present))
    for (run, model, then), users in zip(bases, changed, strict=True):
        names = {"run": run["run"], "method": run["method"]}
        written, refreshed = 0, run.get("refreshedUsers", 0) + len(users)
        if users:
            session.write("runs/refresh-begin", users=users, **names)
            written = jobs.publish.rewrite(session, run, model, data, users)
            _complete(
                session, names | size | {"refreshedUsers": refreshed}, now, then.refreshed + users
            )
        due = None
        if refreshed > DRIFT * len(model.data.users):
            due = f"{refreshed:,} lists have been refreshed since the models were fitted"
        elif size["movies"] > run["movies"]:
            due = "the graph has new movies, which only a fit can bring into the lists"
        elif fingerprints.movies_changed(run, size):
            due = "movies have been deleted, replaced or given other keys since the fit"
        elif catalogue.barred_changed(session, run):
            due = "other movies meet the mapping's `where` than when the lists were written"
        rows.append(names | {"users": written, "due": due})
    return rows


def _complete(session: Session, run: Row, now: Fingerprints, refreshed: list[str]) -> None:
    def complete(tx: Transaction) -> None:
        tx.run("runs/refresh-complete", **run)
        fingerprints.record_lists(tx, run, now, refreshed)

    session.transact(complete)
