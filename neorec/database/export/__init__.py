"""The graph as a Dataset.

Ratings cross the wire as one row of lists per user, and name their movies by node id, which the
server knows without reading the movie. All is read in one transaction, in which ids are stable.
Other writers carry on meanwhile: whatever touches a node that was not there at first is left out.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from neorec import progress
from neorec.arguments import listed
from neorec.data import remarks
from neorec.data.dataset import Dataset, stacked
from neorec.data.events import Events
from neorec.data.scale import Scale
from neorec.database import kinds, meaning
from neorec.database.batching import batches
from neorec.database.export import checks, nodes, relations
from neorec.database.export.nodes import Found
from neorec.database.ingest import journal
from neorec.database.mapping import Mapping
from neorec.database.paths import Path
from neorec.database.session import Key, Session, Transaction
from neorec.database.values import joined, numbers, seconds
from neorec.errors import option

BATCH = 200_000  # ratings held as Python objects at once


def export(
    session: Session,
    users: Iterable[str] | None = None,
    ratings: bool = True,
    timestamps: bool = True,
) -> Dataset:
    """Every movie, with all users or only `users`.

    Counts are read even without `ratings`, because a count of 0 is no edge.
    """
    session.forget_keys()
    chosen = None if users is None else list(dict.fromkeys(map(session.user_key, listed(users))))
    if warning := journal.unfinished(session):
        progress.log.warning(warning)
    scale = None
    if session.mapping.scale or chosen is not None or not ratings:
        scale = meaning.scale_of(session)
        ratings = ratings or scale.meaning == "counts"
    job = _Export(session, chosen, ratings, timestamps, scale)
    with progress.task("Reading the graph"):
        data = session.transact(job.read, write=False)
    if chosen is None:
        repeats = option("mapping", {"repeats": "true"})
        remarks.warn(data, {"scale": option("mapping", {"scale": "1..10"}), "repeats": repeats})
    return data


@dataclass(frozen=True)
class _Export:
    session: Session
    chosen: list[Key] | None  # the keys of the users, if not all
    with_ratings: bool
    with_timestamps: bool
    scale: Scale | None  # None: decide it from all the values

    def read(self, tx: Transaction) -> Dataset:
        mapping, everyone = tx.mapping, self.chosen is None
        names = mapping.title, mapping.year, "imdbId", *mapping.text, *mapping.movie_attributes
        movies = nodes.read(self.session, tx, kinds.movies(mapping), names)
        attributes = mapping.read_user_attributes
        users = nodes.read(self.session, tx, kinds.users(mapping), attributes, self.chosen)
        users.ids.positions(self.chosen or ())  # raises for an unknown user
        events, links = self._events(tx, users, movies), relations.links(tx, movies)
        if everyone:
            checks.require_event_properties(tx)
        if everyone and self.with_timestamps and "tag" in links:
            links["tag"] = relations.with_origins(tx, links["tag"], users, movies)
        table = _movie_table(movies.table, mapping)
        text = ({mapping.title: "title"}.get(name, name) for name in mapping.text)
        vectors = {k: x for k, x in movies.lists.items() if nodes.are_vectors(x)}
        return Dataset(
            users.ids,
            movies.ids,
            events,
            users.table,
            table,
            links,
            friends=relations.friends(tx, users, everyone),
            repeats=mapping.repeats,
            text=tuple(name for name in text if name in table),
            vectors={name: stacked(rows, movies.ids) for name, rows in vectors.items()},
        )

    def _events(self, tx: Transaction, users: Found, movies: Found) -> Events:
        mapping, parts, sizes = tx.mapping, [], []
        for path in mapping.events:
            own = self._columns(tx.of_kind(path), users, movies)
            parts += own
            sizes.append(sum(len(part[0]) for part in own))
            required = path == mapping.rated or "rated" in mapping.given
            if self.chosen is None and required and not sizes[-1]:
                raise checks.no_path(tx, mapping.user, path, mapping.movie, "rated")
        user, movie, rating, timestamp = map(np.concatenate, zip(*parts, strict=True))
        several = len(sizes) > 1
        kind = np.repeat(np.arange(len(sizes), dtype=np.int8), sizes) if several else None
        names = mapping.events if several else ()
        scale = self.scale or self._decided(rating, mapping)
        return Events.of(user, movie, len(users.ids), rating, timestamp, kind, names, scale)

    def _columns(self, tx: Transaction, users: Found, movies: Found) -> list[list[Any]]:
        """One kind of event in batches, each of user, movie, value and time."""
        name = "export/ratings" if Path.parse(tx.mapping.rated).is_plain else "export/path-events"
        histories = tx.stream(
            name, users=users.nodes.tolist(), stars=self.with_ratings, times=self.with_timestamps
        )
        parts = []
        for rows in batches(histories, lambda row: len(row["movies"]), BATCH):
            movie = movies.nodes.get_indexer(np.array(joined(rows, "movies"), np.int64))
            user = np.repeat([row["i"] for row in rows], [len(row["movies"]) for row in rows])
            rating = numbers(joined(rows, "ratings"), tx.mapping.rating)
            timestamp = seconds(joined(rows, "timestamps"), tx.mapping.timestamp)
            columns = user.astype(np.int32), movie.astype(np.int32), rating, timestamp
            parts.append([x[movie >= 0] if len(x) else x for x in columns])
        return parts

    def _decided(self, rating: np.ndarray, mapping: Mapping) -> Scale:
        """A graph that 0.1.0 loaded has no scale on record, and must open without a question."""
        if journal.Journal.of(self.session).complete:
            return Scale.likeliest(rating, mapping.rating)
        return Scale.decided(rating, mapping.rating, stated_in="mapping")


def _movie_table(table: pd.DataFrame, mapping: Mapping) -> pd.DataFrame:
    standard, title, year = {}, mapping.title, mapping.year
    if title in table:
        standard["title"] = table[title].convert_dtypes().astype("str")
    if year in table:
        digits = table[year].astype("str").str.extract(r"^(\d{4})\b", expand=False)
        standard["year"] = digits.astype("Int64")
    return table.drop(columns=[title, year], errors="ignore").assign(**standard)
