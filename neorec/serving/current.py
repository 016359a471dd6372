"""The saved model of a method, brought up to date for one user."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.recommenders.fitted import FittedModel

if TYPE_CHECKING:
    from neorec.graph import Graph


class Current(NamedTuple):
    """A model that knows the user, and the ids of the movies rated, or deleted, by now."""

    model: FittedModel
    barred: list[str]


def current(graph: "Graph", model: FittedModel, user: str) -> Current | None:
    """None for a user who is new to a model that cannot take new histories."""
    then = model.data.ratings
    exported = graph.export([user], then.rating is not None, then.timestamp is not None)
    now = model.data.adopt(exported)
    deleted = now.movies.index.difference(exported.movies.index)
    barred = [*now.movies[now.ratings.movie], *deleted]
    position = model.data.users.find([user])[0]
    if position >= 0 and _unchanged(model.data, position, now):
        return Current(model, barred)
    name = model.name
    if model.model.takes_histories:
        progress.log.info("User %s's ratings are newer than %s's model: using them.", user, name)
        return Current(model.fold_in(exported), barred)
    progress.log.warning(
        "%s cannot use ratings newer than its run. `neorec score -m %s` takes them in.", name, name
    )
    return Current(model, barred) if position >= 0 and then.counts[position] else None


def _unchanged(then: Dataset, position: int, now: Dataset) -> bool:
    own = then.ratings.entries(position)
    for name in ("movie", "rating", "timestamp"):
        old, new = getattr(then.ratings, name), getattr(now.ratings, name)
        new = np.full(len(now.ratings), np.nan) if new is None else new
        if old is not None and not np.array_equal(old[own], new, equal_nan=True):
            return False
    return True
