"""Signals from the order of events."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from neorec import parallel
from neorec.data.sequences import Sequences
from neorec.linalg.products import Rows
from neorec.methods.blend.past import Past, Reading
from neorec.methods.blend.signals.signal import Pairs, Product, Signal, Terms
from neorec.methods.blend.signals.training import Training
from neorec.methods.linear.order import KEPT, Order
from neorec.methods.linear.pruning import pruned
from neorec.parallel import kernel

NEXT = "comes next"
FOLLOWING = np.append(np.zeros(7), 0.6 ** np.arange(6))  # the weight of each lag, from -6 to 6

# Of `Paths`:
ANCHORS = Reading(None, 0.5)  # the latest events, whose occurrences in other histories are visited
LEAST_ANCHOR = 0.1
CONTEXT = Reading(None, 0.92)  # what those occurrences' surroundings are compared with
BEFORE, AFTER, FADE = 10, 3, 0.92  # the surroundings, and their weight per step
MOST_VISITS = 1000  # for each anchor
VOTES, HORIZON = 4, 11  # each visit votes for so many movies, within so many steps


class Sequel(Product):
    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return "people turn to this after"


class Forecast(Sequel):
    """The order regression, once for the very next movie and once for the next several."""

    norm = 0

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        if training.is_timed:
            sequences, methods = training.sequences, (Order(0.6, 0, 30), Order(0.9, 0.8, 300))
            near, far = parallel.each(lambda method: method.among_core(sequences), methods)
            yield cls.of(NEXT, near, training.recent(0, 0.6, 0.9, prior=0.3))
            yield cls.of(NEXT, far, training.recent(0.9, prior=0.3))


class Transitions(Sequel):
    """How often a movie closely follows the latest ones. It reaches rare movies."""

    norm = 0

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        if training.is_timed:
            yield cls._along(FOLLOWING, training, (0, 0.6, 0.9))

    @classmethod
    def _along(cls, lags: np.ndarray, training: Training, fades: tuple[float, ...]) -> Self:
        sequences = training.sequences
        counts = np.diff(sequences.offsets)
        scale = ((counts + 3) ** -0.5).astype(np.float32)

        def rows(movies: np.ndarray) -> np.ndarray:
            return sequences.around(movies, lags) * scale * scale[movies, None]

        return cls.of(NEXT, pruned(rows, counts > 0, KEPT), training.recent(*fades, prior=0.2))


class Precursors(Transitions):
    """How often a movie closely precedes the latest ones."""

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        if training.is_timed:
            yield cls._along(FOLLOWING[::-1], training, (0.6,))

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return "people turn to this just before"


@dataclass(frozen=True, eq=False)
class Paths(Signal):
    """Where others went from here: nearest neighbours among the stretches of all histories.

    A stretch is near if it holds one of the user's latest movies amid others of them. It votes for
    the next few movies in it that the user does not have yet.
    """

    sequences: Sequences

    cites = True

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        if training.is_timed:
            yield cls(NEXT, (0.3,), training.sequences)

    def fill(self, past: Past, out: np.ndarray) -> None:
        for user, anchors, votes in past.once(self._votes):
            out[0, user] = (past.weights(ANCHORS)[anchors, None] * votes).sum(axis=0)

    def at(self, pairs: Pairs) -> Terms:
        past, cells = pairs.past, np.zeros(len(pairs.pair), np.float32)
        for user, anchors, votes in past.once(self._votes):
            own = np.flatnonzero(pairs.users == user)
            terms = pairs.offsets[own] + (anchors - past.events.offsets[user])[:, None]
            cells[terms] = votes[:, pairs.movies[own]]
        at = np.flatnonzero(cells)
        return Terms(at, past.weights(ANCHORS)[None], cells[at])

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return "people turn to this after"

    def _votes(self, past: Past) -> list[tuple[int, np.ndarray, np.ndarray]]:
        """For each user, the events that are anchors, and their anchors x movies votes."""
        events, weights, context = past.events, past.weights(ANCHORS), past.weights(CONTEXT)
        index = self.sequences.offsets, self.sequences.places, self.sequences.movie
        found = []
        for user in range(len(past)):
            own = events.entries(user)
            anchors = np.flatnonzero(weights[own] >= LEAST_ANCHOR)
            votes = np.zeros((len(anchors), past.histories.n_movies), np.float32)
            _vote(index, events.movie[own], context[own], anchors, weights[own], votes)
            found.append((user, anchors + own.start, votes))
        return found


@kernel
def _vote(
    index: Rows,
    history: np.ndarray,
    context: np.ndarray,
    anchors: np.ndarray,
    weights: np.ndarray,
    votes: np.ndarray,
) -> None:
    offsets, places, movie = index
    recency, had = np.zeros(votes.shape[1], np.float32), np.zeros(votes.shape[1], np.bool_)
    for event in range(len(history)):
        recency[history[event]] = max(recency[history[event]], context[event])
        had[history[event]] = True
    total = 3.0  # so that a few poor matches stay faint
    for row, event in enumerate(anchors):
        first, last = offsets[history[event]], offsets[history[event] + 1]
        for visit in range(first, last, 1 + (last - first) // MOST_VISITS):
            place = np.int64(places[visit])
            match = recency[movie[place]] + _match(movie, place, -1, BEFORE, recency)
            vote, cast = (match + _match(movie, place, 1, AFTER, recency)) ** 4, 0
            for other in movie[place + 1 : place + 1 + HORIZON]:
                if other < 0 or cast == VOTES:
                    break
                if not had[other]:
                    total += weights[event] * vote * (cast == 0)
                    votes[row, other] += vote
                    vote, cast = vote / 2, cast + 1
    for row in range(len(votes)):
        for column in range(votes.shape[1]):
            votes[row, column] *= np.float32(1 / total)


@kernel
def _match(movie: np.ndarray, place: int, direction: int, steps: int, recency: np.ndarray) -> float:
    match, weight = 0.0, 1.0
    for step in range(1, steps + 1):
        other, weight = movie[place + direction * step], weight * FADE
        if other < 0:
            break
        match += weight * recency[np.uint32(other)]
    return match
