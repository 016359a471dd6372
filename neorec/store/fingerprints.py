"""One number per user that moves whenever their ratings do, whoever changed them.

The server works them out, so finding the changed users moves no rating over the network, and
nothing is written on the users' own nodes.
"""

import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from neorec.store.session import Row, Session, Transaction

Fingerprints = dict[str, int]

READERS = 2  # One statement keeps only one of the server's cores busy.


def current(session: Session) -> Fingerprints:
    """The fingerprint of each user who has a rating."""
    keys = session.read("movie-keys")[0]["keys"]
    salts = [(key, 1 + zlib.crc32(str(key).encode()) / 2**22) for key in keys]

    def scan(reader: int) -> Row:
        return session.read("fingerprints", salts=salts[reader::READERS])[0]

    totals: Counter[str] = Counter()
    with ThreadPoolExecutor(READERS) as pool:
        for part in pool.map(scan, range(READERS)):
            for user, total in zip(part["users"], part["totals"], strict=True):
                totals[str(user)] += total
    return dict(totals)


def save(tx: Transaction, run: str, method: str, fingerprints: Fingerprints) -> None:
    """Record the ratings that a run's lists stand for."""
    users, totals = list(fingerprints), list(fingerprints.values())
    tx.run("fingerprints-save", run=run, method=method, users=users, totals=totals)


def saved(session: Session, run: Row) -> Fingerprints | None:
    """None for a model that was handed to `publish`: when its ratings were read is unknown."""
    rows = session.read("fingerprints-saved", run=run["run"], method=run["method"])
    return dict(zip(rows[0]["users"], rows[0]["totals"], strict=True)) if rows else None


def changed(run: Row, then: Fingerprints, now: Fingerprints) -> list[str]:
    """The users whose fingerprint moved, and those whom an unfinished refresh may have reached."""
    return sorted({user for user, _ in then.items() ^ now.items()}.union(run.get("pending", ())))
