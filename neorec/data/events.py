"""The log of what users did: who, with which movie, of what kind, with what value, and when."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from neorec.data.scale import COUNTS, Scale
from neorec.storable import Storable

LIKED = 0.7  # of the scale: 3.5 stars of 5, 7 of 10
DISLIKED = 0.5  # below this share of the scale: 2 stars of 5, 4 of 10
GOAL = 0  # the kind of event that is to be predicted


@dataclass(frozen=True, eq=False)
class Events(Storable, stored_as="events"):
    """Events in compressed rows, sorted by user, movie, kind, time and value. They may repeat.

    User u owns entries `offsets[u]:offsets[u + 1]`. `rating` (the event's value) and `timestamp`
    (seconds since 1970) are float64, NaN where one event lacks them and None where all do. `kind`
    is a position in `kinds`, or None where all events are the goal's. `scale` says what the
    values mean.
    """

    offsets: np.ndarray
    movie: np.ndarray
    rating: np.ndarray | None
    timestamp: np.ndarray | None
    scale: Scale
    kind: np.ndarray | None = None
    kinds: tuple[str, ...] = ()  # their names, the goal first; empty for one nameless kind

    @classmethod
    def of(
        cls,
        user: np.ndarray,
        movie: np.ndarray,
        n_users: int,
        rating: np.ndarray | None = None,
        timestamp: np.ndarray | None = None,
        kind: np.ndarray | None = None,
        kinds: tuple[str, ...] = (),
        scale: Scale | None = None,
    ) -> "Events":
        """Gather rows of positions, in any order. With no `scale`, the likeliest is taken."""
        kind = None if kind is None or not kind.any() else kind.astype(np.int8)
        rating, timestamp = _present(rating), _present(timestamp)
        pair = pairs(user, movie)
        order = np.argsort(pair)
        if not np.diff(pair[order]).all():
            columns = (x for x in (rating, timestamp, kind) if x is not None)
            order = np.lexsort([*(np.nan_to_num(x, nan=-np.inf) for x in columns), pair])
        offsets = offsets_of(np.bincount(user, minlength=n_users))
        movie, scale = movie.astype(np.int32, copy=False), scale or Scale.likeliest(rating)
        return cls(offsets, movie, rating, timestamp, scale, kind, kinds).take(order, offsets)

    def __len__(self) -> int:
        return len(self.movie)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many events each user has."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def user(self) -> np.ndarray:
        """The user of each event."""
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)

    @property
    def stars(self) -> np.ndarray:
        """Each value as a share of the scale; NaN where there are no stars."""
        return np.full(len(self), np.nan) if self.rating is None else self.scale.shares(self.rating)

    @property
    def interested(self) -> np.ndarray:
        """Which events show interest: all but those with a count of 0 or less, such as returns."""
        if self.rating is None or self.scale != COUNTS:
            return np.ones(len(self), bool)
        return ~(self.rating <= 0)

    @property
    def is_goal(self) -> np.ndarray:
        """Which events are of the kind that is to be predicted."""
        return np.ones(len(self), bool) if self.kind is None else self.kind == GOAL

    @property
    def liked(self) -> np.ndarray:
        """Which events show that the user liked the movie. Interest without stars does."""
        return ~(self.stars < LIKED) & self.interested

    @property
    def disliked(self) -> np.ndarray:
        return self.stars < DISLIKED

    def entries(self, user: int) -> slice:
        """Where one user's events lie."""
        return slice(*self.offsets[user : user + 2])

    def entries_of(self, users: np.ndarray) -> tuple[np.ndarray | slice, np.ndarray]:
        """Where the events of several users lie, and their offsets once they are taken out."""
        counts = self.counts[users]
        offsets = offsets_of(counts)
        if len(users) and (np.diff(users) == 1).all():  # a slice copies nothing
            return slice(self.offsets[users[0]], self.offsets[users[-1] + 1]), offsets
        shift = np.repeat(self.offsets[users] - offsets[:-1], counts)
        return np.arange(offsets[-1]) + shift, offsets

    def take(self, entries: np.ndarray | slice, offsets: np.ndarray) -> "Events":
        """These entries, with the `offsets` that divide them among users."""
        movie = self.movie[entries]
        rating, timestamp, kind = (
            None if x is None else x[entries] for x in (self.rating, self.timestamp, self.kind)
        )
        return Events(offsets, movie, rating, timestamp, self.scale, kind, self.kinds)

    def where(self, keep: np.ndarray) -> "Events":
        """The events that a mask keeps, for the same users."""
        return self.take(keep, offsets_of(keep)[self.offsets])

    def of_kind(self, kind: int) -> "Events":
        """The events of one kind alone."""
        if self.kind is None:
            return self if kind == GOAL else self.where(np.zeros(len(self), bool))
        return replace(self.where(self.kind == kind), kind=None, kinds=self.kinds[kind : kind + 1])

    def latest(self, per_moment: bool = False) -> "Events":
        """One goal event per user and movie, or `per_moment` one for each time. Other kinds stay.

        It is the latest, and of equally late ones the highest. Counts add up, so that a return
        cancels its purchase.
        """
        repeated = self.movie[1:] == self.movie[:-1]
        if self.kind is not None:
            repeated &= self.kind[1:] == GOAL
        if per_moment and self.timestamp is not None:
            repeated &= np.diff(_comparable(self.timestamp)) == 0
        last = np.append(~repeated, True)[: len(self)]
        last[self.offsets[1:][self.counts > 0] - 1] = True
        if last.all():
            return self
        if self.rating is None or self.scale != COUNTS:
            return self.where(last)
        starts = np.append(0, np.flatnonzero(last)[:-1] + 1)
        totals = np.add.reduceat(np.nan_to_num(self.rating, nan=1), starts)
        totals[np.logical_and.reduceat(np.isnan(self.rating), starts)] = np.nan
        return replace(self.where(last), rating=totals)

    def paired_in(self, others: "Events", same_time: bool = False) -> np.ndarray:
        """A mask of the events whose user and movie have an event in `others` too.

        With `same_time` it must be at the same time, if both sides have times.
        """
        own, wanted = (pairs(x.user, x.movie) for x in (self, others))
        place = np.searchsorted(wanted, own)
        paired = np.append(wanted, -1)[place] == own
        if same_time and self.timestamp is not None and others.timestamp is not None:
            # A pair and a time as one complex number, which NumPy can look up.
            moments = np.searchsorted(wanted, wanted) + 1j * _comparable(others.timestamp)
            paired &= np.isin(place + 1j * _comparable(self.timestamp), moments)
        return paired

    def with_kinds(self, kinds: tuple[str, ...]) -> "Events":
        """These events under another list of kinds, matched by name. The unlisted drop out.

        A file's name for a kind, such as 4, matches the graph's type for it, EVENT_4. Nameless
        events are the goal's, and so is this goal where `kinds` is empty.
        """
        if not self.kinds or self.kinds == kinds:
            return replace(self, kinds=kinds)
        if not kinds:
            return replace(self.of_kind(GOAL), kinds=())
        by_type = {type_name(name): i for i, name in enumerate(kinds)}
        position = np.array(
            [kinds.index(x) if x in kinds else by_type.get(type_name(x), -1) for x in self.kinds]
        )
        kind = position[np.zeros(len(self), int) if self.kind is None else self.kind]
        kept, size = self.where(kind >= 0), len(self.counts)
        columns = kept.rating, kept.timestamp, kind[kind >= 0]
        return Events.of(kept.user, kept.movie, size, *columns, kinds, self.scale)

    def matrix(self, values: np.ndarray, n_movies: int) -> sparse.csr_array:
        """One value per event as a users x movies matrix, with the zeros left out.

        Repeated events stay apart as entries of one cell, and products add them up.
        """
        movie, offsets = self.movie, self.offsets
        if not values.all():
            keep = values != 0
            values, movie, offsets = values[keep], movie[keep], offsets_of(keep)[offsets]
        shape = len(self.counts), n_movies
        return sparse.csr_array((values, movie, offsets.astype(np.int32)), shape=shape)


def type_name(name: str) -> str:
    """The relationship type for a kind of event or link: `add to cart` is ADD_TO_CART."""
    name = re.sub(r"[\W_]+", "_", name).strip("_").upper()
    return name if name[:1].isalpha() else f"EVENT_{name}"


def pairs(user: np.ndarray, movie: np.ndarray) -> np.ndarray:
    """One number for each user and movie, which sorts as they do."""
    return user.astype(np.int64) << 32 | movie


def offsets_of(counts: np.ndarray) -> np.ndarray:
    """Where each run starts, and the last one ends, when runs of these lengths lie end to end."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, dtype=np.int64, out=offsets[1:])
    return offsets


def _present(values: np.ndarray | None) -> np.ndarray | None:
    if values is None:
        return None
    values = np.asarray(values, np.float64)
    return None if np.isnan(values).all() else values


def _comparable(timestamp: np.ndarray) -> np.ndarray:
    """Times, of which the missing ones equal each other."""
    return np.nan_to_num(timestamp, nan=-1e18)
