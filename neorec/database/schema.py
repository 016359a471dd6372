"""The indexes and constraints that neorec needs. Only a missing one is created, so a login that
may not manage them works once they exist."""

from collections.abc import Sequence
from copy import copy

from neorec import progress
from neorec.database import kinds, statements
from neorec.database.failures import Rejected
from neorec.database.kinds import Kind
from neorec.database.session import Session
from neorec.database.statements import Statement
from neorec.errors import Unavailable


def ensure_lock_constraint(session: Session) -> None:
    """Have a second creator of the lock node wait for the first."""
    if ("NeorecLock", "name") not in _indexed(session):
        _create(session, ["lock/constraint"])


def ensure_indexes(session: Session, loading: Sequence[Kind] = (), imported: bool = False) -> None:
    """Index the keys of the users, the movies and the nodes that the caller is `loading`.

    A label that has nodes gets a plain index, which puts no new rule on whoever wrote them. One
    that the load is first to fill gets a uniqueness constraint. `imported` says that the offline
    importer may have run, whose nodes do not count.
    """
    mapping, indexed, missing = session.mapping, _indexed(session), []
    for kind in dict.fromkeys([kinds.users(mapping), kinds.movies(mapping), *loading]):
        if (kind.label, kind.key) in indexed:
            continue
        statement = kind.statement("schema/others-nodes")
        if session.read(statement, imported=imported, key=kind.key)[0]["found"]:
            progress.log.info("Creating an index on :%s(%s), which had none.", kind.label, kind.key)
            missing.append(kind.statement("schema/create-index"))
        elif kind in loading:
            missing.append(kind.statement("schema/create-constraint"))
    if missing:
        _create(session, missing)
        session.read("schema/await-indexes")


def _indexed(session: Session) -> set[tuple[str, str]]:
    return {(row["label"], row["key"]) for row in session.read("schema/indexes")}


def _create(session: Session, missing: Sequence[Statement]) -> None:
    unleased = copy(session)
    unleased.lease = None  # One transaction cannot change both data and the schema.
    try:
        for statement in missing:
            unleased.write(statement)
    except Rejected as error:
        if not error.code.endswith("Forbidden"):
            raise
        texts = (f"{statements.text(x, session.mapping).strip()};" for x in missing)
        cause = f"The login {session.address.username!r} may not create indexes or constraints."
        remedy = "Have an administrator run this once:"
        raise Unavailable("\n".join([f"{cause} {remedy}", *texts])) from error
