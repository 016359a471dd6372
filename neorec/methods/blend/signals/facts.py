"""Signals that are plain facts about a movie, a moment or a user."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from neorec.data import sequences
from neorec.data.events import GOAL
from neorec.methods.blend.past import Past, Reading
from neorec.methods.blend.signals.signal import Pairs, Signal
from neorec.methods.blend.signals.training import Training

POPULAR, TREND = "popularity", "recent demand"
BASELINE = "baseline"  # the part of a score that is the same for all of a user's movies
HALF_LIVES = np.array([0.004, 0.025, 0.14])  # of trends, as shares of all events
MOST_PERIODS, MOST_CELLS = 256, 4_000_000  # in the table of each trend
VISIT = 3600  # seconds


@dataclass(frozen=True, eq=False)
class Fact(Signal):
    """A number for each movie, and how far it lies from the user's usual, in each reading."""

    values: np.ndarray
    readings: tuple[Reading, ...]
    phrases: tuple[str, str]  # for a low value and a high one

    telling = 0.02

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        data, edges, audience = training.data, training.edges, training.audience
        usual = (Reading(None), *training.recent(0.6))
        yield cls.of(POPULAR, np.log1p(data.popularity), ("a rare find", "popular"), usual, 0.3)
        length = np.log(np.maximum(np.diff(edges.indptr), 1))
        heavy = _shrunk(edges.T @ length, edges.sum(axis=0), 1)
        yield cls.of(POPULAR, heavy, ("a favourite of newcomers", "a favourite of regulars"))
        if data.ratings.scale.has_stars:
            stars, movie = data.ratings.stars, data.ratings.movie
            total, count = (
                np.bincount(movie, x, len(audience)) for x in (np.nan_to_num(stars), stars >= 0)
            )
            phrases = "modestly rated", "well rated"
            yield cls.of("others' ratings", _shrunk(total, count, 5), phrases, usual, 0.1)
        if not np.isnan(years := data.years).all():
            age = np.nanmax(years) - np.nan_to_num(years, nan=np.nanmedian(years))
            yield cls.of("its year", -np.log(age + 2), ("an older one", "a recent one"), usual)
        for kind in training.kinds[1:]:
            users = training.matrix_of(training.events.of_kind(kind))
            reached, converted = users.sum(axis=0), users.multiply(data.edges > 0).sum(axis=0)
            yield cls.of(POPULAR, np.log1p(reached), ("a rare find", "draws attention"))
            phrases = "often only considered", "often chosen once considered"
            yield cls.of(POPULAR, _shrunk(converted, reached, 5), phrases)
        if data.repeats:
            count = np.bincount(training.events.of_kind(GOAL).movie, minlength=len(audience))
            again = np.log(_shrunk(count, data.popularity, 5) + 1e-3)
            yield cls.of(POPULAR, again, ("usually had once", "people come back for it"))

    @classmethod
    def of(
        cls,
        part: str,
        values: np.ndarray,
        phrases: tuple[str, str],
        readings: tuple[Reading, ...] = (),
        prior: float = 0,
    ) -> Self:
        standard = ((values - values.mean()) / max(values.std(), 1e-6)).astype(np.float32)
        return cls(part, (prior, *[0.0] * len(readings)), standard, readings, phrases)

    def fill(self, past: Past, out: np.ndarray) -> None:
        np.subtract(self.values, past.once(self._usual)[:, :, None], out=out)

    def at(self, pairs: Pairs) -> np.ndarray:
        return self.values[pairs.movies] - pairs.past.once(self._usual)[:, pairs.users]

    def reference(self, past: Past) -> np.ndarray:
        return -past.once(self._usual)

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return self.phrases[int(self.values[movie] > 0)]

    def _usual(self, past: Past) -> np.ndarray:
        usual = np.zeros((len(self.prior), len(past)), np.float32)
        if self.readings:
            usual[1:] = past.means(self.readings, self.values)
        return usual


