"""The indexes that finding a node by its key needs."""

from collections.abc import Iterable

from neorec import progress
from neorec.database.kinds import Kind
from neorec.database.session import Session


def ensure_indexes(session: Session, kinds: Iterable[Kind]) -> None:
    """Give each key that has no index one.

    A label with no nodes yet gets a uniqueness constraint. One that has nodes gets a plain index,
    which puts no new rule on whoever wrote them.
    """
    indexed = {(row["label"], row["key"]) for row in session.read("schema/indexes")}
    for kind in kinds:
        if (kind.label, kind.key) in indexed:
            continue
        if session.read(kind.statement("graph/count-nodes"))[0]["nodes"]:
            progress.log.info("Creating an index on :%s(%s), which had none.", kind.label, kind.key)
            session.once(kind.statement("schema/create-index"))
            session.read("schema/await-indexes")
        else:
            session.once(kind.statement("schema/create-constraint"))
