"""Where the fitted model of each run is kept.

A run saves it in NEOREC_HOME/models/DATABASE/RUN/NAME. If NEOREC_MODELS names a store, the model
goes there instead, and each home keeps a copy of the current ones in NEOREC_HOME/model-cache.

DATABASE stands for one database on one server, and each run records it as `modelFolder`. So a copy
that is restored elsewhere reads the original's models, but writes and deletes only its own.
Format 1 had one folder for all copies of a database, so those that share a home still share that.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

import neorec
from neorec import artifacts, disk, progress
from neorec.database.scores import runs
from neorec.database.session import Row, Session

DROPPED = "dropped"  # in place of the checksum of a model that was given up
MANAGED = "managed"  # an empty file in each DATABASE folder of the home's managed server


def save(session: Session, run: Row, model: "neorec.FittedModel") -> "artifacts.saving.Saved":
    """Keep a run's model. This sets `modelFolder` and `checksum` in `run`."""
    _move_to_own_folder(session, run)
    saved = neorec.save_model(model, _path(session, run))
    if session.address.server:
        (_home() / run["modelFolder"] / MANAGED).touch()
    run["checksum"] = artifacts.store.seal(saved.folder)
    if store := _store():
        store.put(saved.folder, f"{run['modelFolder']}/{_name(run)}")
    return saved


def load(session: Session, run: Row) -> "neorec.FittedModel | None":
    """A run's model, or None if neither this home nor the store has it.

    A `forget` that stopped may leave another model here than the one that the run records, and
    that other machines use. The store's is then the true one.
    """
    own = _path(session, run)
    if "checksum" not in run or not (store := _store()):
        return neorec.load_model(own) if own.exists() else None
    copy, checksum = _cache() / _own_folder(session) / _name(run), run["checksum"]
    with _locked(copy.parent):  # `prune` takes it too, to move a model into the cache.
        if not artifacts.store.is_sealed_with(own, checksum) and (
            copy.exists() or store.get(f"{_folder(session, run)}/{copy.name}", checksum, copy)
        ):
            return neorec.load_model(copy)
        return neorec.load_model(own) if own.exists() else None


def current(session: Session, name: str) -> "neorec.FittedModel | None":
    """The model of a recommender's last complete run."""
    complete = [run for run in runs.of_mapping(session) if run["status"] == "complete"]
    name = runs.known_name(name, complete)
    return next((load(session, run) for run in complete if run["method"] == name), None)


def drop(session: Session, run: Row) -> None:
    """Give up a run's model. This changes `run`, so that `prune` takes the model's copies."""
    _move_to_own_folder(session, run)
    shutil.rmtree(_path(session, run), ignore_errors=True)
    run["checksum"] = DROPPED


def prune(session: Session) -> None:
    """Drop the models and fingerprints that no complete or previous run of this database needs."""
    session.write("fingerprints/prune")
    kept, store = runs.with_models(session), _store()
    for folder in _prunable_folders(session):
        needed = [run for run in kept if _folder(session, run) == folder]
        if store:
            _prune_store(session, store, folder, needed)
        _prune_home(folder, needed)
    prune_cache(session)


def prune_cache(session: Session) -> None:
    """Drop this home's copies of all but the current models, and any download that was cut off."""
    for folder in _prunable_folders(session) if _cache().exists() else ():
        if (copies := _cache() / folder).exists():
            with _locked(copies):
                needed = {_name(run) for run in runs.every(session) if run["status"] == "complete"}
                for copy in list(copies.glob("*/")):
                    if copy.name not in needed:
                        shutil.rmtree(copy, ignore_errors=True)


def _prune_home(folder: str, needed: list[Row]) -> None:
    names = {(run["run"], run["method"]) for run in needed}
    for run in list((_home() / folder).glob("neorec-*/")):
        for model in [] if "." in run.name else list(run.iterdir()):  # The store may lie here.
            if (run.name, model.name) not in names:
                shutil.rmtree(model, ignore_errors=True)
        with suppress(OSError):  # It still holds a model.
            run.rmdir()


def _prune_store(
    session: Session, store: "artifacts.store.ModelStore", folder: str, needed: list[Row]
) -> None:
    """Also moves to the cache each model that this home saved and the store has."""
    by_name = {_name(run): run for run in needed}
    for name in store.names(folder):
        if name.startswith("neorec-") and "." in name and name not in by_name:
            store.remove(f"{folder}/{name}")
        elif name in by_name and (own := _path(session, by_name[name])).exists():
            copy = _cache() / _own_folder(session) / name
            with _locked(copy.parent):
                if artifacts.store.is_sealed_with(own, by_name[name]["checksum"]):
                    shutil.rmtree(copy, ignore_errors=True)
                    shutil.move(own, copy)
                else:  # It was saved again, and the run never recorded that.
                    shutil.rmtree(own)


def _move_to_own_folder(session: Session, run: Row) -> None:
    if "modelFolder" in run and run["modelFolder"] not in _prunable_folders(session):
        progress.log.warning(
            f"{run['method']}'s model was saved by the database that this one was copied from, and "
            f"stays as it is. If that database is gone, delete the folder {run['modelFolder']} "
            "from NEOREC_HOME/models and NEOREC_MODELS after the next `neorec score`."
        )
    run["modelFolder"] = _own_folder(session)


def _own_folder(session: Session) -> str:
    server = session.read("graph/server-id")[0]["id"]
    return hashlib.sha256(f"{server}/{session.address.database}".encode()).hexdigest()[:16]


def _format_1_folder(session: Session) -> str:
    return session.read("graph/store-id")[0]["id"][:16].lower()


def _prunable_folders(session: Session) -> set[str]:
    """A restore or a reset gives the managed server a new id, so it has had several folders."""
    marks = _home().glob(f"*/{MANAGED}") if session.address.server else ()
    return {_own_folder(session), _format_1_folder(session), *(x.parent.name for x in marks)}


def _folder(session: Session, run: Row) -> str:
    return run.get("modelFolder") or _format_1_folder(session)


def _path(session: Session, run: Row) -> Path:
    return _home() / _folder(session, run) / run["run"] / run["method"]


def _home() -> Path:
    return disk.home() / "models"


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
