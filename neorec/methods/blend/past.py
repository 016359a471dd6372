"""Histories as blend's signals read them: a weight for each event, in several readings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from neorec.data import sequences
from neorec.data.events import GOAL, Events, offsets_of
from neorec.data.histories import Histories
from neorec.linalg.products import Rows
from neorec.parallel import kernel
from neorec.storable import Storable

T = TypeVar("T")

USUAL_STARS, PRIOR_RATINGS = 0.7, 3  # a user's mean starts from this many ratings of that
AVERSION = -0.15
WITHOUT_GENRES = -0.3  # the record behind a dislike that no genre can put in context
NEUTRAL_RATINGS = 2  # added to a user's record in each genre


@dataclass(frozen=True)
class Reading(Storable, stored_as="reading"):
    """One way to weigh a history.

    Args:
        kind: Only events of this kind count. None is all.
        fade: What an event keeps of its weight with each step back. 1 is the whole history.
        by_moment: A step is a moment, such as a basket, rather than an event.
        liking: An event weighs what its stars, or its count, exceed the user's usual by.
    """

    kind: int | None = GOAL
    fade: float = 1.0
    by_moment: bool = False
    liking: bool = False


class Past:
    """A block of histories. `genres` is movies x genres, and `now` each user's time of asking."""

    def __init__(self, histories: Histories, genres: Rows, within_visit: bool) -> None:
        self.histories, self.events, self.genres = histories, histories.events, genres
        self.user = self.events.user
        self.now = self.last_time if within_visit else np.full(len(histories), np.inf)
        self.filled: dict[object, np.ndarray] = {}  # by signal, the values that were scored
        self._weights: dict[Reading, np.ndarray] = {}
        self._results: dict[Any, Any] = {}

    def __len__(self) -> int:
        return len(self.histories)

    def once(self, derive: Callable[["Past"], T]) -> T:
        """`derive(self)`, which is kept for the explanation that may follow the scores."""
        if derive not in self._results:
            self._results[derive] = derive(self)
        return self._results[derive]

    def weights(self, reading: Reading) -> np.ndarray:
        """A weight for each event."""
        if (weights := self._weights.get(reading)) is None:
            weights = self._weights[reading] = self._read(reading).astype(np.float32)
        return weights

    def table(self, readings: tuple[Reading, ...], norm: int) -> np.ndarray:
        """Readings x events. Each user's weights have length 1 in the `norm`, unless that is 0.

        `readings` must be a signal's own tuple, by whose identity the table is kept.
        """
        if (table := self._results.get(key := (id(readings), norm))) is None:
            table = self._results[key] = np.array([self.weights(x) for x in readings])
            if norm:
                _normalise(table, self.events.offsets, norm)
        return table

    def rows(self, table: np.ndarray) -> Rows:
        """A `table` as a sparse matrix of (readings x users) x movies."""
        return _rows(table, self.events.offsets, self.events.movie)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Each user's sum of a value per event."""
        return np.bincount(self.user, values, len(self))

    def means(self, readings: tuple[Reading, ...], values: np.ndarray) -> np.ndarray:
        """Readings x users: the weighted mean over each history of a value per movie."""
        return _sums(self.table(readings, 1) * values[self.events.movie], self.events.offsets)

    def totals(self, readings: tuple[Reading, ...]) -> np.ndarray:
        """Readings x users: the sum of the weights that `means` uses."""
        return _sums(self.table(readings, 1), self.events.offsets)

    @cached_property
    def interest(self) -> np.ndarray:
        """Each event's weight as such: 1 as a rule, 0 for a return, negative for an aversion.

        A dislike still shows interest if the user's stars are mostly good in each of the movie's
        genres. Otherwise it is an aversion, and counts against movies like it.
        """
        ratings = self.histories.ratings
        weights = np.where(ratings.interested, self.histories.weights, 1)
        if ratings.scale.has_stars:
            record = _genre_record(ratings.offsets, ratings.movie, ratings.stars, self.genres)
            weights = np.where((record < AVERSION) & (weights > 0), record, weights)
        return self._of_events(weights, 1.0) * self.events.interested

    @cached_property
    def liked(self) -> np.ndarray:
        """A mask of the events that may be given as a reason."""
        return self._of_events(self.histories.ratings.liked, True) & (self.interest > 0)

    @cached_property
    def disliked(self) -> np.ndarray:
        return self._of_events(self.histories.ratings.disliked, False)

    @cached_property
    def ages(self) -> np.ndarray:
        return sequences.ages(self.events)

    @cached_property
    def last_time(self) -> np.ndarray:
        """The time of each user's latest event, or infinity, which stands for the present."""
        last, latest = np.full(len(self), np.inf), self.ages[0] == 0
        if self.events.timestamp is not None:
            last[self.user[latest]] = np.fmin(self.events.timestamp[latest], np.inf)
        return last

    @cached_property
    def usual(self) -> np.ndarray:
        """Each user's mean stars, or the mean logarithm of their counts."""
        known = ~np.isnan(self._values)
        prior = PRIOR_RATINGS * self.events.scale.has_stars
        total = self.sums(np.where(known, self._values, 0)) + prior * USUAL_STARS
        return total / np.maximum(self.sums(known) + prior, 1)

    @cached_property
    def _values(self) -> np.ndarray:
        ratings = self.histories.ratings
        if ratings.scale.meaning == "counts" and ratings.rating is not None:
            return self._of_events(np.log1p(np.maximum(ratings.rating, 0)), np.nan)
        return self._of_events(ratings.stars, np.nan)

    def _read(self, reading: Reading) -> np.ndarray:
        weights = self.interest
        if reading.liking:
            excess = self._values - self.usual[self.user]
            weights = np.where((weights == 0) | np.isnan(excess), 0, excess)
        if reading.kind is not None and (self.events.kind is not None or reading.kind != GOAL):
            weights = weights * (self.events.kind == reading.kind)
        if reading.by_moment:
            return weights * reading.fade ** self.ages[2]
        if reading.fade < 1:
            return weights * sequences.faded(self.ages, reading.fade)
        return weights if self.events is self.histories.ratings else weights * self._damping

    @cached_property
    def _damping(self) -> np.ndarray:
        """In a whole history, n occurrences of one event weigh 1 + log n together."""
        run = np.cumsum(_run_starts(self.events)) - 1
        count = np.bincount(run)[run]
        return (1 + np.log(count)) / count

    def _of_events(self, values: np.ndarray, otherwise: float) -> np.ndarray:
        """A value per rating, repeated for its events, and `otherwise` for those of other kinds."""
        if self.events is self.histories.ratings:
            return values
        return np.append(values, otherwise)[self._rating]

    @cached_property
    def _rating(self) -> np.ndarray:
        is_goal = self.events.is_goal
        return np.where(is_goal, offsets_of(_run_starts(self.events) & is_goal)[1:] - 1, -1)