@dataclass(frozen=True, eq=False)
class Trend(Signal):
    """Popularity faded at three rates, and the movie's age, from events before the time of asking.

    Time is cut into periods of equally many events, so that no rate depends on its unit.
    """

    ends: np.ndarray  # of the periods
    shares: np.ndarray  # rates x periods gone by x movies, with a mean of 1
    debut: np.ndarray  # the period of each movie's first event

    telling = 0.1

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        if not training.is_timed:
            return
        movie, time, size = (
            training.events.movie,
            sequences.times(training.events),
            training.n_movies,
        )
        count = int(np.clip(MOST_CELLS // size, 16, MOST_PERIODS))
        ends = np.sort(time)[(np.arange(1, count + 1) * len(time) - 1) // count]
        period = ends.searchsorted(time)
        events = np.bincount(period * size + movie, minlength=count * size).reshape(count, size)
        shares = np.zeros((len(HALF_LIVES), count + 1, size), np.float32)
        kept = 0.5 ** (1 / (HALF_LIVES[:, None] * count))
        for gone in range(count):
            shares[:, gone + 1] = kept * shares[:, gone] + events[gone]
        shares /= np.maximum(shares.mean(axis=2, keepdims=True), 1e-30)
        shares[shares < 1e-6] = 0
        debut = np.where(events.any(axis=0), (events > 0).argmax(axis=0), count)
        yield cls(TREND, (0.1, 0.2, 0.1, 0.0), ends, shares, debut.astype(np.float32))

    def fill(self, past: Past, out: np.ndarray) -> None:
        for user, gone in enumerate(self.ends.searchsorted(past.now, "right").tolist()):
            out[:-1, user] = self.shares[:, gone]
            out[-1, user] = (gone - self.debut) / len(self.ends)

    def at(self, pairs: Pairs) -> np.ndarray:
        gone = self.ends.searchsorted(pairs.past.now, "right")[pairs.users]
        age = (gone - self.debut[pairs.movies]) / len(self.ends)
        return np.vstack([self.shares[:, gone, pairs.movies], age])

    def reference(self, past: Past) -> np.ndarray:
        ordinary = np.ones((len(self.prior), len(past)))
        ordinary[-1] = (self.ends.searchsorted(past.now, "right") - self._usual_debut) / len(
            self.ends
        )
        return ordinary

    @cached_property
    def _usual_debut(self) -> float:
        return float(np.median(self.debut))

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        *recent, lasting = self.shares[:, self.ends.searchsorted(past.now[user], "right"), movie]
        if max(recent) > 1.2 * lasting:
            return "rising lately"
        return "in steady demand" if recent[-1] > 1 else "its time on offer"


@dataclass(frozen=True, eq=False)
class Habits(Signal):
    """Facts about the user, by which the head decides how far to trust the other signals."""

    readings: tuple[Reading, ...]  # whose weights are added up
    quantiles: np.ndarray | None  # of the times of all events
    repeats: bool

    telling = 0

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        readings, quantiles = tuple(training.whole()), None
        if training.is_timed:
            times = pd.Series(training.events.timestamp)
            quantiles = times.quantile(np.linspace(0, 1, MOST_PERIODS)).to_numpy(copy=True)
        width = len(readings) + 1 + training.data.repeats + 3 * training.is_timed
        yield cls(BASELINE, (0.0,) * width, readings, quantiles, training.data.repeats)

    def fill(self, past: Past, out: np.ndarray) -> None:
        out[:] = past.once(self._facts)[:, :, None]

    def at(self, pairs: Pairs) -> np.ndarray:
        return pairs.past.once(self._facts)[:, pairs.users]

    def reference(self, past: Past) -> np.ndarray:
        return past.once(self._facts)

    def _facts(self, past: Past) -> np.ndarray:
        lengths = [np.log1p(past.sums(np.abs(past.weights(x)))) for x in self.readings]
        if self.repeats:  # how many events there are for each movie
            lengths.append(np.log((past.events.counts + 1) / (past.histories.ratings.counts + 1)))
        if self.quantiles is None:
            return np.array([*lengths, past.usual], np.float32)
        idle = 1 - self.quantiles.searchsorted(past.last_time, "right") / len(self.quantiles)
        visit = past.sums(sequences.times(past.events) > past.last_time[past.user] - VISIT)
        moments = past.sums(1 / past.ages[1])
        return np.array([*lengths, past.usual, idle, *np.log1p([visit, moments])], np.float32)


def _shrunk(total: np.ndarray, count: np.ndarray, weight: float) -> np.ndarray:
    """Each mean, drawn towards the mean of all as if by `weight` more observations."""
    return (total + weight * total.sum() / max(count.sum(), 1)) / (count + weight)
