"""From users as they are now to the histories that a model takes."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import repeat
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from neorec import progress, sources
from neorec.data.dataset import Dataset
from neorec.data.events import GOAL, Events, offsets_of
from neorec.data.histories import Histories
from neorec.data.scale import Scale
from neorec.database.history import CurrentUser
from neorec.errors import InvalidInput
from neorec.sources.history import read_history


class Translator:
    """Puts users in the terms of a `training` set. Movies and friends that it lacks drop out.

    `scale` is the graph's, for a training set that was read without its ratings' values.
    Attributes take a DataFrame, which is slow, so a model that `remembers` those of its own users
    is not told them again.
    """

    def __init__(self, training: Dataset, scale: Scale, remembers: bool = False) -> None:
        self.training, self.scale, self.remembers = training, scale, remembers
        self.movie = {id: position for position, id in enumerate(training.movies[:].tolist())}
        self.user = {id: position for position, id in enumerate(training.users[:].tolist())}

    def histories(self, users: Sequence[CurrentUser], visit: Sequence[str] = ()) -> Histories:
        """Someone whose history is the one that was learned from is given as they were then."""
        rows = [self.user.get(user.id, -1) if user.is_in_graph else -1 for user in users]
        events = [self._events(user, visit) for user in users]
        friends = [self._friends(user) for user in users]
        trained = np.array([self._is_trained(*x) for x in zip(rows, events, friends, strict=True)])
        events = [
            self._learned(row) if same else own
            for row, same, own in zip(rows, trained, events, strict=True)
        ]
        known = np.array(rows) >= 0 if self.remembers else trained
        described = [{} if same else x.attributes for x, same in zip(users, known, strict=True)]
        attributes = pd.DataFrame(described) if any(described) else None
        return self._of(_joined(events), np.array(rows), trained, attributes, friends)

    def as_trained(self, user: str) -> Histories | None:
        """A user's history at the time of the fit, if they had one."""
        if (row := self.user.get(user)) is None or not self.training.events.counts[row]:
            return None
        return self._of(self._learned(row), np.array([row]), True, None, [self._old_friends(row)])

    def _of(
        self,
        events: Events,
        rows: np.ndarray,
        trained: np.ndarray | bool,
        attributes: pd.DataFrame | None,
        friends: list[list[int]],
    ) -> Histories:
        matrix = None
        if self.training.friends is not None:
            columns = np.array([friend for own in friends for friend in own], np.int32)
            offsets = offsets_of(np.array(list(map(len, friends)))).astype(np.int32)
            shape = len(rows), len(self.user)
            matrix = sparse.csr_array((np.ones(len(columns)), columns, offsets), shape=shape)
        options = self.training.options
        return Histories.of(events, len(self.movie), options, rows, trained, attributes, matrix)

    def _positions(self, movies: Sequence[str]) -> np.ndarray:
        """With -1 for a movie that the training set lacks."""
        return np.fromiter(map(self.movie.get, movies, repeat(-1)), np.int32, len(movies))

    def _events(self, user: CurrentUser, visit: Sequence[str]) -> Events:
        learned = self.training.events
        scale = (user.scale or self.scale) if learned.rating is None else learned.scale
        columns = self._positions(user.movies), user.rating, user.timestamp, user.kind
        events = _of_one(columns, user.kinds, scale).with_kinds(learned.kinds)
        return self._with_visit(events, visit) if visit else events

    def _with_visit(self, events: Events, visit: Sequence[str]) -> Events:
        """A visit's movies are the latest events, a second apart. They keep any stars."""
        blank, zeros = np.full(len(events), np.nan), np.zeros(len(events), np.int8)
        rating, timestamp = (blank if x is None else x for x in (events.rating, events.timestamp))
        movie = self._positions(visit)
        is_rating = self._visit_kind == GOAL and events.scale.has_stars
        stars = dict(zip(events.movie.tolist(), rating.tolist(), strict=True)) if is_rating else {}
        start = np.fmax.reduce(timestamp, initial=time.time())
        columns = (
            np.append(events.movie, movie),
            np.append(rating, [stars.get(position, np.nan) for position in movie.tolist()]),
            np.append(timestamp, start + 1 + np.arange(len(visit))),
            np.append(
                zeros if events.kind is None else events.kind, [self._visit_kind] * len(visit)
            ),
        )
        return _of_one(columns, events.kinds, events.scale)

    @cached_property
    def _visit_kind(self) -> int:
        """Looking is the commonest thing that users do."""
        kind = self.training.events.kind
        return GOAL if kind is None else int(np.bincount(kind).argmax())

    def _friends(self, user: CurrentUser) -> list[int]:
        known = {self.user[id] for id in user.friends if id in self.user and id != user.id}
        return [] if self.training.friends is None else sorted(known)

    def _old_friends(self, row: int) -> list[int]:
        if self.training.friends is None:
            return []
        matrix = self.training.friends.matrix
        return sorted(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist())

    def _learned(self, row: int) -> Events:
        own = self.training.events.entries(row)
        return self.training.events.take(own, np.array([0, own.stop - own.start], np.int64))

    def _is_trained(self, row: int, now: Events, friends: list[int]) -> bool:
        """Only what the fit read is compared."""
        if row < 0 or len(then := self._learned(row)) != len(now):
            return False
        for name, absent in (
            ("movie", 0),
            ("kind", GOAL),
            ("rating", np.nan),
            ("timestamp", np.nan),
        ):
            old, new = getattr(then, name), getattr(now, name)
            new = np.full(len(now), absent) if new is None else new
            if old is not None and not _same(old, new):
                return False
        return friends == self._old_friends(row)