def _run_starts(events: Events) -> np.ndarray:
    """A mask of the first event of each user, movie and kind."""
    starts = np.ones(len(events), bool)
    keys = [events.user, events.movie, *([] if events.kind is None else [events.kind])]
    starts[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return starts


@kernel
def _genre_record(
    offsets: np.ndarray, movie: np.ndarray, stars: np.ndarray, genres: Rows
) -> np.ndarray:
    """For each dislike, the user's record in its least liked genre, from -1 to 1. Others get 1."""
    first, genre, _ = genres
    record, width = np.ones(len(movie)), 1
    for watched in movie:
        for name in genre[first[watched] : first[watched + 1]]:
            width = max(width, name + 1)
    for user in range(len(offsets) - 1):
        net, count = np.zeros(width), np.zeros(width)
        for entry in range(offsets[user], offsets[user + 1]):
            for name in genre[first[movie[entry]] : first[movie[entry] + 1]]:
                net[name] += 0.5 if np.isnan(stars[entry]) else max(2.5 * stars[entry] - 1.5, -1)
                count[name] += 1
        for entry in range(offsets[user], offsets[user + 1]):
            if stars[entry] < 0.5:
                own = genre[first[movie[entry]] : first[movie[entry] + 1]]
                worst = 1.0 if len(own) else WITHOUT_GENRES
                for name in own:
                    worst = min(worst, net[name] / (count[name] + NEUTRAL_RATINGS))
                # Two stars of five are forgiven 0.3 of a bad record, and one star nothing.
                record[entry] = worst + min(max(1.5 * stars[entry] - 0.3, 0), 0.3)
    return record


@kernel
def _sums(table: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(table), len(offsets) - 1), np.float32)
    for row in range(len(table)):
        for user in range(len(offsets) - 1):
            for event in range(offsets[user], offsets[user + 1]):
                sums[row, user] += table[row, event]
    return sums


@kernel
def _normalise(table: np.ndarray, offsets: np.ndarray, norm: int) -> None:
    for row in table:
        for user in range(len(offsets) - 1):
            own, total = row[offsets[user] : offsets[user + 1]], 0.0
            for weight in own:
                total += abs(weight) if norm == 1 else weight * weight
            length = max(total if norm == 1 else np.sqrt(total), 0.5)  # faint stays faint
            for event in range(len(own)):
                own[event] /= length


@kernel
def _rows(table: np.ndarray, offsets: np.ndarray, movie: np.ndarray) -> Rows:
    users = len(offsets) - 1
    starts, found = np.zeros(len(table) * users + 1, np.int64), 0
    movies, weights = np.empty(table.size, np.int32), np.empty(table.size, np.float32)
    for reading in range(len(table)):
        for user in range(users):
            for event in range(offsets[user], offsets[user + 1]):
                if table[reading, event] != 0:
                    movies[found], weights[found] = movie[event], table[reading, event]
                    found += 1
            starts[reading * users + user + 1] = found
    return starts, movies[:found], weights[:found]
