"""Writing ratings. Each carries `neorec: true`, and one that does not is never changed.

A transaction reads what its users have rated, compares here, and creates only what is missing.
That is safe to run twice, like MERGE, without MERGE's search for every relationship.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from neorec import progress
from neorec.engine.ratings import Ratings, offsets_of
from neorec.store.session import Key, Session, Transaction
from neorec.store.tally import Tally
from neorec.store.values import numbers, seconds

BATCH = 50_000
WRITERS = 2


@dataclass(frozen=True, eq=False)
class Batch:
    """Some ratings, sorted by user. `user` and `movie` are positions in `users` and `movies`."""

    users: np.ndarray
    movies: pd.Index
    user: np.ndarray
    movie: np.ndarray
    rating: np.ndarray
    timestamp: np.ndarray

    @classmethod
    def of(cls, ratings: Ratings, users: list[Key], movies: list[Key]) -> "Batch":
        keys = np.array(users, object), pd.Index(movies, dtype=object)
        blank = np.broadcast_to(np.nan, len(ratings))
        values = (blank if x is None else x for x in (ratings.rating, ratings.timestamp))
        return cls(*keys, ratings.user, ratings.movie, *values)

    def where(self, keep: np.ndarray | slice) -> "Batch":
        columns = self.user, self.movie, self.rating, self.timestamp
        return Batch(self.users, self.movies, *(column[keep] for column in columns))

    def columns(self) -> dict[str, Any]:
        """As a statement's parameters, naming each user and each movie once."""
        users, counts = np.unique(self.user, return_counts=True)
        movies, movie = np.unique(self.movie, return_inverse=True)
        return {
            "users": self.users[users].tolist(),
            "offsets": offsets_of(counts).tolist(),
            "movies": self.movies[movies].tolist(),
            "movie": movie.tolist(),
            "ratings": _listed(self.rating, self.rating),
            "timestamps": _listed(self.timestamp, _whole(self.timestamp)),
        }

    def stored(self, tx: Transaction) -> pd.DataFrame:
        """Those that are in the graph: their `entry` here, `rating`, `timestamp` and `ours`."""
        users = np.unique(self.user)
        rows = tx.run("load-ratings-find", users=self.users[users].tolist())
        movies, ratings, timestamps, ours = (
            [value for row in rows for value in row[name]]
            for name in ("movies", "ratings", "timestamps", "ours")
        )
        user = np.repeat(users[[row["i"] for row in rows]], [len(row["movies"]) for row in rows])
        movie = self.movies.get_indexer(pd.Index(movies, dtype=object))
        entry = _pairs(self.user, self.movie).get_indexer(_pairs(user, movie))
        found = {
            "entry": entry,
            "rating": numbers(ratings, tx.mapping.rating),
            "timestamp": seconds(timestamps, tx.mapping.timestamp),
            "ours": np.array(ours, bool),
        }
        # Of parallel relationships, ours is the one to compare with.
        return (
            pd.DataFrame(found)[entry >= 0]
            .sort_values("ours")
            .drop_duplicates("entry", keep="last")
        )


def write(session: Session, ratings: Ratings, users: list[Key], movies: list[Key]) -> Tally:
    """Create the ratings that are missing, and update ours unless the graph's is the later."""
    whole = Batch.of(ratings, users, movies)
    batches = (whole.where(slice(start, start + BATCH)) for start in range(0, len(ratings), BATCH))
    with progress.task("Writing ratings", len(ratings)) as advance:

        def write_batch(batch: Batch) -> Tally:
            tally = session.transact(partial(_write, batch))
            advance(len(batch.user))
            return tally

        with ThreadPoolExecutor(WRITERS) as writers:
            return sum(writers.map(write_batch, batches), Tally())


def _write(batch: Batch, tx: Transaction) -> Tally:
    old = batch.stored(tx).sort_values("entry")
    entry = old["entry"].to_numpy()
    again = batch.where(entry)
    differs = _differs(again.rating, old["rating"]) | _differs(again.timestamp, old["timestamp"])
    wins = differs & old["ours"].to_numpy() & ~(again.timestamp < old["timestamp"].to_numpy())
    if wins.any():
        tx.run("load-ratings-update", **again.where(wins).columns())
    new = np.ones(len(batch.user), bool)
    new[entry] = False
    if new.any():
        tx.run("load-ratings-create", **batch.where(new).columns())
    return Tally.of(len(new), int(new.sum()), int(wins.sum()), int((differs & ~wins).sum()))


def _differs(new: np.ndarray, old: pd.Series) -> np.ndarray:
    """A value that the input lacks differs from nothing."""
    return ~np.isnan(new) & (new != old.to_numpy())


def _pairs(user: np.ndarray, movie: np.ndarray) -> pd.Index:
    return pd.Index(user.astype(np.int64) << 32 | movie)


def _whole(values: np.ndarray) -> np.ndarray:
    """Each value as an integer, where it is one."""
    integers = np.nan_to_num(values).astype(np.int64)
    whole = integers == values
    return integers if whole.all() else np.where(whole, integers.astype(object), values)


def _listed(values: np.ndarray, stored: np.ndarray) -> list[Any]:
    """With null for NaN. Cypher reads null past the end of a list, so no values need no list."""
    missing = np.isnan(values)
    if missing.all():
        return []
    return (np.where(missing, None, stored) if missing.any() else stored).tolist()
