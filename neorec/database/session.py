"""A connection to one database, which runs the files of cypher/ under one mapping."""

import copy
import itertools
import logging
import os
import re
from collections import abc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import neo4j

from neorec.database import statements
from neorec.database.failures import explained
from neorec.database.mapping import Mapping
from neorec.database.statements import Statement
from neorec.errors import Unavailable
from neorec.localdb import Address

T = TypeVar("T")
Row = dict[str, Any]
Key = str | int

OLDEST = (5, 23)  # the first with `CALL (x) { ... }`
CONNECT_SECONDS = 5
RETRY_SECONDS = 15
LIFETIME_SECONDS = 50 * 60  # Aura cuts a connection that has been idle for an hour.
IDLE_SECONDS = 60  # A connection that has been idle for longer is tried before it is used.
WRITE_SECONDS = 600  # The server then ends a vanished run's transaction, and frees its locks.
READS = 10
LEASES = 16  # how many transactions of one run can write at once

# Without a handler, logging prints the driver's notes on each retry to the terminal.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class _Column(list):
    """The driver spells out every parameter for its log, even one that is off. That is slow."""

    def __repr__(self) -> str:
        return f"<{len(self)} values>"


@dataclass(frozen=True)
class Transaction:
    """Statements that take effect together or not at all."""

    inner: neo4j.ManagedTransaction | neo4j.Transaction
    mapping: Mapping
    is_retry: bool = False  # An earlier attempt may have committed unbeknown to us.

    def of_kind(self, path: str) -> "Transaction":
        """The same transaction, in which this kind of event stands as the goal and alone."""
        return replace(self, mapping=replace(self.mapping, rated=path, other_events=()))

    def run(self, name: Statement, /, **parameters: Any) -> list[Row]:
        return list(self.stream(name, **parameters))

    def stream(self, name: Statement, /, **parameters: Any) -> Iterator[Row]:
        """The rows of a statement, as they arrive."""
        sent = {key: _Column(x) if type(x) is list else x for key, x in parameters.items()}
        return map(dict, self.inner.run(statements.text(name, self.mapping), sent))


