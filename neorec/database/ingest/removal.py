"""Deleting what neorec loaded, and nothing else.

A node or relationship of ours that someone has added to (a label, a property, a relationship)
loses our values and stays, a node with its key. A value that someone has edited is theirs.
"""

from functools import partial
from operator import itemgetter

from neorec import progress
from neorec.database import kinds, meaning
from neorec.database.batching import batches
from neorec.database.ingest.nodes import MARK, edited, set_properties, without
from neorec.database.kinds import Kind
from neorec.database.session import Key, Row, Session, Transaction
from neorec.parallel import spans

BATCH = 25_000  # relationships in one transaction
LIMIT = 2 * BATCH  # A node with more relationships takes several transactions.
NODES = 2_000  # in one transaction


def remove(session: Session) -> int:
    """Returns how many of neorec's nodes stay because others have added to them."""
    mapping, loaded = session.mapping, meaning.recorded(session)
    users, movies = kinds.users(mapping), kinds.movies(mapping)
    linked = *kinds.linked(mapping), *map(kinds.of_link, loaded.get("links", ()))
    every = users, movies, *linked
    found = {kind: session.read(kind.statement("remove/candidates")) for kind in every}
    of_users = [*mapping.events, *loaded.get("rated", ()), *loaded.get("friends", ())]
    relationships = [  # their start nodes, their types, and the properties that a load writes
        (users, of_users, [mapping.rating, mapping.timestamp]),
        (movies, [kind.link for kind in linked if kind.name != "tag"], []),
        (users, ["APPLIED"], ["movie", "timestamp"]),
        (movies, ["TAGGED"], ["timestamp"]),
    ]
    degree = itemgetter("degree")
    total = sum(degree(row) for kind, _, _ in relationships for row in found[kind])
    with progress.task("Deleting the earlier data", total) as advance:
        for kind, types, values in relationships:
            scope = {"types": types, "blank": dict.fromkeys(values), "limit": LIMIT}
            statement = kind.statement("remove/relationships")
            for rows in batches(filter(degree, found[kind]), degree, BATCH):
                keys = [row["key"] for row in rows]
                while session.write(statement, keys=keys, **scope)[0]["removed"] == LIMIT:
                    pass
                advance(sum(map(degree, rows)))
        return sum(
            session.transact(partial(_remove_nodes, kind, rows[part]))
            for kind, rows in found.items()
            for part in spans(len(rows), NODES)
        )


def _remove_nodes(kind: Kind, rows: list[Row], tx: Transaction) -> int:
    keys = [row["key"] for row in rows]
    _unmark_edited(kind, keys, tx)
    staying = tx.run(kind.statement("remove/nodes"), keys=keys, name=kind.key)
    changes = {
        row["key"]: dict.fromkeys(set(row["ours"]) - {kind.key})
        | {MARK: [kind.key] if row["made"] else None}
        for row in staying
    }
    set_properties(tx, kind, changes)
    return sum(row["made"] for row in staying)


def _unmark_edited(kind: Kind, keys: list[Key], tx: Transaction) -> None:
    """Take the properties that someone has edited off each node's list, so that they stay."""
    changes = {}
    for row in tx.run(kind.statement("remove/loaded-values"), keys=keys):
        if theirs := edited(row["ours"], dict(zip(row["ours"], row["values"], strict=True))):
            changes[row["key"]] = {MARK: without(row["ours"], theirs)}
    set_properties(tx, kind, changes)
