"""Deleting what neorec loaded, and nothing else.

A node or relationship of ours that someone has added to (a label, a property, a relationship)
loses our values and stays, a node with its key. A value that someone has edited is theirs.
"""

from functools import partial
from operator import itemgetter

from neorec import progress
from neorec.database import kinds, meaning
from neorec.database.batching import batches
from neorec.database.ingest.nodes import MARK, edited, without
from neorec.database.kinds import Kind
from neorec.database.session import Key, Row, Session, Transaction

BATCH = 25_000  # relationships in one transaction
LIMIT = 2 * BATCH  # binds only for a node with very many
NODES = 2_000


def remove(session: Session) -> int:
    """Returns how many of neorec's nodes stay because others have added to them."""
    mapping, loaded = session.mapping, meaning.recorded(session)
    users, movies = kinds.users(mapping), kinds.movies(mapping)
    linked = *kinds.linked(mapping), *map(kinds.of_link, loaded.get("links", ()))
    every = users, movies, *linked
    found = {kind: session.read(kind.statement("remove/candidates")) for kind in every}
    of_users = [*mapping.events, *loaded.get("rated", ()), *loaded.get("friends", ())]
    leaving = [  # from which nodes, of which types, and the properties that a load writes on them
        (users, of_users, [mapping.rating, mapping.timestamp]),
        (movies, [kind.link for kind in linked if kind.name != "tag"], []),
        (users, ["APPLIED"], ["movie", "timestamp"]),
        (movies, ["TAGGED"], ["timestamp"]),
    ]
    degree = itemgetter("degree")
    total = sum(degree(row) for kind, _, _ in leaving for row in found[kind])
    with progress.task("Deleting the earlier data", total) as advance:
        for kind, types, values in leaving:
            scope = {"types": types, "blank": dict.fromkeys(values), "limit": LIMIT}
            statement = kind.statement("remove/relationships")
            for rows in batches(filter(degree, found[kind]), degree, BATCH):
                keys = [row["key"] for row in rows]
                while session.write(statement, keys=keys, **scope)[0]["removed"] == LIMIT:
                    pass
                advance(sum(map(degree, rows)))
        return sum(
            session.transact(partial(_remove_nodes, kind, rows[start : start + NODES]))
            for kind, rows in found.items()
            for start in range(0, len(rows), NODES)
        )


def _remove_nodes(kind: Kind, rows: list[Row], tx: Transaction) -> int:
    keys = [row["key"] for row in rows]
    _disown_edits(kind, keys, tx)
    staying = tx.run(kind.statement("remove/nodes"), keys=keys, name=kind.key)
    changes = [
        dict.fromkeys(set(row["ours"]) - {kind.key}) | ({MARK: [kind.key]} if row["made"] else {})
        for row in staying
    ]
    if staying:
        tx.run(
            kind.statement("load/nodes-update"),
            keys=[row["key"] for row in staying],
            changes=changes,
        )
    return sum(row["made"] for row in staying)


def _disown_edits(kind: Kind, keys: list[Key], tx: Transaction) -> None:
    changes = {}
    for row in tx.run(kind.statement("remove/loaded-values"), keys=keys):
        if theirs := edited(row["ours"], dict(zip(row["ours"], row["values"], strict=True))):
            changes[row["key"]] = {MARK: without(row["ours"], theirs)}
    if changes:
        tx.run(kind.statement("load/nodes-update"), keys=[*changes], changes=[*changes.values()])
