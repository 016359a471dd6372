"""One writer at a time, and a dead one blocks nothing.

The lock is a node under a uniqueness constraint, created in a transaction that is never committed.
The server makes a second creator wait, and lets it go as soon as the first one's connection ends.

That connection can end while its run lives on, and a killed run can leave a commit on its way. So
each holder also replaces the lease nodes, and each of its write transactions first locks one of its
own. A new holder thus waits for transactions under way, and the old one can start no more.
"""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from neorec import progress
from neorec.database.session import LEASES, Session
from neorec.errors import NeorecError

POLL_SECONDS = 0.1


def holder(session: Session) -> str | None:
    """The job of the live run that holds the lock, if there is one."""
    # Not a read, which a cluster would send to a member that knows nothing of the lock.
    rows = session.once("lock/holder", database=session.address.database)
    return rows[0]["job"] if rows else None


@contextmanager
def writing(session: Session, job: str = "write") -> Iterator[None]:
    """Be the only neorec run that writes, after waiting for any other. May be nested."""
    if session.lease:
        yield
        return
    _wait_for_turn(session)
    session.write("lock/constraint")
    with session.held_open(neorec=job) as lock:
        lock.run("lock/take")
        lease = uuid.uuid4().hex
        session.write("lock/lease-take", lease=lease, slots=LEASES)
        try:
            session.lease = lease
            session.forget_keys()  # The last holder may have loaded other data.
            yield
        finally:
            session.lease = None
            with suppress(NeorecError):  # With the server away, the next holder clears them.
                session.once("lock/lease-release", lease=lease)


def _wait_for_turn(session: Session) -> None:
    if job := holder(session):
        progress.log.info("Waiting for another neorec run (%s) to finish.", job)
        while holder(session):
            time.sleep(POLL_SECONDS)
