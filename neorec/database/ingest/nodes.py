"""Writing users, movies, genres and tags.

A node's `neorec` property lists the properties that neorec wrote on it, its key among them if
neorec created it, and a checksum of each other value. A property that is not on that list, or that
no longer has that value, is somebody else's and is never changed.
"""

import itertools
import zlib
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from neorec.data.dataset import Dataset
from neorec.data.events import type_name
from neorec.data.links import Links
from neorec.database import kinds
from neorec.database.ingest.tally import Tally
from neorec.database.kinds import Kind
from neorec.database.mapping import Mapping, map_option
from neorec.database.session import Key, Row, Session, Transaction
from neorec.errors import InvalidInput
from neorec.parallel import spans

MARK = "neorec"  # the property that lists what neorec loaded
BATCH = 10_000
LONGEST_KEY = 4_000  # bytes; Neo4j's indexes stop at about twice this


@dataclass(frozen=True, eq=False)
class Nodes:
    """Nodes to write: their stored keys, and a row of `table` each."""

    kind: Kind
    keys: list[Key]
    table: pd.DataFrame

    def batches(self) -> Iterator["Nodes"]:
        for part in spans(len(self.keys), BATCH):
            yield Nodes(self.kind, self.keys[part], self.table.iloc[part])

    def properties(self) -> list[Row]:
        """Each node's attributes, without the missing ones."""
        rows: list[Row] = [{} for _ in self.keys]
        for name, column in self.table.items():
            for row, value in itertools.compress(zip(rows, column, strict=True), column.notna()):
                row[name] = _storable(value)
        return rows

    def stored(self, tx: Transaction) -> list[Row | None]:
        """For each node that is in the graph, its `values` of these attributes and `ours`."""
        found: list[Row | None] = [None] * len(self.keys)
        names = list(self.table.columns)
        for row in tx.stream(self.kind.statement("load/nodes-find"), keys=self.keys, names=names):
            if found[row["i"]]:
                raise self.kind.repeated(self.keys[row["i"]])
            found[row["i"]] = row | {"values": dict(zip(names, row["values"], strict=True))}
        return found


def of(mapping: Mapping, data: Dataset) -> dict[str, Nodes]:
    """All nodes of `data`, by kind. Raises if Neo4j could not store them."""
    movie_table = data.movie_table.rename(columns={"title": mapping.title, "year": mapping.year})
    for name, rows in data.vectors.items():
        movie_table[name] = [row.tolist() if row.any() else None for row in rows]
    found = [
        _nodes(kinds.users(mapping), list(data.users[:]), data.user_table),
        _nodes(kinds.movies(mapping), list(data.movies[:]), movie_table),
    ]
    linked = {kind.name: kind for kind in kinds.linked(mapping)}
    for name, links in data.links.items():
        kind = linked.get(name) or replace(kinds.of_link(type_name(name)), name=name)
        if kind.name in ("user", "movie") or any(kind.label == x.kind.label for x in found):
            raise InvalidInput(
                f"The links {name!r} would share the label :{kind.label}. Rename them."
            )
        found.append(_nodes(kind, list(links.names[:]), pd.DataFrame()))
    return {nodes.kind.name: nodes for nodes in found}


def keyed_like_graph(session: Session, wanted: dict[str, Nodes]) -> dict[str, Nodes]:
    """With integer keys where the graph's users or movies have them."""
    session.forget_keys()
    keyed = dict(wanted)
    for name, stored in ("user", session.user_key), ("movie", session.movie_key):
        keys, kind = [stored(key) for key in wanted[name].keys], wanted[name].kind
        has_integer_keys = stored("0") == 0
        if has_integer_keys and (text := [key for key in keys if isinstance(key, str)]):
            raise InvalidInput(
                f"The {kind.key} of :{kind.label} nodes is an integer, and the {name} {text[0]!r} "
                f"is not. Correct it, or load under another label with {map_option(name)}."
            )
        keyed[name] = replace(wanted[name], keys=keys)
    return keyed


