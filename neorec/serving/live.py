"""Answers from a saved model, for one history as it is now."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from neorec import progress, sources
from neorec.data.dataset import Dataset
from neorec.database.export import export
from neorec.database.session import Row, Session
from neorec.errors import InvalidInput
from neorec.ranking.filters import Filters
from neorec.recommenders.fitted import FittedModel
from neorec.serving import lookup
from neorec.serving.answer import NEWCOMER
from neorec.sources.history import read_history


@dataclass(frozen=True)
class Viewer:
    """A user whom `model` knows, and the graph's movies now, with that user's ratings if any."""

    model: FittedModel
    user: str
    now: Dataset

    def recommend(self, k: int, filters: Filters, variety: float) -> list[Row]:
        """Without the movies that have been deleted since the fit, or rated."""
        allowed = filters.allowed(self.now)
        allowed[self.now.ratings.movie] &= self.model.training.repeats
        barred = self.model.data.movies.index.difference(self.now.movies.index[allowed])
        model = self.model.with_variety(variety) if variety else self.model
        return model.recommend(self.user, k, exclude=barred).to_dict("records")

    def explain(self, movie: str) -> tuple[float, list[Row]]:
        table = self.model.explain(self.user, movie)
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        return table.attrs["score"], rows


def for_user(session: Session, model: FittedModel, user: str) -> Viewer | None:
    """None for a user who is new to a model that cannot take new histories."""
    name, then = model.name, model.data.ratings
    now = export(session, [user], then.rating is not None, then.timestamp is not None)
    [position] = model.data.users.find([user])
    if position >= 0 and _unchanged(model.data, position, model.data.adopt(now)):
        return Viewer(model, user, now)
    if model.model.takes_histories:
        progress.log.info("User %s's ratings are newer than %s's model: using them.", user, name)
        return Viewer(model.fold_in(now), user, now)
    progress.log.warning(
        "%s cannot use ratings newer than its run. `neorec score -m %s` takes them in.", name, name
    )
    return Viewer(model, user, now) if position >= 0 and then.counts[position] else None


def for_history(session: Session, model: FittedModel, history: Dataset) -> Viewer:
    return Viewer(model.fold_in(history), history.users[0], export(session, users=[]))


def history_of(
    session: Session,
    model: FittedModel | None,
    given: Dataset | pd.DataFrame | str | PathLike[str] | list[str],
) -> Dataset:
    """One user's ratings: as they are given, from an exported file, or from a list of likes."""
    if isinstance(given, list):
        likes = {"user": NEWCOMER, "movie": lookup.movies(session, given)}
        return Dataset.from_tables(pd.DataFrame(likes))
    if isinstance(given, str | PathLike):
        # The model's own data gives the scale of stars that the file's are moved to.
        read = read_history(Path(given), model.data if model else export(session, users=[]))
        if read.unmatched:
            heading = f"No movie in the graph matches these rows of {given}:"
            progress.log.warning("%s", "\n  ".join([heading, *read.unmatched]))
        return read.data
    if len((history := sources.as_dataset(given)).users) != 1:
        raise InvalidInput(f"A history is one user's, and this one has {len(history.users):,}.")
    return history


def _unchanged(then: Dataset, position: int, now: Dataset) -> bool:
    own = then.ratings.entries(position)
    for name in ("movie", "rating", "timestamp"):
        old, new = getattr(then.ratings, name), getattr(now.ratings, name)
        new = np.full(len(now.ratings), np.nan) if new is None else new
        if old is not None and not np.array_equal(old[own], new, equal_nan=True):
            return False
    return True
