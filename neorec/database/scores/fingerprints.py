"""One number per user that moves whenever their ratings do, whoever changed them.

The server works them out, so finding the changed users moves no rating over the network, and
nothing is written on the users' own nodes.
"""

from neorec.database.session import Key, Row, Session, Transaction

Fingerprints = dict[str, int]


def current(session: Session) -> Fingerprints:
    """The fingerprint of each user who has a rating."""
    return _by_user(session.read("fingerprints/current", key=None)[0])


def save(tx: Transaction, run: Row, fingerprints: Fingerprints) -> None:
    """Record the ratings that a run's lists stand for."""
    users, totals = list(fingerprints), list(fingerprints.values())
    tx.run("fingerprints/save", run=run["run"], method=run["method"], users=users, totals=totals)


def saved(session: Session, run: Row) -> Fingerprints | None:
    """None for a model that was handed to `publish`: when its ratings were read is unknown."""
    rows = session.read("fingerprints/saved", run=run["run"], method=run["method"])
    return _by_user(rows[0]) if rows else None


def changed(run: Row, then: Fingerprints, now: Fingerprints) -> list[str]:
    """The users whose fingerprint moved, and those whom an unfinished refresh may have reached."""
    return sorted({user for user, _ in then.items() ^ now.items()}.union(run.get("pending", ())))


def unchanged(session: Session, run: Row, key: Key) -> bool:
    """Whether one user's events are those that the run's list stands for. False if unknown."""
    names = {"run": run["run"], "method": run["method"]}
    then = session.read("fingerprints/saved-one", id=str(key), **names)
    now = session.read("fingerprints/current", key=key)[0]["totals"]
    return bool(now) and now == [row["total"] for row in then] and "pending" not in run


def _by_user(row: Row) -> Fingerprints:
    return dict(zip(row["users"], row["totals"], strict=True))
