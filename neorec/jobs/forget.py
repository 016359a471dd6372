"""Erasing people from the saved models, and with `forget` from the graph too.

What a model has learned of one person cannot be cut out of it, so it is fitted again to the data
that it holds, less theirs. The model kept for a rollback is seldom needed: only its data is kept,
under the method that costs nothing to fit, and the rollback does the real fit.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from neorec import progress
from neorec.arguments import listed, one_id
from neorec.artifacts.saving import MissingMethod
from neorec.data.dataset import Dataset
from neorec.database.export import export
from neorec.database.scores import fingerprints, models, runs
from neorec.database.session import Row, Session, Transaction
from neorec.errors import InvalidInput, NotFound, TooLarge
from neorec.methods.popular import Popular
from neorec.recommenders.fitted import FittedModel
from neorec.recommenders.fitting import fit
from neorec.recommenders.named import Recommender

Leaving = Callable[[set[str]], set[str]]  # picks the users to erase from a set of ids


def forget(session: Session, users: str | int | Iterable[str | int]) -> Row:
    """Delete users, and erase them from every model. A rerun finishes one that was stopped."""
    ids = {one_id(user, "user") for user in listed(users)}
    with runs.writing(session, "forget"):
        keys = [session.user_key(id) for id in ids]
        deleted = session.write("graph/delete-users", keys=keys)[0]["users"]
        revised = _erase(session, runs.with_models(session), ids.intersection)
    if not (deleted or revised):
        raise NotFound(
            f"Neither the graph nor a saved model holds the user {min(ids, default='')!r}."
        )
    return {"users": deleted, "models": revised}


def erase_deleted_users(session: Session, except_run: str) -> None:
    """Erase the users who have left the graph from all models but those of the newest run."""
    present: set[str] = set()

    def deleted(users: set[str]) -> set[str]:
        present.update(_present(session, users - present))
        return users - present

    _erase(session, [x for x in runs.with_models(session) if x["run"] != except_run], deleted)


def refitted(
    session: Session, recommender: Recommender, data: Dataset, variety: float
) -> FittedModel:
    """A model of a saved model's data. That lacks the users' attributes, which the graph has."""
    users = export(session, _present(session, data.users[:]), ratings=False, timestamps=False)
    data = replace(data, user_table=users.user_table.reindex(data.users.index))
    with progress.task(f"Refitting {recommender.name}"):
        return fit(recommender, data).with_variety(variety)


def _erase(session: Session, chosen: list[Row], leaving: Leaving) -> int:
    """Returns how many of these runs' models held someone who is leaving."""
    mapping, revised = session.mapping, 0
    for run in chosen:
        same_key = run.get("userKey", mapping.user_key) == mapping.user_key
        if same_key and run["scope"].startswith(f"(:{mapping.user})"):
            revised += _erase_from(session, run, leaving)
    models.prune(session)
    return revised


def _erase_from(session: Session, run: Row, leaving: Leaving) -> bool:
    record, model = fingerprints.saved(session, run), _opened(session, run)
    held = {*model.training.users[:], *model.data.users[:]} if model else set()
    noted = {*record.totals, *record.refreshed} if record else set()
    gone = leaving(held | noted | set(run.get("pending", ())))
    if model and gone & held:
        _replace_model(session, run, model, gone)
    elif gone and not model:
        progress.log.warning(
            f"This machine has no model of {run['method']}'s run {run['run']}. If another has it, "
            "run this command there too."
        )

    def note(tx: Transaction) -> None:
        pending = run.get("pending") and [user for user in run["pending"] if user not in gone]
        changes = {"checksum": run.get("checksum"), "pending": pending}
        if gone & held:
            changes["refitted"] = True  # The stored lists are no longer quite the model's.
        tx.run("runs/update", run=run["run"], method=run["method"], changes=changes)
        if record:
            fingerprints.save(tx, run, record.without(gone))

    if gone or run.get("checksum") == models.DROPPED:
        session.transact(note)
    return bool(gone & held)


def _opened(session: Session, run: Row) -> FittedModel | None:
    try:
        return models.load(session, run)
    except InvalidInput as error:  # Nobody can tell whom it holds.
        progress.log.warning("Dropped a model that cannot be opened. %s", error)
        models.drop(session, run)
        return None


def _replace_model(session: Session, run: Row, model: FittedModel, gone: set[str]) -> None:
    data = model.training.only_users(np.flatnonzero(~model.training.users.index.isin(gone)))
    try:
        if run["status"] == "previous":
            without = fit(Recommender(model.name, Popular()), data).with_variety(model.variety)
        elif isinstance(model.method, MissingMethod):
            raise NotFound(f"Its method, {model.method.name}, is not defined here.")
        else:
            recommender = Recommender(model.name, model.method)
            without = refitted(runs.session_of(session, run), recommender, data, model.variety)
        models.save(session, run, without)
    except (InvalidInput, NotFound, TooLarge) as error:
        progress.log.warning("Dropped %s's model, which cannot be refitted. %s", model.name, error)
        models.drop(session, run)


def _present(session: Session, users: Iterable[str]) -> list[str]:
    keys = [session.user_key(user) for user in users]
    return list(map(str, session.read("graph/users-present", keys=keys)[0]["keys"])) if keys else []
