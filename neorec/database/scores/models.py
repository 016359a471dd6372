"""The fitted model of each complete run, kept in NEOREC_HOME/models/DATABASE/RUN/METHOD."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from neorec import machine
from neorec.database.scores import runs
from neorec.database.session import Row, Session
from neorec.methods import known_name

if TYPE_CHECKING:
    from neorec.recommenders.fitted import FittedModel


def folder(session: Session, run: str, method: str) -> Path:
    return _database_folder(session) / run / method


def saved_model(session: Session, method: str) -> "FittedModel | None":
    """The model of the method's complete run, or None if this home does not have it."""
    name = known_name(method)
    complete = (run for run in runs.of_mapping(session) if run["status"] == "complete")
    return next((load(session, run) for run in complete if run["method"] == name), None)


def load(session: Session, run: Row) -> "FittedModel | None":
    from neorec.artifacts.saving import load_model

    place = folder(session, run["run"], run["method"])
    return load_model(place) if place.exists() else None


def prune(session: Session) -> None:
    """Drop the models and fingerprints that no complete run of this database needs."""
    session.write("fingerprints/prune")
    complete = (run for run in runs.every(session) if run["status"] == "complete")
    needed = {(run["run"], run["method"]) for run in complete}
    for run in list(_database_folder(session).glob(f"{runs.OURS}*/")):
        for model in list(run.iterdir()):
            if (run.name, model.name) not in needed:
                shutil.rmtree(model, ignore_errors=True)
        with suppress(OSError):  # It still holds a model.
            run.rmdir()


def _database_folder(session: Session) -> Path:
    return machine.home() / "models" / session.read("graph/database-id")[0]["id"][:16].lower()