class Session:
    """Safe to share between threads. Given a run's `lease`, it writes under that run's lock."""

    def __init__(
        self,
        address: Address,
        mapping: Mapping,
        lease: str | None = None,
        retry_seconds: float = RETRY_SECONDS,
    ) -> None:
        self.address = address
        self.configured = mapping
        self.lease = lease  # set by `lock.writing`
        self._turns = itertools.count(os.getpid())
        self._sample_keys: Row = {}
        self._completed: dict[tuple[Mapping, frozenset[str]], Mapping] = {}
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()  # read our writes on a cluster
        self.driver = neo4j.GraphDatabase.driver(
            address.uri,
            auth=(address.username, address.password) if address.password else None,
            connection_timeout=CONNECT_SECONDS,
            connection_acquisition_timeout=2 * CONNECT_SECONDS,
            max_connection_lifetime=LIFETIME_SECONDS,
            liveness_check_timeout=IDLE_SECONDS,
            max_transaction_retry_time=retry_seconds,
            initial_retry_delay=0.1,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )

    @classmethod
    def open(cls, address: Address, mapping: Mapping) -> "Session":
        """Connect, and fail at once if the server is away, refuses the login or is too old."""
        with explained(address, connected=False), ExitStack() as on_failure:
            try:
                session = on_failure.enter_context(cls(address, mapping))
                with session.connection() as connection:
                    answer = connection.run("RETURN 1").consume()
            except ValueError as error:  # what the driver raises for an unknown host
                raise neo4j.exceptions.ServiceUnavailable from error
            require_supported(answer.server.agent)
            session.address = replace(address, database=answer.database or address.database)
            on_failure.pop_all()
        return session

    @property
    def mapping(self) -> Mapping:
        """The `configured` mapping, completed by what loads have recorded in the graph."""
        key = self.configured, self.configured.given
        if (found := self._completed.get(key)) is None:
            found = self._completed[key] = self.configured.completed(self.stored_meaning())
        return found

    def stored_meaning(self) -> Row:
        """What loads have recorded about the data under this mapping, if anything."""
        mapping = self.configured
        names = {"user": mapping.user, "movie": mapping.movie, "rated": mapping.rated}
        with explained(self.address), self.connection() as connection:
            rows = connection.execute_read(
                lambda inner: Transaction(inner, mapping).run("meaning/read", **names)
            )
        return rows[0]["meaning"] if rows else {}

    def mapped(self, overrides: abc.Mapping[str, Any]) -> "Session":
        """The same connection, and the lock if it is held now, under a recommender's mapping."""
        other = copy.copy(self)
        other.configured = self.configured.overridden(overrides)
        other._sample_keys = {} if overrides else self._sample_keys
        return other

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.driver.close()

    def connection(self) -> neo4j.Session:
        """One of the driver's own sessions on this database."""
        database = self.address.database or None
        return self.driver.session(database=database, bookmark_manager=self._bookmarks)

    def read(self, name: Statement, /, **parameters: Any) -> list[Row]:
        """The rows of a statement that changes nothing."""
        return self.transact(lambda tx: tx.run(name, **parameters), write=False)

    def read_settled(self, name: Statement, /, **parameters: Any) -> list[Row]:
        """The same, with each stored list whole. See `settled`."""
        return settled(lambda: self.read(name, **parameters))

    def write(self, name: Statement, /, **parameters: Any) -> list[Row]:
        """Run a statement in a transaction of its own. It must be safe to run twice."""
        return self.transact(lambda tx: tx.run(name, **parameters))

    def transact(
        self, work: Callable[[Transaction], T], write: bool = True, seconds: float = WRITE_SECONDS
    ) -> T:
        """Run `work` in one transaction, and again after a deadlock or a lost connection.

        A commit whose answer was lost is run again too, so `work` must be safe to run twice.
        A run's write may take so many `seconds`.
        """
        # Every attempt locks the same lease, and so waits for the outcome of the one before.
        slot = next(self._turns) % LEASES
        attempts, mapping = itertools.count(), self.mapping

        def attempt(inner: neo4j.ManagedTransaction) -> T:
            tx = Transaction(inner, mapping, is_retry=next(attempts) > 0)
            if write and self.lease:
                self._hold_lease(tx, slot)
            return work(tx)

        if write and self.lease:
            attempt = neo4j.unit_of_work({"neorecLease": self.lease}, seconds)(attempt)

        def execute() -> T:
            with self.connection() as connection:
                return (connection.execute_write if write else connection.execute_read)(attempt)

        with explained(self.address):
            try:
                return execute()
            except neo4j.exceptions.IncompleteCommit:  # which the driver dare not retry
                return execute()

    @contextmanager
    def held_open(self, metadata: Row, seconds: float = 0) -> Iterator[Transaction]:
        """A transaction on a connection of its own that is never committed. 0 is no limit."""
        with explained(self.address), self.connection() as connection:
            yield Transaction(connection.begin_transaction(metadata, timeout=seconds), self.mapping)

    def run(self, cypher: str, parameters: Row | None = None) -> list[Row]:
        """Run Cypher as it stands, once, committing as it goes. Nodes come as their properties."""
        with explained(self.address), self.connection() as connection:
            return connection.run(cypher, parameters).data()

    def once(self, name: Statement, /, **parameters: Any) -> list[Row]:
        """Run a statement with no retry and under no lease."""
        return self.run(statements.text(name, self.mapping), parameters)

    def read_now(self, name: Statement, /, **parameters: Any) -> list[Row]:
        """`read` in one round trip instead of three. In a cluster the leader answers."""
        cypher = statements.text(name, self.mapping)
        with suppress(Unavailable), explained(self.address), self.connection() as connection:
            return list(map(dict, connection.run(cypher, parameters)))
        return self.read(name, **parameters)

    def user_key(self, id: str | int) -> Key:
        """A user's id as the graph stores it: text, or an integer."""
        return self._key("user", str(id))

    def movie_key(self, id: str | int) -> Key:
        """A movie's id as the graph stores it."""
        return self._key("movie", str(id))

    def forget_keys(self) -> None:
        """Look at the graph's keys and meaning anew, since its nodes may have been replaced."""
        self._completed.clear()
        self._sample_keys.clear()

    def forget_database(self) -> None:
        """Go on with a database that has been replaced, and whose commits are numbered anew."""
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self.forget_keys()
        self.read("graph/size")  # Unlike `once`, a read outlives the old server's connections.

    def _key(self, kind: str, id: str) -> Key:
        if not (samples := self._sample_keys.copy()):  # Another thread may forget them.
            self._sample_keys |= (samples := self.read("graph/sample-keys")[0])
        whole = isinstance(samples[kind], int | float) and re.fullmatch(r"0|-?[1-9][0-9]{0,18}", id)
        return int(id) if whole and abs(int(id)) < 2**63 else id

    def _hold_lease(self, tx: Transaction, slot: int) -> None:
        if not tx.run("lock/lease-hold", lease=self.lease, slot=slot):
            raise Unavailable(
                "This run lost its lock on the database and another has taken over. "
                "Run the same command again."
            )


def settled(read: Callable[[], T]) -> T:
    """Read until two answers in a row agree, which needs no lock and no right to write.

    A read that overlaps a commit can see part of it. Its bookmark makes the next read wait for all
    of that commit, so a list that both see is whole. Only data that keeps changing ends the tries.
    """
    answer = read()
    for _ in range(READS):
        answer, before = read(), answer
        if answer == before:
            break
    return answer


def require_supported(agent: str) -> None:
    """Refuse a server, named as in `Neo4j/5.26.0`, that cannot run neorec's Cypher."""
    version = tuple(map(int, re.findall(r"\d+", agent.partition("/")[2])[:2]))
    if version < OLDEST:
        oldest = ".".join(map(str, OLDEST))
        raise Unavailable(f"The server is {agent}, and neorec needs {oldest} or later. Upgrade it.")
