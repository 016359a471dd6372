"""The graph as a Dataset.

Ratings cross the wire as one row of lists per user, and name their movies by node id, which the
server knows without reading the movie. All is read in one transaction, in which ids are stable.
Other writers carry on meanwhile: whatever touches a node that was not there at first is left out.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from neorec import progress
from neorec.arguments import listed
from neorec.data.dataset import Dataset
from neorec.data.events import Events
from neorec.data.ids import Ids
from neorec.data.links import NO_GENRE, Links
from neorec.database import kinds
from neorec.database.batching import batches
from neorec.database.ingest import journal
from neorec.database.kinds import Kind
from neorec.database.mapping import map_option
from neorec.database.session import Key, Row, Session, Transaction
from neorec.database.statements import Generic
from neorec.database.values import joined, numbers, seconds
from neorec.errors import InvalidInput, NotFound

BATCH = 200_000  # ratings held as Python objects at once
NODES = 10_000  # in one answer
USER_ATTRIBUTES = ("age", "gender", "occupation", "zip")


@dataclass(frozen=True, eq=False)
class Found:
    """The nodes of one kind, in the order of `ids`."""

    ids: Ids
    nodes: pd.Index
    table: pd.DataFrame


def export(
    session: Session,
    users: Iterable[str] | None = None,
    ratings: bool = True,
    timestamps: bool = True,
) -> Dataset:
    session.forget_keys()
    chosen = None if users is None else list(dict.fromkeys(map(session.user_key, listed(users))))
    if warning := journal.unfinished(session):
        progress.log.warning(warning)
    with progress.task("Reading the graph"):
        return session.transact(partial(_export, session, chosen, ratings, timestamps), write=False)


def _export(
    session: Session, chosen: list[Key] | None, ratings: bool, timestamps: bool, tx: Transaction
) -> Dataset:
    mapping = session.mapping
    movies = _nodes(session, tx, kinds.movies(mapping), (mapping.title, mapping.year))
    attributes = (*USER_ATTRIBUTES, *mapping.user_attributes)
    users = _nodes(session, tx, kinds.users(mapping), attributes, chosen)
    users.ids.positions(chosen or ())  # raises for an unknown user
    rated = _ratings(tx, users, movies, ratings, timestamps)
    if chosen is None and not len(rated):
        raise NotFound(
            f"The graph has no (:{mapping.user})-[:{mapping.rated}]->(:{mapping.movie}). Load "
            f"ratings with `neorec load`, or name your own relationship with {map_option('rated')}."
        )
    table = _movie_table(movies.table, mapping.title, mapping.year)
    return Dataset(users.ids, movies.ids, rated, users.table, table, _links(tx, movies))


def _nodes(
    session: Session,
    tx: Transaction,
    kind: Kind,
    attributes: Iterable[str],
    chosen: list[Key] | None = None,
) -> Found:
    """Nodes with `attributes` and those that neorec wrote. Other properties stay in the graph."""
    name = "export/node-ids" if chosen is None else "export/chosen-ids"
    ids = tx.run(kind.statement(name), keys=chosen)[0]["ids"]
    statement, names = kind.statement("export/nodes"), list(attributes)
    pages = (ids[start : start + NODES] for start in range(0, len(ids), NODES))
    rows = joined([tx.run(statement, ids=page, names=names)[0] for page in pages], "nodes")
    if chosen is None:
        rows = _with_keys(rows, kind)
    text = _as_text(session, kind, [key for _, key, _, _ in rows])
    order = text.argsort()
    table = pd.DataFrame([dict(zip(*rows[i][2:], strict=True)) for i in order], text[order])
    table = table.drop(columns=kind.key, errors="ignore").apply(_plain)
    return Found(Ids(kind.name, text[order]), pd.Index([rows[i][0] for i in order]), table)


def _with_keys(rows: list[Any], kind: Kind) -> list[Any]:
    if not rows:
        raise NotFound(
            f"The graph has no :{kind.label} nodes. Load data with `neorec load` or `neorec demo`, "
            f"or name your own label with {map_option(kind.name)}."
        )
    if not (keyed := [row for row in rows if row[1] is not None]):
        raise NotFound(
            f"No :{kind.label} node has a {kind.key} property. "
            f"Name the one that identifies them with {map_option(f'{kind.name}_key')}."
        )
    if keyless := len(rows) - len(keyed):
        progress.log.warning("Left out %d :%s nodes with no %s.", keyless, kind.label, kind.key)
    return keyed


def _as_text(session: Session, kind: Kind, keys: list[Any]) -> pd.Index:
    """The keys as ids, each of which must lead back to its one node."""
    stored = session.user_key if kind.name == "user" else session.movie_key
    ids = [str(int(key) if isinstance(key, float) and key.is_integer() else key) for key in keys]
    for id, key in zip(ids, keys, strict=True):
        if stored(id) != key:
            raise InvalidInput(
                f"The {kind.key} of :{kind.label} nodes must be all text or all integers, and one "
                f"is {key!r}. Convert it with toString() or toInteger()."
            )
    text = pd.Index(ids, dtype="str")
    if text.has_duplicates:
        raise kind.repeated(keys[text.duplicated().argmax()])
    return text


def _plain(column: pd.Series) -> pd.Series:
    """Text, where a column mixes types or holds lists or dates."""
    return column.map(str, na_action="ignore").astype("str") if column.dtype == object else column


def _movie_table(table: pd.DataFrame, title: str, year: str) -> pd.DataFrame:
    standard = {}
    if title in table:
        standard["title"] = table[title].convert_dtypes().astype("str")
    if year in table:
        digits = table[year].astype("str").str.extract(r"^(\d{4})\b", expand=False)
        standard["year"] = digits.astype("Int64")
    return table.drop(columns=[title, year], errors="ignore").assign(**standard)


def _ratings(tx: Transaction, users: Found, movies: Found, stars: bool, times: bool) -> Events:
    parts = []
    histories = tx.stream("export/ratings", users=users.nodes.tolist(), stars=stars, times=times)
    for rows in batches(histories, lambda row: len(row["movies"]), BATCH):
        movie = movies.nodes.get_indexer(np.array(joined(rows, "movies"), np.int64))
        user = np.repeat([row["i"] for row in rows], [len(row["movies"]) for row in rows])
        rating = numbers(joined(rows, "ratings"), tx.mapping.rating)
        timestamp = seconds(joined(rows, "timestamps"), tx.mapping.timestamp)
        columns = user.astype(np.int32), movie.astype(np.int32), rating, timestamp
        parts.append([x[movie >= 0] if len(x) else x for x in columns])
    user, movie, rating, timestamp = map(np.concatenate, zip(*parts, strict=True))
    return Events.of(user, movie, len(users.ids), rating, timestamp)


def _links(tx: Transaction, movies: Found) -> dict[str, Links]:
    statements = {kind.name: kind.statement("export/links") for kind in kinds.linked(tx.mapping)}
    for link in tx.mapping.links:
        statements[link] = Generic("export/further-links", link=link)
    found = {}
    for kind, statement in statements.items():
        rows = [
            row for row in tx.stream(statement) if kind != "genre" or row["name"] not in NO_GENRE
        ]
        if rows:
            found[kind] = _gathered(kind, rows, movies, distinct=kind in tx.mapping.links)
        elif kind in tx.mapping.links:
            raise NotFound(f"No :{kind} relationship touches a movie. Check the mapping's links.")
    return found


def _gathered(kind: str, rows: list[Row], movies: Found, distinct: bool) -> Links:
    names = pd.Series([str(row["name"]) for row in rows])
    if distinct:  # Two actors of one name stay two.
        namesake = names.groupby(names).cumcount()
        names = names.where(namesake == 0, names + " #" + (namesake + 1).astype(str))
    movie = movies.nodes.get_indexer(joined(rows, "movies"))
    name = names.repeat([len(row["movies"]) for row in rows]).to_numpy()
    pairs = pd.DataFrame({"movie": movies.ids[movie], "name": name})
    return Links.of(kind, movies.ids, pairs[movie >= 0])
