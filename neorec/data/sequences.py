"""Events in the order in which they happened. An event with no time counts as the oldest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from neorec.data.events import Events, offsets_of
from neorec.parallel import kernel
from neorec.storable import Storable

FAINTEST = 0.01  # a faded weight ends here


@dataclass(frozen=True, eq=False)
class Sequences(Storable, stored_as="sequences"):
    """Everybody's movies, one user after another with -1 between them, and an index by movie."""

    movie: np.ndarray
    offsets: np.ndarray  # movie m is at the positions `places[offsets[m]:offsets[m + 1]]`
    places: np.ndarray

    @classmethod
    def of(cls, events: Events, n_movies: int, seed: int) -> Self:
        """Events of one moment are put in random order, so that ids give them none."""
        user = events.user
        order = np.argsort(user + np.random.default_rng(seed).random(len(events)))
        order = order[np.lexsort((times(events)[order], user))]
        movie = np.full(len(events) + len(events.counts) + 1, -1, np.int32)
        movie[np.arange(len(events)) + user + 1] = events.movie[order]
        offsets = offsets_of(np.bincount(events.movie, minlength=n_movies))
        return cls(movie, offsets, _places(movie, offsets))

    def around(self, movies: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each given movie, how often each movie is near it, as a movies x all movies array.

        `weights` has the weight of each lag, from so many steps before to as many after.
        """
        sums = np.zeros((len(movies), len(self.offsets) - 1), np.float32)
        lagged = weights.astype(np.float32)
        _around(self.movie, self.offsets, self.places, movies.astype(np.int32), lagged, sums)
        return sums


def times(events: Events) -> np.ndarray:
    """Each event's time, or minus infinity."""
    if events.timestamp is None:
        return np.full(len(events), -np.inf)
    return np.fmax(events.timestamp, -np.inf)


def ages(events: Events) -> np.ndarray:
    """Three counts for each event: its user's later events, those of the same moment (itself
    included), and later moments."""
    time = times(events)
    return _ages(events.offsets, time, np.lexsort((-time, events.user)))


@kernel
def faded(age: np.ndarray, fade: float) -> np.ndarray:
    """`fade` to the power of each event's steps back, from `ages`. Ties share their steps."""
    running, weight = np.zeros(age.shape[1] + 1), 1.0
    for step in range(age.shape[1]):
        running[step + 1] = running[step] + weight
        weight = weight * fade if weight * fade > FAINTEST else 0.0
    weights = np.empty(age.shape[1])
    for event in range(len(weights)):
        later, tied = age[0, event], age[1, event]
        weights[event] = (running[later + tied] - running[later]) / tied
    return weights


@kernel
def _ages(offsets: np.ndarray, time: np.ndarray, latest_first: np.ndarray) -> np.ndarray:
    age = np.empty((3, len(time)), np.int32)
    for user in range(len(offsets) - 1):
        own = latest_first[offsets[user] : offsets[user + 1]]
        first = moments = 0
        while first < len(own):
            last = first + 1
            while last < len(own) and time[own[last]] == time[own[first]]:
                last += 1
            for event in own[first:last]:
                age[0, event], age[1, event], age[2, event] = first, last - first, moments
            first, moments = last, moments + 1
    return age


@kernel
def _places(movie: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    places, filled = np.empty(offsets[-1], np.uint32), offsets.copy()
    for place in range(len(movie)):
        if movie[place] >= 0:
            places[filled[movie[place]]] = place
            filled[movie[place]] += 1
    return places


@kernel
def _around(
    movie: np.ndarray,
    offsets: np.ndarray,
    places: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    reach = len(weights) // 2
    for row in range(len(sources)):
        total = sums[row]
        for place in places[offsets[sources[row]] : offsets[sources[row] + 1]]:
            total[sources[row]] += weights[reach]
            for direction in (-1, 1):
                for lag in range(1, reach + 1):
                    other, weight = movie[place + direction * lag], weights[reach + direction * lag]
                    if other < 0 or weight == 0:
                        break
                    total[np.uint32(other)] += weight
