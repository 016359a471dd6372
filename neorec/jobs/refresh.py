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


class Refreshable(NamedTuple):
    """A complete run, with its saved model and fingerprints."""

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
            for each in _open_all(session, latest, names, required=bool(methods)):
                groups[sessions[each.run["method"]].mapping].append(each)
            work = [(by_mapping[key], group, scans[key].result()) for key, group in groups.items()]
        if not force:
            for mapped, group, now in work:
                ratings = mapped.read("graph/size")[0]["ratings"]
                for each in group:
                    collapse.refuse_lost_data(mapped, each.run["method"], ratings, len(now))
        return [row for mapped, group, now in work for row in _refresh_group(mapped, group, now)]


def _open_all(
    session: Session, latest: dict[str, Row], names: list[str], required: bool
) -> list[Refreshable]:
    found, obstacles = [], []
    for name in dict.fromkeys(names):
        opened = _open(session, latest[name]) if name in latest else "has not been scored"
        if isinstance(opened, Refreshable):
            found.append(opened)
        else:
            obstacles.append(f"{name} {opened}")
    if not found or (obstacles and required):
        cause = "; ".join(obstacles) or "nothing has been scored yet"
        raise InvalidInput(f"Cannot refresh: {cause}. A full run is needed: `neorec score`.")
    for obstacle in obstacles:
        progress.log.warning("Left as it is until the next full run: %s.", obstacle)
    return found


def _open(session: Session, run: Row) -> Refreshable | str:
    """What a refresh of this run needs, or the reason that it cannot be refreshed."""
    if run["status"] != "complete":
        return "did not finish its last run"
    if (record := fingerprints.saved(session, run)) is None:
        return "was published from Python"
    if (model := models.load(session, run)) is None:
        return "has no saved model in this NEOREC_HOME or NEOREC_MODELS"
    if not model.model.takes_histories:
        return "cannot score a history without fitting"
    return Refreshable(run, model, record)


def _refresh_group(session: Session, group: list[Refreshable], now: Fingerprints) -> list[Row]:
    """Refresh the recommenders of one mapping, which share an export."""
    facts, rows = fingerprints.graph_facts(session), []
    changed = [fingerprints.changed(session, each.run, each.record, now) for each in group]
    if keys := [session.user_key(user) for user in sorted(set().union(*changed))]:
        present = session.read("graph/users-present", keys=keys)[0]["keys"]
        data = database.export.export(session, map(str, present))
    for (run, model, then), users in zip(group, changed, strict=True):
        names = {"run": run["run"], "method": run["method"]}
        written, refreshed = 0, run.get("refreshedUsers", 0) + len(users)
        if users:
            # If this refresh dies, the next one finishes the `pending` users.
            runs.update(session, run, pending=users, recent=None)
            written = jobs.publish.rewrite(session, run, model, data, users)
            counts = facts | {"refreshedUsers": refreshed}
            _complete(session, names | counts, now, then.refreshed + users)
        due = None
        if refreshed > DRIFT * len(model.data.users):
            due = f"{refreshed:,} lists have been refreshed since the models were fitted"
        elif facts["movies"] > run["movies"]:
            due = "the graph has new movies, which only a fit can bring into the lists"
        elif fingerprints.movies_changed(run, facts):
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