def _nodes(kind: Kind, keys: list[Key], table: pd.DataFrame) -> Nodes:
    table = table.rename(columns=str).convert_dtypes()  # years beside a blank are whole again
    for name in table.columns:
        if name in (MARK, kind.key, "") or "\0" in name or not table.columns.is_unique:
            raise InvalidInput(f"A {kind.name} attribute cannot be named {name!r}. Rename it.")
    longest = max(map(str, keys), key=lambda key: len(key.encode()), default="")
    if len(longest.encode()) > LONGEST_KEY:
        raise InvalidInput(
            f"The {kind.name} {longest[:30]!r}... is longer than {LONGEST_KEY:,} bytes, "
            "which Neo4j cannot index. Shorten it."
        )
    return Nodes(kind, keys, table)


def _storable(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    fits = isinstance(value, str | float | list) or (isinstance(value, int) and abs(value) < 2**63)
    return value if fits else str(value)


def marks(values: Row) -> list[str]:
    """The entries of a node's list for these loaded values."""
    return [*values, *(f"{name}={zlib.crc32(repr(x).encode()):08x}" for name, x in values.items())]


def without(ours: list[str], names: Container[str]) -> list[str]:
    """A node's list, less the entries for some properties."""
    return [x for x in ours if x not in names and x.rpartition("=")[0] not in names]


def edited(ours: list[str], values: Row) -> set[str]:
    """Those of these properties that someone has changed or removed since neorec loaded them."""
    checksummed = {entry.rpartition("=")[0] for entry in ours} & values.keys()
    return {name for name in checksummed if not set(marks({name: values[name]})) <= set(ours)}


def write(session: Session, nodes: Nodes, update: bool) -> Tally:
    """Create the missing nodes and properties. With `update`, renew those that are neorec's."""
    parts = nodes.batches()
    return sum((session.transact(partial(_write, part, update)) for part in parts), Tally())


def _write(nodes: Nodes, update: bool, tx: Transaction) -> Tally:
    new, changes, kept = [], {}, 0
    for key, wanted, old in zip(nodes.keys, nodes.properties(), nodes.stored(tx), strict=True):
        if old is None:
            mark = sorted([nodes.kind.key, *marks(wanted)])
            new.append({nodes.kind.key: key, **wanted, MARK: mark})
            continue
        ours, values = old["ours"], old["values"]
        differing = {name: value for name, value in wanted.items() if values[name] != value}
        theirs = edited(ours, {name: values[name] for name in differing})
        change = {
            name: value
            for name, value in differing.items()
            if name not in theirs and (values[name] is None or (update and name in ours))
        }
        if change:
            changes[key] = change | {MARK: sorted([*without(ours, change), *marks(change)])}
        kept += bool(differing and not change)
    if new:
        tx.run(nodes.kind.statement("load/nodes-create"), nodes=new)
    set_properties(tx, nodes.kind, changes)
    return Tally.of(len(nodes.keys), len(new), len(changes), kept)


def set_properties(tx: Transaction, kind: Kind, changes: dict[Key, Row]) -> None:
    """Change some properties of each of these nodes. None removes one."""
    if changes:
        tx.run(kind.statement("load/nodes-update"), keys=[*changes], changes=[*changes.values()])


def write_links(session: Session, movies: Nodes, targets: Nodes, links: Links) -> Tally:
    """Join each movie to its genres, its tags or the like, where it is not joined yet."""
    movie, target = links.matrix.nonzero()
    created = 0
    for part in spans(len(movie), BATCH):
        created += session.write(
            targets.kind.statement("load/links"),
            movies=[movies.keys[m] for m in movie[part]],
            targets=[targets.keys[t] for t in target[part]],
        )[0]["created"]
    return Tally.of(len(movie), created)
