"""Which of a user's movies stand behind a score.

Amounts travel flat: for each (user, movie) pair in turn, one amount per rating of that user.
"""

from collections.abc import Callable

import numpy as np

from neorec import parallel
from neorec.data.events import Events, offsets_of
from neorec.parallel import kernel
from neorec.ranking.top_k import Lists, select

MOVIES_PER_CHUNK = 64
AMOUNTS_PER_CHUNK = 1 << 22

Amounts = Callable[[np.ndarray, np.ndarray], np.ndarray]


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


def strongest(
    ratings: Events,
    citable: np.ndarray,
    amounts: Amounts,
    users: np.ndarray,
    movies: np.ndarray,
    count: int,
) -> Lists:
    """For each pair, the user's `count` citable movies with the largest amounts."""
    users = users.astype(np.int64)
    found = np.zeros(len(users), np.int64)
    because, value = np.empty((len(users), count), np.int32), np.empty((len(users), count))

    def explain(pairs: np.ndarray) -> None:
        flat = amounts(users[pairs], movies[pairs])
        _strongest(
            ratings.offsets, ratings.movie, citable, flat, users, pairs, found, because, value
        )

    parallel.run(explain, _by_movie(ratings, users, movies) if count else [])
    return Lists.from_rows(found, because, value)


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
