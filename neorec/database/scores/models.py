"""The fitted model of each complete run, kept in NEOREC_HOME/models/DATABASE/RUN/NAME."""

import shutil
from contextlib import suppress
from pathlib import Path

import neorec
from neorec import machine
from neorec.database.scores import runs
from neorec.database.session import Row, Session


def folder(session: Session, run: Row) -> Path:
    return _database_folder(session) / run["run"] / run["method"]


def load(session: Session, run: Row) -> "neorec.FittedModel | None":
    """A run's model, or None if this home does not have it."""
    place = folder(session, run)
    return neorec.load_model(place) if place.exists() else None


def current(session: Session, name: str) -> "neorec.FittedModel | None":
    """The model of a recommender's last complete run."""
    complete = [run for run in runs.of_mapping(session) if run["status"] == "complete"]
    name = runs.known_name(name, complete)
    return next((load(session, run) for run in complete if run["method"] == name), None)


def prune(session: Session) -> None:
    """Drop the models and fingerprints that no complete run of this database needs."""
    session.write("fingerprints/prune")
    needed = {(x["run"], x["method"]) for x in runs.every(session) if x["status"] == "complete"}
    for run in list(_database_folder(session).glob("neorec-*/")):
        for model in list(run.iterdir()):
            if (run.name, model.name) not in needed:
                shutil.rmtree(model, ignore_errors=True)
        with suppress(OSError):  # It still holds a model.
            run.rmdir()


def _database_folder(session: Session) -> Path:
    return machine.home() / "models" / session.read("graph/database-id")[0]["id"][:16].lower()
