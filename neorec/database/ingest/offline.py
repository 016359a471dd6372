"""A large first load into the managed server, through Neo4j's offline importer.

The importer writes only what takes long, the events, between users and movies that have nothing
but their keys. With them go the records that every load starts with. The result is thus a load
that was stopped, and it is finished as any other is.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from neorec import parallel, progress
from neorec.data.dataset import Dataset
from neorec.data.events import Events
from neorec.database import meaning
from neorec.database.ingest import nodes, rated
from neorec.database.ingest.nodes import MARK, Nodes
from neorec.database.mapping import Mapping
from neorec.database.session import Key, Row, Session
from neorec.localdb.settings import DATABASE

FEWEST_EVENTS = 1_500_000  # With fewer, restarting the server costs more than the importer saves.
EVENTS_PER_FILE = 1_000_000
LARGEST = 1e15  # A larger value has no mark, which is an integer of thousandths.
SEPARATOR = "\x1f"  # between the items of a list
OPTIONS = ["--id-type=actual", "--array-delimiter=U+001F", "--legacy-style-quoting=false"]
TYPES = {str: "string", bool: "boolean", list: "string[]"}

_NAME = re.compile(r"\w+", re.ASCII)
_KEY = re.compile(r"[^\x00-\x1f]+")


def load(session: Session, data: Dataset, digest: str) -> bool:
    """Import `data` if that is possible and pays. Returns False if nothing was changed."""
    server, large = session.address.server, len(data.events) >= FEWEST_EVENTS
    if not (server and large and session.address.database == DATABASE and is_empty(session)):
        return False
    session.forget_keys()
    wanted = nodes.of(session.mapping, data)
    users, movies = wanted["user"], wanted["movie"]
    record = meaning.after_load(session, data, fresh=True, add=False)
    mapping = session.configured.completed(record)
    events = [(type, some) for type, some, _ in rated.by_type(mapping, data)]
    if not _is_plain(mapping, users.keys + movies.keys, events):
        return False
    entry = {"scope": session.configured.scope, "digest": digest, "status": "loading"}

    def files(folder: Path) -> list[str]:
        tables = [(each.kind.label, _bare(each)) for each in (users, movies)]
        tables += [("NeorecLoad", _record(entry)), ("NeorecLoad", _record(record))]
        arguments = [*OPTIONS, *_node_files(folder, tables)]
        for type, some in events:
            arguments += _event_files(folder, type, some, mapping)
        return arguments

    with progress.task("Importing ratings, and restarting Neo4j"):
        filled = server.fill(files, partial(is_empty, session))
    if filled:
        session.forget_database()
    return filled


def is_empty(session: Session) -> bool:
    """Whether there is no node, index or constraint, and no transaction that may be adding one."""
    checks = "empty/transactions", "empty/nodes", "empty/schema"  # A commit can move only onwards.
    return all(session.read(check, database=DATABASE)[0]["empty"] for check in checks)


def _is_plain(mapping: Mapping, keys: list[Key], events: list[tuple[str, Events]]) -> bool:
    """The importer has no way to escape a name, and reads line breaks in ids only slowly."""
    names = [mapping.user, mapping.user_key, mapping.movie, mapping.movie_key]
    names += [mapping.rating, mapping.timestamp, *dict(events)]
    columns = [x for _, some in events for x in (some.rating, some.timestamp)]
    return (
        len(dict(events)) == len(events)
        and all(map(_NAME.fullmatch, names))
        and all(_KEY.fullmatch(str(key)) for key in keys)
        and not any((np.abs(column) > LARGEST).any() for column in columns if column is not None)
    )


def _bare(some: Nodes) -> dict[str, Any]:
    key = some.kind.key
    return {key: some.keys, f"{MARK}:string[]": [key] * len(some.keys)}


def _record(properties: Row) -> dict[str, Any]:
    return {
        f"{name}:{TYPES[type(value)]}": [SEPARATOR.join(value) if type(value) is list else value]
        for name, value in properties.items()
        if value != []
    }


def _node_files(folder: Path, tables: list[tuple[str, dict[str, Any]]]) -> Iterator[str]:
    """Nodes are numbered in the order in which they come."""
    first = 0
    for label, columns in tables:
        table, file = pa.table(columns), f"nodes-{first}.csv"
        numbers = pa.array(first + np.arange(len(table)))
        csv.write_csv(table.append_column(":ID", numbers), folder / file)
        first += len(table)
        yield f"--nodes={label}={file}"


def _event_files(folder: Path, type: str, events: Events, mapping: Mapping) -> Iterator[str]:
    """Writes what load/ratings-create would. A column has one type, so events whose time is not
    whole go in files of their own, and so do those that are marked as having no value."""
    user, first_movie = events.user, len(events.counts)
    blank = np.broadcast_to(np.nan, len(events))
    rating, time = (blank if x is None else x for x in (events.rating, events.timestamp))

    def write(part: tuple[slice, bool, bool]) -> list[str]:
        span, fractional, valueless = part
        chosen = ((time[span] % 1 > 0) == fractional) & (np.isnan(rating[span]) == valueless)
        if not len(rows := span.start + np.flatnonzero(chosen)):
            return []
        columns = {":START_ID": user[rows], ":END_ID": first_movie + events.movie[rows]}
        times = pa.array(time[rows], pa.float64() if fractional else pa.int64(), from_pandas=True)
        columns[f"{mapping.timestamp}:{'double' if fractional else 'long'}"] = times
        if valueless:
            columns[f"{MARK}:boolean"] = np.zeros(len(rows), bool)
        else:
            columns[f"{mapping.rating}:double"] = rating[rows]
            columns[f"{MARK}:long"] = (rating[rows] * 1000).astype(np.int64)
        csv.write_csv(pa.table(columns), folder / (file := f"{type}-{rows[0]}.csv"))
        return [f"--relationships={type}={file}"]

    parts = product(parallel.spans(len(events), EVENTS_PER_FILE), (False, True), (False, True))
    return chain.from_iterable(parallel.each(write, parts))
