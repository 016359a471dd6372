"""Telling more of the same data from another data set that uses the same ids.

Later data corrects a few titles and repeats or revises a few ratings. Another data set contradicts
most of what the graph says of the ids that they share.
"""

import numpy as np

from neorec.data import titles
from neorec.data.events import Events
from neorec.database.ingest import rated
from neorec.database.ingest.nodes import Nodes
from neorec.database.session import Key, Session, Transaction
from neorec.errors import InvalidInput, option

SAMPLE = 50_000  # ratings
SMALLEST_CATALOGUE = 100  # movies; with fewer, little overlap proves nothing
LEAST_OVERLAP = 0.01  # the share of a catalogue's movies that the graph must know
FEWEST = 10  # contradictions that make a pattern, and not a correction


def refuse(session: Session, users: Nodes, movies: Nodes, ratings: Events) -> None:
    """Raise if these ids mean other users or movies in the graph."""

    def evidence(tx: Transaction) -> str | None:
        return (
            _of_nodes(tx, movies, [tx.mapping.title])
            or _of_nodes(tx, users, list(users.table.columns))
            or _of_catalogues(tx, users, movies)
            or _of_ratings(tx, ratings, users.keys, movies.keys)
        )

    if found := session.transact(evidence, write=False):
        raise InvalidInput(
            f"The graph holds another data set under the same ids: {found}. Nothing was written. "
            f"Pass {option('replace', True)} to delete what neorec wrote before, or "
            f"{option('add', True)} if it is the same data."
        )


def _of_nodes(tx: Transaction, nodes: Nodes, names: list[str]) -> str | None:
    there = tx.run(nodes.kind.statement("graph/count-nodes"))[0]["nodes"]
    shared, contradictions = 0, []
    for part in nodes.batches() if there else ():
        for key, new, old in zip(part.keys, part.properties(), part.stored(tx), strict=True):
            pairs = [(old["values"][name], new[name]) for name in names if old and name in new]
            pairs = [(was, now) for was, now in pairs if was is not None]
            shared += bool(pairs)
            contradictions += [(key, *pair) for pair in pairs if _contradict(*pair)][:1]
    # A lone correction passes, unless the graph is so small that it is most of it.
    if 2 * len(contradictions) <= max(shared, min(there, 2 * FEWEST - 1)):
        return None
    key, was, now = contradictions[0]
    return (
        f"{len(contradictions):,} of {shared:,} shared {nodes.kind.name}s differ "
        f"({nodes.kind.name} {key} has {was!r} there and {now!r} here)"
    )


def _contradict(was: object, now: object) -> bool:
    """Whether two values differ by more than spelling."""
    return was != now and titles.key(str(was)) != titles.key(str(now))


def _of_catalogues(tx: Transaction, users: Nodes, movies: Nodes) -> str | None:
    """Known user ids with almost no known movies suggest another data set."""
    if len(movies.keys) < SMALLEST_CATALOGUE or not tx.run("graph/size")[0]["ratings"]:
        return None
    known_users, known_movies = (
        sum(old is not None for part in nodes.batches() for old in part.stored(tx))
        for nodes in (users, movies)
    )
    if known_users < FEWEST or known_movies >= LEAST_OVERLAP * len(movies.keys):
        return None
    return (
        f"it has {known_users:,} of these user ids, but {known_movies:,} of these "
        f"{len(movies.keys):,} movies"
    )


def _of_ratings(
    tx: Transaction, ratings: Events, users: list[Key], movies: list[Key]
) -> str | None:
    """Two people who share an id have few movies in common, and rate those differently."""
    if ratings.rating is None or not tx.run("graph/size")[0]["ratings"]:
        return None
    sample = rated.Batch.of(ratings, users, movies).where(slice(SAMPLE))
    old = sample.stored(tx, np.unique(sample.user)).dropna(subset="rating")
    new = sample.where(old["entry"].to_numpy())
    differs = ~np.isnan(new.rating) & (new.rating != old["rating"].to_numpy())
    # One person rates a movie again, but a whole file of such revisions would overlap throughout.
    by_chance = 2 * len(old) < np.isin(sample.user, new.user).sum()
    revised = (new.timestamp > old["timestamp"].to_numpy()).all()
    if by_chance and not revised and differs.sum() >= max(FEWEST, len(old) / 2):
        return f"{differs.sum():,} of {len(old):,} sampled ratings that both have differ"
    return None