def given(
    history: Dataset | pd.DataFrame | str | PathLike[str],
    movies: Callable[[], Dataset],
    encoding: str | None,
) -> CurrentUser:
    """The one user of a data set, or of an exported file whose rows are matched with `movies()`."""
    if isinstance(history, str | PathLike):
        read = read_history(Path(history), movies(), encoding)
        if read.unmatched:
            heading = f"No movie in the graph matches these rows of {history}:"
            progress.log.warning("%s", "\n  ".join([heading, *read.unmatched]))
        history = read.data
    if len((data := sources.as_dataset(history)).users) != 1:
        raise InvalidInput(f"A history is one user's, and this one has {len(data.users):,}.")
    events, friends = data.events, data.friends
    plain = CurrentUser.liking(data.users[0], data.movies[events.movie].tolist())
    columns = {name: getattr(events, name) for name in ("kind", "rating", "timestamp")}
    return replace(
        plain,
        **{name: column for name, column in columns.items() if column is not None},
        kinds=events.kinds,
        attributes=data.user_table.iloc[0].dropna().to_dict(),
        friends=friends.names[friends.matrix.indices].tolist() if friends else [],
        scale=events.scale,
    )


def liked(user: CurrentUser, scale: Scale) -> list[str]:
    """The movies that a user's events speak for, on the graph's `scale`."""
    order = np.arange(len(user.movies), dtype=np.int32)
    events = _of_one((order, user.rating, user.timestamp, user.kind), (), user.scale or scale)
    return [user.movies[position] for position in events.movie[events.liked]]


def _same(old: np.ndarray, new: np.ndarray) -> bool:
    """Equal bytes are the quick test, but one value can be spelled with different ones."""
    return old.tobytes() == new.tobytes() or np.array_equal(old, new, equal_nan=True)


def _of_one(columns: tuple[np.ndarray, ...], kinds: tuple[str, ...], scale: Scale) -> Events:
    """One user's events, from movies, ratings, times and kinds. A movie of -1 is left out."""
    known = columns[0] >= 0
    movie, rating, timestamp, kind = (column[known] for column in columns)
    user = np.zeros(len(movie), np.int32)
    return Events.of(user, movie, 1, rating, timestamp, kind, kinds, scale)


def _joined(each: list[Events]) -> Events:
    """The events of several users, one after the other."""
    if len(each) == 1:
        return each[0]

    def column(name: str, absent: object) -> np.ndarray | None:
        parts = [getattr(events, name) for events in each]
        if all(part is None for part in parts):
            return None
        filled = zip(parts, each, strict=True)
        return np.concatenate([np.full(len(own), absent) if x is None else x for x, own in filled])

    return replace(
        next((events for events in each if events.rating is not None), each[0]),
        offsets=offsets_of(np.array(list(map(len, each)))),
        movie=np.concatenate([events.movie for events in each]),
        rating=column("rating", np.nan),
        timestamp=column("timestamp", np.nan),
        kind=column("kind", np.int8(GOAL)),
    )
