"""Where the fitted model of each run is kept.

A run saves it in NEOREC_HOME/models/DATABASE/RUN/NAME. If NEOREC_MODELS names a store, the model
goes there instead, and each home keeps a copy of the current ones in NEOREC_HOME/model-cache.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

import neorec
from neorec import artifacts, disk
from neorec.database.scores import runs
from neorec.database.session import Row, Session

DROPPED = "dropped"  # in place of the checksum of a model that was given up


def folder(session: Session, run: Row) -> Path:
    return disk.home() / "models" / _database(session) / run["run"] / run["method"]


def save(session: Session, run: Row, model: "neorec.FittedModel") -> "artifacts.saving.Saved":
    """Keep a run's model. This sets `run["checksum"]`, by which readers know it."""
    saved = neorec.save_model(model, folder(session, run))
    run["checksum"] = artifacts.store.seal(saved.folder)
    if store := _store():
        store.put(saved.folder, f"{_database(session)}/{_name(run)}")
    return saved


def load(session: Session, run: Row) -> "neorec.FittedModel | None":
    """A run's model, or None if neither this home nor the store has it.

    A `forget` that stopped may leave another model here than the one that the run records, and
    that other machines use. The store's is then the true one.
    """
    own = folder(session, run)
    if "checksum" not in run or not (store := _store()):
        return neorec.load_model(own) if own.exists() else None
    database, checksum = _database(session), run["checksum"]
    copy = _cache() / database / _name(run)
    with _locked(copy.parent):  # `prune` takes it too, to move a model into the cache.
        if not artifacts.store.is_sealed_with(own, checksum) and (
            copy.exists() or store.get(f"{database}/{copy.name}", checksum, copy)
        ):
            return neorec.load_model(copy)
        return neorec.load_model(own) if own.exists() else None


def current(session: Session, name: str) -> "neorec.FittedModel | None":
    """The model of a recommender's last complete run."""
    complete = [run for run in runs.of_mapping(session) if run["status"] == "complete"]
    name = runs.known_name(name, complete)
    return next((load(session, run) for run in complete if run["method"] == name), None)


def drop(session: Session, run: Row) -> None:
    """Give up a run's model. This changes `run["checksum"]`, so that `prune` takes its copies."""
    shutil.rmtree(folder(session, run), ignore_errors=True)
    run["checksum"] = DROPPED


def prune(session: Session) -> None:
    """Drop the models and fingerprints that no complete or previous run of this database needs."""
    session.write("fingerprints/prune")
    needed = runs.with_models(session)
    names = {(run["run"], run["method"]) for run in needed}
    if store := _store():
        _prune_store(session, store, needed)
    for run in list((disk.home() / "models" / _database(session)).glob("neorec-*/")):
        for model in [] if "." in run.name else list(run.iterdir()):  # The store may lie here.
            if (run.name, model.name) not in names:
                shutil.rmtree(model, ignore_errors=True)
        with suppress(OSError):  # It still holds a model.
            run.rmdir()
    prune_cache(session)


def prune_cache(session: Session) -> None:
    """Drop this home's copies of all but the current models, and any download that was cut off."""
    if _cache().exists() and (copies := _cache() / _database(session)).exists():
        with _locked(copies):
            needed = set(map(_name, _complete(session)))
            for copy in list(copies.glob("*/")):
                if copy.name not in needed:
                    shutil.rmtree(copy, ignore_errors=True)


def _prune_store(session: Session, store: "artifacts.store.ModelStore", needed: list[Row]) -> None:
    """What this home saved and the store has becomes a copy, which lasts while it is current."""
    database, by_name = _database(session), {_name(run): run for run in needed}
    copies = _cache() / database
    for name in store.names(database):
        if name.startswith("neorec-") and "." in name and name not in by_name:
            store.remove(f"{database}/{name}")
        elif name in by_name and (own := folder(session, by_name[name])).exists():
            with _locked(copies):
                if artifacts.store.is_sealed_with(own, by_name[name]["checksum"]):
                    shutil.rmtree(copies / name, ignore_errors=True)
                    shutil.move(own, copies / name)
                else:  # It was saved again, and the run never took note.
                    shutil.rmtree(own)


def _complete(session: Session) -> list[Row]:
    return [run for run in runs.every(session) if run["status"] == "complete"]


def _store() -> "artifacts.store.ModelStore | None":
    location = os.environ.get("NEOREC_MODELS")
    return artifacts.store.ModelStore(location) if location else None


def _name(run: Row) -> str:
    """A model that is saved again gets another name, so no reader meets half of each."""
    return f"{run['run']}.{run['method']}.{run.get('checksum', '')[:16]}"


def _cache() -> Path:
    return disk.home() / "model-cache"


def _locked(copies: Path) -> FileLock:
    """Workers that share a home fetch a model once."""
    copies.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(copies.with_suffix(".lock"))


def _database(session: Session) -> str:
    return session.read("graph/database-id")[0]["id"][:16].lower()
