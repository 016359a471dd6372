"""Which of a user's movies stand behind a score.

Amounts travel flat: for each (user, movie) pair in turn, one amount per rating of that user.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from neorec import parallel
from neorec.data.events import Events, offsets_of
from neorec.data.histories import Histories
from neorec.parallel import kernel
from neorec.ranking.top_k import Lists, select

REASONS = 3
MOVIES_PER_CHUNK = 64
AMOUNTS_PER_CHUNK = 1 << 22

Amounts = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Entry(NamedTuple):
    """One row of an explanation. `part` is None in a model that has no parts."""

    part: str | None
    kind: str
    movie: int | None
    amount: float


@dataclass(frozen=True, eq=False)
class Explanations:
    """How the scores of some histories split over their ratings.

    `amounts(users, movies)` gives the amounts of those pairs, and `citable` masks the ratings that
    may be given as a reason. Unless `exact`, the amounts are evidence and no part of the score.
    """

    ratings: Events
    citable: np.ndarray
    amounts: Amounts
    exact: bool
    via_friends: Amounts | None = field(default=None, kw_only=True)  # one amount per pair

    @classmethod
    def of_product(
        cls,
        histories: Histories,
        affinity: Callable[[np.ndarray], np.ndarray],
        emphasis: np.ndarray | None = None,
    ) -> "Explanations":
        """Rating j's amount for movie m is emphasis[j] * affinity(m)[j's movie].

        With no `emphasis`, the affinities alone are the evidence.
        """
        citable = histories.weights > 0
        weight = citable.astype(np.float64) if emphasis is None else emphasis
        amounts = partial(gather, histories.ratings, weight, affinity)
        return cls(histories.ratings, citable, amounts, exact=emphasis is not None)

    def strongest(self, users: np.ndarray, movies: np.ndarray, count: int = REASONS) -> Lists:
        """For each pair, the user's `count` citable movies with the largest amounts."""
        users, rated = users.astype(np.int64), (self.ratings.offsets, self.ratings.movie)
        found = np.zeros(len(users), np.int64)
        because, value = np.empty((len(users), count), np.int32), np.empty((len(users), count))

        def explain(pairs: np.ndarray) -> None:
            flat = self.amounts(users[pairs], movies[pairs])
            _strongest(*rated, self.citable, flat, users, pairs, found, because, value)

        parallel.run(explain, _by_movie(self.ratings, users, movies))
        return Lists.from_rows(found, because, value)

    def shares(self, users: np.ndarray, movies: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The score of each pair, split into a column for each of the model's `parts`."""
        return np.empty((len(scores), 0))

    def account(self, user: np.ndarray, movie: np.ndarray, score: float) -> list[Entry]:
        """The entries behind one pair's score: the largest first, then what no movie explains."""
        own = self.ratings.entries(user[0])
        cited = self.citable[own]
        amounts, movies = self.amounts(user, movie)[cited], self.ratings.movie[own][cited]
        if not self.exact:
            return ranked(None, "evidence", movies, amounts)
        entries = ranked(None, "contribution", movies, amounts)
        if self.via_friends and (share := float(self.via_friends(user, movie)[0])):
            entries.append(Entry("friends", "share", None, share))
        return [*entries, Entry(None, "constant", None, score - sum(x.amount for x in entries))]


def ranked(part: str | None, kind: str, movies: np.ndarray, amounts: np.ndarray) -> list[Entry]:
    """An entry per movie, the largest amount first."""
    order = np.argsort(-amounts, kind="stable")
    return [Entry(part, kind, movies[i], float(amounts[i])) for i in order]


def gather(
    ratings: Events,
    history: np.ndarray,
    affinity: Callable[[np.ndarray], np.ndarray],
    users: np.ndarray,
    movies: np.ndarray,
) -> np.ndarray:
    """The amounts history[u, j] * affinity(m)[j] of each pair (u, m)."""
    distinct, row = np.unique(movies, return_inverse=True)
    rows = np.ascontiguousarray(affinity(distinct))
    amounts = np.empty(ratings.counts[users].sum())
    _gather(ratings.offsets, ratings.movie, history, rows, row, users.astype(np.int64), amounts)
    return amounts


def totals(ratings: Events, amounts: Amounts, users: np.ndarray, movies: np.ndarray) -> np.ndarray:
    """The sum of each pair's amounts."""
    total = np.zeros(len(users))

    def add(pairs: np.ndarray) -> None:
        pairs = pairs[ratings.counts[users[pairs]] > 0]
        starts = offsets_of(ratings.counts[users[pairs]])[:-1]
        total[pairs] = np.add.reduceat(amounts(users[pairs], movies[pairs]), starts)

    parallel.run(add, _by_movie(ratings, users, movies))
    return total


def _by_movie(ratings: Events, users: np.ndarray, movies: np.ndarray) -> list[np.ndarray]:
    """The pairs in chunks of few movies, because a movie's affinities are the costly part."""
    if not len(users):
        return []
    order = np.argsort(movies, kind="stable")
    by_movies = np.cumsum(np.diff(movies[order], prepend=movies[order[0]]) != 0)
    by_amounts = np.cumsum(ratings.counts[users[order]])
    chunk = by_movies // MOVIES_PER_CHUNK + by_amounts // AMOUNTS_PER_CHUNK
    return np.split(order, np.flatnonzero(np.diff(chunk)) + 1)


@kernel
def _gather(
    offsets: np.ndarray,
    movie: np.ndarray,
    history: np.ndarray,
    rows: np.ndarray,
    row: np.ndarray,
    users: np.ndarray,
    amounts: np.ndarray,
) -> None:
    start = 0
    for pair, user in enumerate(users):
        own = slice(offsets[user], offsets[user + 1])
        rated, weight, affinity, out = movie[own], history[own], rows[row[pair]], amounts[start:]
        for i in range(len(rated)):
            out[i] = weight[i] * affinity[np.uint32(rated[i])]
        start += len(rated)


@kernel
def _strongest(
    offsets: np.ndarray,
    movie: np.ndarray,
    citable: np.ndarray,
    amounts: np.ndarray,
    users: np.ndarray,
    pairs: np.ndarray,
    found: np.ndarray,
    because: np.ndarray,
    value: np.ndarray,
) -> None:
    start = 0
    for pair in pairs:
        first, last = offsets[users[pair]], offsets[users[pair] + 1]
        own, allowed = amounts[start : start + last - first], citable[first:last]
        start += last - first
        for i in range(len(own)):
            own[i] = own[i] if allowed[i] else -np.inf
        count = select(own, because[pair], value[pair])
        while count > 1 and value[pair, count - 1] <= 0:  # what speaks against is no reason
            count -= 1
        for i in range(count):
            because[pair, i] = movie[first + because[pair, i]]
        found[pair] = count
