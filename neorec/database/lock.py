"""The lock that lets one run write at a time, and that a dead run does not keep.

The lock is a node under a uniqueness constraint, created in a transaction that is never committed.
The server makes a second creator wait, and lets it go as soon as the first one's connection ends.

That connection can end while its run lives on, and a killed run can leave a commit on its way. So
each holder also replaces the lease nodes, and each of its write transactions first locks one of its
own. A new holder thus waits for transactions under way, and the old one can start no more.

A holder can also vanish with its connection open, as when its machine loses power. So it writes a
heartbeat, and the next run ends the transactions of one that has fallen silent.
"""

import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from neorec import progress
from neorec.database import schema
from neorec.database.failures import Rejected, explained
from neorec.database.session import LEASES, Row, Session, Transaction
from neorec.errors import NeorecError, Unavailable

POLL_SECONDS = 0.1
BEAT_SECONDS = 10
SILENT_SECONDS = 90  # after which a holder counts as gone
PROBE_SECONDS = 10


def holder(session: Session) -> str | None:
    """The job of the live run that holds the lock, if there is one."""
    # Not reads, which a cluster would send to a member that knows nothing of the lock.
    visible = session.once("lock/holder", database=session.address.database)
    beat = _last_beat(session)
    if beat and beat["silence"] > SILENT_SECONDS:
        return None
    if visible:
        return visible[0]["job"]
    # Only an administrator sees another login's transactions.
    return beat["job"] if beat and beat["login"] != session.address.username else None


@contextmanager
def writing(session: Session, job: str = "write") -> Iterator[None]:
    """Be the only neorec run that writes, after waiting for any other. May be nested."""
    if session.lease:
        yield
        return
    lease, signature = uuid.uuid4().hex, {"login": session.address.username}
    with progress.labelled(job), ExitStack() as held:
        _wait_for_turn(session)
        schema.ensure_lock_constraint(session)
        lock = held.enter_context(session.held_open({"neorec": job, "neorecLease": lease}))
        lock.run("lock/take")
        signature |= {"job": job, "host": socket.gethostname()}
        session.write("lock/lease-take", lease=lease, slots=LEASES, **signature)
        held.callback(_release, session, lease)
        held.enter_context(_beating(session, lock, lease))
        session.lease = lease
        session.forget_keys()  # The last holder may have loaded other data.
        yield


def _release(session: Session, lease: str) -> None:
    session.lease = None
    with suppress(NeorecError):  # With the server away, the next holder clears them.
        session.once("lock/lease-release", lease=lease)


@contextmanager
def _beating(session: Session, lock: Transaction, lease: str) -> Iterator[None]:
    """Show that this run lives, and keep the lock's connection from being cut as idle."""
    ended = threading.Event()

    def beat() -> None:
        while not ended.wait(BEAT_SECONDS):
            with suppress(NeorecError):
                session.once("lock/beat", lease=lease)
            with suppress(NeorecError), explained(session.address):
                lock.run("lock/ping")

    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        yield
    finally:
        ended.set()
        heart.join()


def _wait_for_turn(session: Session) -> None:
    if job := holder(session):
        host = (_last_beat(session) or {}).get("host", "another machine")
        progress.log.info(
            f"Waiting for another neorec run ({job}, on {host}) to finish. If it gives no sign of "
            f"life for {SILENT_SECONDS} seconds, this one takes over."
        )
        while holder(session):
            time.sleep(POLL_SECONDS)
    if (beat := _last_beat(session)) and beat["silence"] > SILENT_SECONDS:
        _evict(session, beat)


def _evict(session: Session, beat: Row) -> None:
    """End what is left of a silent run, or say who can."""
    run = f"A neorec run ({beat['job']}, on {beat['host']}) has been silent for "
    run += f"{beat['silence']:,.0f} seconds"
    if session.once("lock/terminate", lease=beat["lease"]):
        progress.log.warning("%s. Taking over its lock.", run)
    try:
        with session.held_open({}, PROBE_SECONDS) as probe:
            probe.run("lock/take")
    except Rejected as error:
        if (_last_beat(session) or {}).get("lease") == beat["lease"]:  # Nobody has come since.
            raise Unavailable(
                f"{run}, and still holds the lock. Run this command once as {beat['login']!r} or "
                "as an administrator, who may end that run's transactions."
            ) from error


def _last_beat(session: Session) -> Row | None:
    return next(iter(session.once("lock/last-beat")), None)
