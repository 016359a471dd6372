"""Telling whether the graph has changed since a run wrote its lists, whoever changed it.

A user's fingerprint is a hash of their ratings. The server computes it, so finding the changed
users sends no rating over the network. Nothing is written on the users' own nodes.
"""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from neorec.database import values
from neorec.database.scores import runs
from neorec.database.session import Key, Row, Session, Transaction

Fingerprints = dict[str, int]


@dataclass(frozen=True)
class Record:
    """What a run's NeorecFingerprints node holds."""

    totals: Fingerprints
    listless: list[str] | None  # users who have ratings and got no list; format 1 does not say
    refreshed: list[str]  # users whose list is newer than the model

    @property
    def users(self) -> set[str]:
        return {*self.totals, *self.refreshed}

    def as_fitted(self) -> Fingerprints:
        """The totals at the time of the fit. A user who was refreshed since gets 0, which no real
        total equals, and so counts as changed."""
        return self.totals | dict.fromkeys(self.refreshed, 0)

    def without(self, users: set[str]) -> "Record":
        return Record(
            {user: total for user, total in self.totals.items() if user not in users},
            self.listless and [user for user in self.listless if user not in users],
            [user for user in self.refreshed if user not in users],
        )


def current(session: Session) -> Fingerprints:
    """The fingerprint of each user who has a rating. A statement uses only one core, so two run."""

    def scan(half: int) -> Fingerprints:
        return _by_user(session.read("fingerprints/current", key=None, half=half)[0])

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(scan, 1)
        return scan(0) | other.result()


def graph_facts(session: Session) -> Row:
    """The graph's sizes, and a digest that changes if a movie is added, deleted or rekeyed."""
    movies = repr(session.read("graph/movie-keys")).encode()
    return session.read("graph/size")[0] | {"movieDigest": hashlib.sha256(movies).hexdigest()[:16]}


def movies_changed(run: Row, facts: Row) -> bool:
    if "movieDigest" not in run:  # Format 1 has only the count.
        return facts["movies"] != run["movies"]
    return facts["movieDigest"] != run["movieDigest"]


def save(tx: Transaction, run: Row, record: Record) -> None:
    totals = {"users": list(record.totals), "totals": list(record.totals.values())}
    lists = {"listless": record.listless, "refreshed": record.refreshed}
    tx.run("fingerprints/save", run=run["run"], method=run["method"], **totals, **lists)


def record_lists(
    tx: Transaction, run: Row, totals: Fingerprints | None, refreshed: Iterable[str] = ()
) -> None:
    """Once a run's lists are written: count them, and save the fingerprints behind them."""
    missing = _missing(tx, run)
    runs.update(tx, run, lists=tx.run("graph/size")[0]["users"] - len(missing))
    if totals is not None:
        save(tx, run, Record(totals, sorted(totals.keys() & missing), sorted(set(refreshed))))


def saved(session: Session, run: Row) -> Record | None:
    """None for a model that was handed to `publish`: when its ratings were read is unknown."""
    rows = session.read("fingerprints/saved", run=run["run"], method=run["method"])
    return Record(_by_user(rows[0]), rows[0]["listless"], rows[0]["refreshed"]) if rows else None


def changed(session: Session, run: Row, then: Record, now: Fingerprints) -> list[str]:
    """The users who need a new list.

    Their fingerprint has changed, or an unfinished refresh may have reached them, or they have lost
    their list, as happens to a user who is deleted and made again.
    """
    users = {user for user, _ in then.totals.items() ^ now.items()}.union(run.get("pending", ()))
    if then.listless is not None:
        missing = session.transact(lambda tx: _missing(tx, run), write=False)
        users |= (now.keys() & missing) - set(then.listless)
    return sorted(users)


def _missing(tx: Transaction, run: Row) -> list[str]:
    label = f"(:{tx.mapping.user})"
    keys = tx.run("lists/missing", method=run["method"], label=label)[0]["keys"]
    return values.ids(keys)


def unchanged(session: Session, run: Row, key: Key) -> bool:
    """Whether one user's events are those that their list was made from. False if unknown."""
    names = {"run": run["run"], "method": run["method"]}
    then = session.read("fingerprints/saved-one", id=str(key), **names)
    now = session.read("fingerprints/current", key=key, half=None)[0]["totals"]
    return bool(now) and now == [row["total"] for row in then] and "pending" not in run


def _by_user(row: Row) -> Fingerprints:
    return dict(zip(row["users"], row["totals"], strict=True))
