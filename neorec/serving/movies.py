"""The graph's movies, kept in memory for a few seconds at a time."""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

from neorec.database import catalogue, values
from neorec.database.session import Row, Session
from neorec.errors import NotFound
from neorec.ranking.catalogue import Catalogue
from neorec.ranking.filters import Filters
from neorec.serving import lookup

T = TypeVar("T")

SHORTEST_PAUSE = 2  # seconds between two readings
PAUSE_PER_READING = 10  # so a large catalogue takes a tenth of the time, at most
GRACE = 3  # seconds by which `Reading.renew` may be late
IDLE = 300  # seconds without a question, after which nothing is read until the next


class Reading(Generic[T]):
    """A value from the database. `renew` keeps it fresh, so that `get` seldom has to wait."""

    def __init__(self, read: Callable[[T | None], T]) -> None:
        self.value: T | None = None
        self._read, self._lock = read, threading.Lock()
        self._used = self._due = self._expires = -float("inf")

    def get(self) -> T:
        self._used = time.monotonic()
        if self._used > self._expires:
            with self._lock:
                if time.monotonic() > self._expires:
                    self._take()
        assert self.value is not None
        return self.value

    def renew(self) -> None:
        """Read it again if it is due and in use."""
        with self._lock:
            if self._due <= time.monotonic() < self._used + IDLE:
                self._take()

    def expire(self) -> None:
        with self._lock:
            self._expires = -float("inf")

    def _take(self) -> None:
        started = time.monotonic()
        self.value = self._read(self.value)
        pause = max(SHORTEST_PAUSE, PAUSE_PER_READING * (time.monotonic() - started))
        self._due = time.monotonic() + pause
        self._expires = self._due + pause / 2 + GRACE


class Movies:
    """Those of one mapping. A question that needs only a few titles reads only those."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.catalogue: Reading[Catalogue] = Reading(self._read_catalogue)
        self.popular: Reading[dict[str, int]] = Reading(self._read_popular)  # the most rated first
        self._count = -1

    def renew(self) -> None:
        self.catalogue.renew()
        self.popular.renew()

    def expect(self, count: int) -> None:
        """Have the next use read them anew, unless there are this many."""
        if count != self._count and self.catalogue.value:
            self.catalogue.expire()
            self.popular.expire()

    def titles_of(self, ids: Iterable[str]) -> dict[str, str]:
        """The title, or else the id, of each of these movies that is in the graph."""
        if not self.catalogue.value:
            return lookup.titles_of(self.session, ids)
        now, wanted = self.catalogue.get(), set(ids)
        found = {id: now.titles[now.position[id]] for id in wanted if id in now.position}
        return found | lookup.titles_of(self.session, wanted - found.keys())  # any that are new

    def ids_of(self, names: Sequence[str]) -> tuple[str, ...]:
        """The id of each movie, which is named by its id or else by its title."""
        known = self.titles_of(names) if names else {}
        return tuple(
            name if name in known else lookup.titled(name, self.catalogue.get(), self.popular.get)
            for name in names
        )

    def passing(self, rows: Iterable[Row], filters: Filters) -> Iterable[Row]:
        """The rows whose `movie` the filters allow."""
        if not filters:
            return rows
        now = self.catalogue.get()
        allowed = [*filters.allowed(now).tolist(), False]
        return (row for row in rows if allowed[now.position.get(row["movie"], -1)])

    def _read_catalogue(self, before: Catalogue | None) -> Catalogue:
        """With the properties that conditions have asked for so far."""
        now, self._count = catalogue.read(self.session)
        for name, column in list(before.columns.items()) if before else ():
            with suppress(NotFound):  # No movie has it any more.
                now.columns[name] = column.updated(now.read(name))
        return now

    def _read_popular(self, before: object) -> dict[str, int]:
        [row] = self.session.read("serve/popular")
        return dict(zip(values.ids(row["keys"]), row["scores"], strict=True))
