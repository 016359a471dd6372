"""Erasing people from the saved models, and with `forget` from the graph too.

What a model has learned of one person cannot be cut out of it, so it is fitted again to the data
that it holds, less theirs. The model kept for a rollback is seldom needed: only its data is kept,
under the method that costs nothing to fit, and the rollback does the real fit.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from neorec import progress
from neorec.arguments import listed, one_id
from neorec.artifacts.saving import MissingMethod
from neorec.data.dataset import Dataset
from neorec.data.links import Links
from neorec.database import values
from neorec.database.export import export
from neorec.database.scores import fingerprints, models, runs
from neorec.database.session import Row, Session, Transaction
from neorec.errors import InvalidInput, NotFound, TooLarge
from neorec.methods.popular import Popular
from neorec.recommenders.fitted import FittedModel
from neorec.recommenders.fitting import fit
from neorec.recommenders.named import Recommender

Tags = set[tuple[str, str]]  # a movie's id and a tag's name


def forget(session: Session, users: str | int | Iterable[str | int]) -> Row:
    """Erase users, and the tags that only they gave, from every model and then from the graph.

    The nodes go last, so that a rerun after a stop can still read their other keys and their tags.
    """
    ids, mapping, revised = {one_id(user, "user") for user in listed(users)}, session.mapping, 0
    with runs.writing(session, "forget"):
        keys = [session.user_key(id) for id in ids]
        nodes = session.read("forget/users", keys=keys)
        tags = session.read("forget/tags", keys=keys)
        for run in runs.with_models(session):
            label, key = _user_names(session, run)
            gone = values.ids([x["properties"].get(key) for x in nodes if label in x["labels"]])
            if (label, key) == (mapping.user, mapping.user_key):
                gone = list(ids)  # Their nodes may have been deleted already.
            movie_key = runs.entries(run).get("movie_key", mapping.movie_key)
            given = {
                (id, x["name"]) for x in tags for id in values.ids([x["movie"].get(movie_key)])
            }
            revised += _erase(session, run, _opened(session, run), set(gone), given)
        pairs = [(tag["key"], tag["name"]) for tag in tags]
        deleted = session.write("forget/delete", keys=keys, tags=pairs)[0]["users"]
        models.prune(session)
    if not (deleted or revised):
        raise NotFound(
            f"Neither the graph nor a saved model holds the user {min(ids, default='')!r}."
        )
    return {"users": deleted, "models": revised}


def erase_deleted_users(session: Session, except_run: str) -> None:
    """Erase the users who have left the graph from all models but those of the newest run."""
    for run in runs.with_models(session):
        label, key = _user_names(session, run)
        if run["run"] != except_run and label == session.mapping.user:
            model, record = _opened(session, run), fingerprints.saved(session, run)
            known = _held(model) | (record.users if record else set()) | {*run.get("pending", ())}
            present = _present(session.mapped({"user_key": key}), known)
            _erase(session, run, model, known.difference(present), set())
    models.prune(session)


def refitted(
    session: Session, recommender: Recommender, data: Dataset, variety: float
) -> FittedModel:
    """A model of a saved model's data. That lacks the users' attributes, which the graph has."""
    users = export(session, _present(session, data.users[:]), ratings=False, timestamps=False)
    data = replace(data, user_table=users.user_table.reindex(data.users.index))
    with progress.task(f"Refitting {recommender.name}"):
        return fit(recommender, data).with_variety(variety)


def _erase(
    session: Session, run: Row, model: FittedModel | None, users: set[str], tags: Tags
) -> bool:
    """Take users and tags out of all that a run saved. Returns whether its model held any."""
    held = False
    if model and (users & _held(model) or (tags and tags & _tags(model.training))):
        _replace_model(session, run, model, _without(model.training, users, tags))
        held = True
    elif users and not model:
        progress.log.warning(
            f"This machine has no model of {run['method']}'s run {run['run']}. If another has it, "
            "run this command there too."
        )
    if not (users or held or run.get("checksum") == models.DROPPED):
        return False
    changes = {name: run.get(name) for name in ("checksum", "modelFolder")}
    changes["pending"] = run.get("pending") and [x for x in run["pending"] if x not in users]
    if held:
        changes["refitted"] = True  # The stored lists are no longer quite the model's.
    record = fingerprints.saved(session, run)

    def update(tx: Transaction) -> None:
        runs.update(tx, run, **changes)
        if record:
            fingerprints.save(tx, run, record.without(users))

    session.transact(update)
    return held


def _opened(session: Session, run: Row) -> FittedModel | None:
    try:
        return models.load(session, run)
    except InvalidInput as error:  # Nobody can tell whom it holds.
        progress.log.warning("Dropped a model that cannot be opened. %s", error)
        models.drop(session, run)
        return None


def _replace_model(session: Session, run: Row, model: FittedModel, data: Dataset) -> None:
    try:
        if run["status"] == "previous":
            new = fit(Recommender(model.name, Popular()), data).with_variety(model.variety)
        elif isinstance(model.method, MissingMethod):
            raise NotFound(f"Its method, {model.method.name}, is not defined here.")
        else:
            label, key = _user_names(session, run)
            mapped = session.mapped(runs.entries(run) | {"user": label, "user_key": key})
            new = refitted(mapped, Recommender(model.name, model.method), data, model.variety)
        models.save(session, run, new)
    except (InvalidInput, NotFound, TooLarge) as error:
        progress.log.warning("Dropped %s's model, which cannot be refitted. %s", model.name, error)
        models.drop(session, run)


def _without(data: Dataset, users: set[str], tags: Tags) -> Dataset:
    data = data.only_users(np.flatnonzero(~data.users.index.isin(users)))
    if not tags:
        return data
    kept = pd.DataFrame(list(_tags(data) - tags), columns=["movie", "name"])
    links = {**data.links, "tag": Links.of("tag", data.movies, kept)}
    if kept.empty:
        del links["tag"]
    return replace(data, links=links)


def _tags(data: Dataset) -> Tags:
    if (tags := data.links.get("tag")) is None:
        return set()
    movie, name = tags.matrix.nonzero()
    return set(zip(data.movies[movie], tags.names[name], strict=True))


def _held(model: FittedModel | None) -> set[str]:
    return {*model.training.users[:], *model.data.users[:]} if model else set()


def _user_names(session: Session, run: Row) -> tuple[str, str]:
    """The label and the key of a run's users. Format 1 did not record the key."""
    label = run["scope"].removeprefix("(:").partition(")-")[0]
    return label, run.get("userKey", session.mapping.user_key)


def _present(session: Session, users: Iterable[str]) -> list[str]:
    keys = [session.user_key(user) for user in users]
    return values.ids(session.read("graph/users-present", keys=keys)[0]["keys"])
