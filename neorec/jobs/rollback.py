"""Returning to the lists of the run before, by writing them again from its saved model."""

import json
from collections.abc import Iterable

from neorec import progress
from neorec.arguments import listed
from neorec.database.scores import fingerprints, models, runs
from neorec.database.session import Row, Session
from neorec.errors import NotFound
from neorec.jobs import forget, publish, unscore
from neorec.jobs.publish import PendingModel
from neorec.recommenders.named import Recommender

SETTINGS = ("top", "similar", "where")
SIZES = ("users", "movies", "ratings", "movieDigest")
QUALITY = ("quality", "popularQuality", "validatedUsers")


def targets(session: Session, methods: str | Iterable[str] | None) -> list[Row]:
    """The runs that these recommenders, or else those of the latest command, would return to."""
    latest = runs.latest(session)
    if methods is None:
        newest = max(latest.values(), key=lambda run: run["started"], default={}).get("run")
        names = [name for name, run in latest.items() if run["run"] == newest]
    else:
        names = [runs.known_name(name, list(latest.values())) for name in listed(methods)]
    found = {x: run for x in names if x in latest and (run := _run_before(session, latest[x]))}
    without = ", ".join(name for name in names if name not in found)
    if not found or (without and methods is not None):
        whose = f" of {without}" if without else ""
        raise NotFound(f"There is no earlier run{whose} to return to.")
    if without:
        progress.log.warning("Left as it is, since it has no earlier run: %s.", without)
    return list(found.values())


def rollback(session: Session, methods: str | Iterable[str] | None) -> list[Row]:
    """Returns the properties of the new ScoreRuns, in which `restored` names the earlier run."""
    run_id = runs.new_id()
    with progress.labelled(run_id), publish.writing(session):
        earlier = targets(session, methods)
        written = publish.write_back([_pending(session, run, run_id) for run in earlier])
        # Users who came later have no earlier list to return to, and keep none from the bad run.
        named = (runs.named_here(runs.session_of(session, x), x["method"]) for x in written)
        unscore.remove(session, [run for group in named for run in group if run["run"] != run_id])
        return written


def _run_before(session: Session, latest: Row) -> Row | None:
    """The last complete run if `latest` did not finish, and otherwise the previous run."""
    scopes = runs.scopes(runs.session_of(session, latest).mapping)
    own = [x for x in runs.with_models(session) if x["method"] == latest["method"]]
    return next((x for x in own if x["scope"] in scopes and x["run"] != latest["run"]), None)


def _pending(session: Session, run: Row, run_id: str) -> PendingModel:
    session, name = runs.session_of(session, run), run["method"]
    if (model := models.load(session, run)) is None:
        raise NotFound(f"This machine does not have the model of {name}'s run {run['run']}.")
    if model.method.name != (method := run.get("algorithm") or name):  # Someone was erased from it.
        recommender = Recommender(name, method, json.loads(run["parameters"]))
        model = forget.refitted(session, recommender, model.training, model.variety)
    facts = {key: run[key] for key in SETTINGS + SIZES + QUALITY if key in run}
    facts |= {"run": run_id, "restored": run["run"], "graph": runs.entries(run)}
    record = fingerprints.saved(session, run)
    return PendingModel.of(session, model, facts, record.as_fitted() if record else None)
