"""One user as the graph has them now, from one statement, for an answer that cannot wait."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.data.events import Events
from neorec.data.histories import Histories
from neorec.database import values
from neorec.database.mapping import Mapping
from neorec.database.session import Row, Session


@dataclass(frozen=True, eq=False)
class CurrentUser:
    """A user's events of every kind, a column each, with their attributes and friends' ids."""

    id: str
    movies: list[str]
    kind: np.ndarray  # a position in `kinds`
    kinds: tuple[str, ...]  # the mapping's, the goal first
    rating: np.ndarray
    timestamp: np.ndarray
    attributes: dict[str, Any]
    friends: list[str]

    @classmethod
    def of(cls, user: str, row: Row, mapping: Mapping) -> "CurrentUser":
        """From the row of the statement `export/history`."""
        return cls(
            user,
            values.ids(row["movies"]),
            np.array(row["kinds"], np.int8),
            mapping.events,
            values.numbers(row["ratings"], mapping.rating),
            values.seconds(row["timestamps"], mapping.timestamp),
            {name: x for name, x in row["attributes"] if name != mapping.user_key},
            values.ids(row["friends"]),
        )

    def history(self, training: Dataset) -> Histories:
        """As a model that was fitted on `training` is told it. What that lacks drops out."""
        movie, learned = training.movies.find(self.movies), training.events
        known = movie >= 0
        events = Events.of(
            np.zeros(known.sum(), np.int32),
            movie[known],
            1,
            self.rating[known],
            self.timestamp[known],
            self.kind[known],
            self.kinds if len(self.kinds) > 1 else (),
            learned.scale,
        ).with_kinds(learned.kinds)
        attributes = pd.DataFrame([self.attributes]) if self.attributes else None
        row, friends = training.users.find([self.id]), self._friends(training)
        size = len(training.movies)
        return Histories.of(events, size, training.options, row, False, attributes, friends)

    def _friends(self, training: Dataset) -> sparse.csr_array | None:
        if training.friends is None:
            return None
        known = np.setdiff1d(training.users.find({*self.friends} - {self.id}), [-1])
        cells = np.ones(len(known)), known, [0, len(known)]
        return sparse.csr_array(cells, shape=(1, len(training.users)))


def current_user(session: Session, user: str | int) -> CurrentUser | None:
    """None if the graph has no such user."""
    names = list(session.mapping.read_user_attributes)
    rows = session.read("export/history", key=session.user_key(user), names=names)
    return CurrentUser.of(str(user), rows[0], session.mapping) if rows else None
