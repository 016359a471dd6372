"""Writing ratings. Each is marked with its value as loaded, in thousandths, or else with `false`.

One that has no mark, or whose value no longer fits its mark, is somebody else's and never changed.

A transaction reads what its users have rated, compares here, and creates only what is missing.
That is safe to run twice, like MERGE, without MERGE's search for every relationship.

Most of the server's work is the commit, which locks both ends of each new relationship. So each
writer has its own share of the movies and starts at other users, and none waits for another.
"""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.data.events import Events, offsets_of, pairs
from neorec.database import meaning, values
from neorec.database.ingest.tally import Tally
from neorec.database.mapping import Mapping
from neorec.database.session import Key, Session, Transaction

BATCH = 20_000
WRITERS = 2


@dataclass(frozen=True, eq=False)
class Batch:
    """Some ratings, sorted by user. `user` and `movie` are positions in `users` and `movies`."""

    users: np.ndarray
    movies: np.ndarray
    user: np.ndarray
    movie: np.ndarray
    rating: np.ndarray
    timestamp: np.ndarray

    @classmethod
    def of(cls, ratings: Events, users: list[Key], movies: list[Key]) -> "Batch":
        keys = np.array(users, object), np.array(movies, object)
        blank = np.broadcast_to(np.nan, len(ratings))
        rating, timestamp = (blank if x is None else x for x in (ratings.rating, ratings.timestamp))
        return cls(*keys, ratings.user, ratings.movie, rating, timestamp)

    def __len__(self) -> int:
        return len(self.user)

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
            "ratings": values.listed(self.rating),
            "timestamps": values.listed(self.timestamp, whole=True),
        }

    def found(self, tx: Transaction, users: np.ndarray) -> pd.DataFrame:
        """The graph's events of `users` and these movies: `pair`, `rating`, `timestamp`, `ours`."""
        movies = np.unique(self.movie)
        keys = {"users": self.users[users].tolist(), "movies": self.movies[movies].tolist()}
        rows = tx.run("load/ratings-find", **keys) if len(users) else []
        user = np.repeat(users[[row["i"] for row in rows]], [len(row["movies"]) for row in rows])
        found = pd.Index(values.joined(rows, "movies"), dtype=object)
        movie = movies[pd.Index(keys["movies"], dtype=object).get_indexer(found)]
        columns = {
            "pair": pairs(user, movie),
            "rating": values.numbers(values.joined(rows, "ratings"), tx.mapping.rating),
            "timestamp": values.seconds(values.joined(rows, "timestamps"), tx.mapping.timestamp),
            "ours": np.array(values.joined(rows, "ours"), bool),
        }
        return pd.DataFrame(columns)

    def stored(self, tx: Transaction, users: np.ndarray) -> pd.DataFrame:
        """Those of these ratings that are `found`, each with its `entry` here."""
        table = self.found(tx, users)
        table["entry"] = pd.Index(pairs(self.user, self.movie)).get_indexer(table["pair"])
        # Of parallel relationships, ours is the one to compare with.
        table = table[table["entry"] >= 0].sort_values(["entry", "ours"])
        return table.drop_duplicates("entry", keep="last")


def by_type(mapping: Mapping, data: Dataset) -> Iterator[tuple[str, Events, bool]]:
    """Each kind's relationship type, the events to store, and whether repeats are among them."""
    for position, type in enumerate(meaning.event_types(mapping, data)):
        repeats = type != mapping.rated or mapping.repeats or data.repeats
        events = data.events.of_kind(position)
        yield type, events if repeats else events.latest(), repeats


def write(
    session: Session,
    events: Events,
    users: list[Key],
    movies: list[Key],
    type: str,
    repeats: bool,
    update: bool,
) -> Tally:
    """Write one kind of event as relationships of a `type`.

    With `repeats`, create each occurrence that is missing. Otherwise create the ratings that are
    missing, and with `update` renew ours unless the graph's is the later.
    """
    whole = Batch.of(events, users, movies)
    work = _write_repeats if repeats else partial(_write, update)
    raters = session.transact(lambda tx: tx.of_kind(type).run("load/raters"), write=False)
    has_rated = pd.Index(users, dtype=object).isin(raters[0]["keys"])
    writers = WRITERS if len(whole) > BATCH else 1
    # Dealt out in order of popularity, the movies give each writer as much to do.
    writer_of = np.bincount(events.movie).argsort().argsort() % writers
    starts = np.arange(0, len(whole), writers * BATCH)
    if repeats:  # A user's repeats of one movie stay in one block.
        pair = pairs(whole.user, whole.movie)
        starts = np.unique(np.searchsorted(pair, pair[starts]))
    blocks = [slice(*ends) for ends in pairwise([*starts, len(whole)])]
    stopped = threading.Event()

    def write_batch(batch: Batch, tx: Transaction) -> Tally:
        own = np.unique(batch.user)
        if has_rated.any():  # Then an application may be writing ratings too.
            ends = {"users": batch.users[own], "movies": batch.movies[np.unique(batch.movie)]}
            tx.of_kind(type).run("load/ratings-lock", **{k: x.tolist() for k, x in ends.items()})
        return work(batch, own if tx.is_retry else own[has_rated[own]], tx.of_kind(type))

    def write_share(writer: int, advance: progress.Advance) -> Tally:
        tally = Tally()
        for number in np.roll(range(len(blocks)), writer * len(blocks) // writers):
            block = whole.where(blocks[number])
            if not stopped.is_set() and (batch := block.where(writer_of[block.movie] == writer)):
                tally += session.transact(partial(write_batch, batch))
                advance(len(batch))
        return tally

    with progress.task("Writing ratings", len(whole)) as advance, ThreadPoolExecutor() as pool:
        try:
            shares = [pool.submit(write_share, writer, advance) for writer in range(writers)]
            return sum((share.result() for share in as_completed(shares)), Tally())
        finally:
            stopped.set()


def _write_repeats(batch: Batch, raters: np.ndarray, tx: Transaction) -> Tally:
    """An occurrence is known by its user, movie and time, and by how many share all three."""
    own = pd.DataFrame({"pair": pairs(batch.user, batch.movie), "timestamp": batch.timestamp})
    there = batch.found(tx, raters).value_counts(list(own), dropna=False).reset_index(name="there")
    counts = own.merge(there, how="left")["there"].fillna(0)
    new = (own.groupby(list(own), dropna=False).cumcount() >= counts).to_numpy()
    if new.any():
        tx.run("load/ratings-create", **batch.where(new).columns())
    return Tally.of(len(batch), int(new.sum()))


def _write(update: bool, batch: Batch, raters: np.ndarray, tx: Transaction) -> Tally:
    """`raters` are the users of whom the graph may have ratings."""
    old = batch.stored(tx, raters)
    again = batch.where(old["entry"].to_numpy())
    differs = _differs(again.rating, old["rating"]) | _differs(again.timestamp, old["timestamp"])
    earlier = again.timestamp < old["timestamp"].to_numpy()
    wins = differs & old["ours"].to_numpy() & ~earlier & update
    if wins.any():
        tx.run("load/ratings-update", **again.where(wins).columns())
    new = np.ones(len(batch), bool)
    new[old["entry"]] = False
    if new.any():
        tx.run("load/ratings-create", **batch.where(new).columns())
    return Tally.of(len(batch), int(new.sum()), int(wins.sum()), int((differs & ~wins).sum()))


def _differs(new: np.ndarray, old: pd.Series) -> np.ndarray:
    """A value that the input lacks differs from nothing."""
    return ~np.isnan(new) & (new != old.to_numpy())
