"""A Dataset into the graph. Every step is safe to repeat, so a rerun finishes a stopped load."""

import hashlib
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from neorec import progress, sources
from neorec.data.dataset import Dataset
from neorec.database import lock, meaning, schema
from neorec.database.ingest import collision, journal, nodes, offline, rated, relations, removal
from neorec.database.ingest.journal import Journal
from neorec.database.ingest.nodes import Nodes
from neorec.database.ingest.tally import Tally
from neorec.database.scores import runs
from neorec.database.session import Row, Session
from neorec.errors import InvalidInput, option
from neorec.jobs import unscore

DEMO = {"b623a55942488cb9"}  # the digest of the sample, in each release that has changed it


@dataclass(frozen=True)
class Loaded:
    """What a load did with each kind of node and relationship."""

    tallies: dict[str, Tally]
    to_known_users: int  # how many of the events belong to users who were in the graph already

    @property
    def rows(self) -> list[Row]:
        return [{"what": what, **asdict(tally)} for what, tally in self.tallies.items()]


def load(session: Session, data: Dataset | pd.DataFrame, replace: bool, add: bool) -> Loaded:
    data = sources.as_dataset(data)
    if replace and add:
        raise InvalidInput(f"Pass either {option('replace')} or {option('add')}, not both.")
    if not (len(data.users) or len(data.movies)):
        raise InvalidInput("The data set is empty, so there is nothing to load.")
    digest = _digest(data)
    imported = offline.load(session, data, digest)
    with lock.writing(session, "load"):
        wanted = nodes.keyed_like_graph(session, nodes.of(session.mapping, data))
        before = Journal.of(session)
        first = before == Journal([], [digest], [])  # as the importer leaves it
        imported, replace = imported and first, replace and not (imported and first)
        _refuse_mixing(session, before, digest, replace)
        if not (replace or _resumes(before, digest) or add):
            collision.refuse(session, wanted["user"], wanted["movie"], data.ratings)
        record = meaning.after_load(session, data, fresh=replace or imported, add=add)
        if replace:
            _clear(session, digest)
        else:
            journal.record(session, digest, "loading")
        meaning.record(session, record)
        schema.ensure_indexes(session, [each.kind for each in wanted.values()], first)
        known = 0 if imported else _to_known_users(session, data, wanted["user"])
        # Data that is in the graph has no news for it: a value that differs was changed since.
        update = replace or add or digest not in before.complete
        tallies = _write(session, data, wanted, update, imported)
        journal.record(session, digest, "complete", forget=("loading",))
    session.forget_keys()
    return Loaded(tallies, known)


def holds_other_data(session: Session, data: Dataset | pd.DataFrame) -> bool:
    """Whether the database holds anything but a load of `data` and neorec's results on it."""
    if Journal.of(session).digests - {_digest(sources.as_dataset(data))}:
        return True
    return session.read("load/foreign")[0]["found"]


def is_only_load(session: Session, data: Dataset) -> bool:
    """Whether `data` was loaded and nothing else was, whatever has been edited since."""
    loaded, digest = Journal.of(session).digests, _digest(data)
    return bool(loaded) and loaded <= (DEMO if digest in DEMO else {digest})


def has_anything_to_replace(session: Session) -> bool:
    """Whether neorec has loaded or scored under this mapping."""
    return bool(Journal.of(session).digests or _own_runs(session))


def _own_runs(session: Session) -> list[Row]:
    return [run for run in runs.every(session) if run["scope"] in runs.scopes(session.mapping)]


def _refuse_mixing(session: Session, before: Journal, digest: str, replace: bool) -> None:
    """The demo's generated viewers must never pass for real people, nor the other way round."""
    loaded = set() if replace else before.digests
    if digest not in DEMO and loaded & DEMO:
        raise InvalidInput(
            "The graph holds the demo, whose viewers are generated, so nothing was added to it. "
            f"Pass {option('replace', True)} to load your data in its place."
        )
    joins = not before.digests & DEMO and digest in DEMO
    if joins and (loaded or session.read("load/others-nodes")[0]["found"]):
        raise InvalidInput(
            "The graph holds other data, so the demo's generated viewers were not added to it. "
            "For a database of its own, set NEOREC_HOME to a new folder and leave NEO4J_URI unset."
        )


def _to_known_users(session: Session, data: Dataset, users: Nodes) -> int:
    if not session.read("graph/size")[0]["users"]:
        return 0
    present = session.read("graph/users-present", keys=users.keys)[0]["keys"]
    return int(data.distinct_events.counts[pd.Index(users.keys).isin(present)].sum())


def _resumes(before: Journal, digest: str) -> bool:
    """Whether this data has been loaded before, whole or in part."""
    if before.replacing:
        raise InvalidInput(
            "A load that replaces the data has not finished, so parts of two data sets may be in "
            f"the graph. Run it again, with {option('replace', True)}."
        )
    if set(before.loading) - {digest}:
        progress.log.warning("A load of other data never finished. What it wrote stays.")
    return digest in before.complete + before.loading


def _clear(session: Session, digest: str) -> None:
    journal.record(session, digest, "replacing", forget=("complete", "loading", "replacing"))
    with runs.writing(session, "load"):
        unscore.remove(session, _own_runs(session))
    if staying := removal.remove(session):
        progress.log.warning(
            "%d nodes stay, with their ids, because they hold data that neorec did not write. "
            "A new user or movie with one of those ids takes that data over.",
            staying,
        )


def _write(
    session: Session, data: Dataset, wanted: dict[str, Nodes], update: bool, imported: bool
) -> dict[str, Tally]:
    users, movies = wanted["user"], wanted["movie"]
    with progress.task("Writing users and movies"):
        whole = users if imported and users.table.empty else None  # with no attribute to add
        tallies = {
            f"{kind}s": Tally() if each is whole else nodes.write(session, each, update)
            for kind, each in wanted.items()
        }
        for kind, links in data.links.items():
            tallies[f"{kind} links"] = nodes.write_links(session, movies, wanted[kind], links)
        if "tag" in data.links:
            relations.write_tag_origins(session, users, movies, data.links["tag"])
        if (friends := data.friendships) is not None:
            tallies["friendships"] = relations.write_friends(session, users, friends)
    if imported:
        tallies |= {"users": Tally(len(users.keys)), "movies": Tally(len(movies.keys))}
    for type, events, repeats in rated.by_type(session.mapping, data):
        tallies[f"{type} events" if data.events.kinds else "ratings"] = (
            Tally(len(events))
            if imported
            else rated.write(session, events, users.keys, movies.keys, type, repeats, update)
        )
    return tallies


def _digest(data: Dataset) -> str:
    """Equal for equal data. The order of the input's rows makes no difference."""
    digest = hashlib.sha256()
    events = data.distinct_events
    columns = events.offsets, events.movie, events.rating, events.timestamp, events.kind
    friends = data.friends and data.friends.matrix.indices
    digest.update(",".join(events.kinds).encode())
    for column in *columns, friends, *data.vectors.values():
        digest.update(b"" if column is None else np.ascontiguousarray(column).data)
    for table in data.user_table, data.movie_table:
        digest.update(table.to_csv().encode())
    for kind, links in sorted(data.links.items()):
        digest.update(repr((kind, list(links.names[:]))).encode())
        digest.update(np.array(links.matrix.nonzero(), np.int64).data)
    return digest.hexdigest()[:16]
