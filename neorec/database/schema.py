"""The indexes that finding a node by its key needs."""

from collections.abc import Iterable

from neorec import progress
from neorec.database import kinds
from neorec.database.kinds import Kind
from neorec.database.session import Session


def ensure_indexes(session: Session, others: Iterable[Kind] = ()) -> None:
    """Index the keys of the users, the movies and these other nodes, where that is not done.

    A label with no nodes yet gets a uniqueness constraint. One that has nodes gets a plain index,
    which puts no new rule on whoever wrote them.
    """
    indexed = {(row["label"], row["key"]) for row in session.read("schema/indexes")}
    mapping = session.mapping
    for kind in dict.fromkeys([kinds.users(mapping), kinds.movies(mapping), *others]):
        if (kind.label, kind.key) in indexed:
            continue
        if session.read(kind.statement("graph/count-nodes"))[0]["nodes"]:
            progress.log.info("Creating an index on :%s(%s), which had none.", kind.label, kind.key)
            session.once(kind.statement("schema/create-index"))
            session.read("schema/await-indexes")
        else:
            session.once(kind.statement("schema/create-constraint"))
