"""Following the graph's runs and movies, on a thread of its own and so off every request's path."""

import threading
import time
import weakref
from dataclasses import dataclass, field

from neorec import progress
from neorec.database import history
from neorec.database.mapping import Mapping
from neorec.database.scores import models, runs
from neorec.database.session import Row, Session
from neorec.errors import NeorecError, Unavailable
from neorec.serving import lookup
from neorec.serving.movies import Movies
from neorec.serving.scored import Scored

PAUSE = 1  # seconds between two looks
SILENCE = 5  # seconds without an answer, after which the database counts as away


@dataclass(frozen=True)
class Snapshot:
    """The runs at one moment. `mark` is how `history.read` describes them."""

    mark: frozenset[str] | None = None
    runs: list[Row] = field(default_factory=list)
    scored: dict[tuple, Scored] = field(default_factory=dict)
    movies: dict[Mapping, Movies] = field(default_factory=dict)

    def choose(self, mapping: Mapping, method: str | None, similar: bool = False) -> Scored:
        """The recommender of that name, or else the best one."""
        return self.scored[_identity(lookup.best_run(self.runs, mapping, method, similar))]


class Watcher:
    """Holds the latest `snapshot`. A new one takes its place only when its models are ready."""

    def __init__(self, session: Session) -> None:
        self.session, self.snapshot = session, Snapshot()
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._thread: threading.Thread | None = None
        self._silent_since: float | None = None

    def start(self) -> None:
        """Keep looking until `stop`, or until nothing else refers to this watcher."""
        if self._thread is None:
            arguments = weakref.ref(self), self._stopped
            self._thread = threading.Thread(None, _watch, "neorec-watcher", arguments, daemon=True)
            self._thread.start()

    def stop(self) -> None:
        """End the thread, and let go of the models."""
        self._stopped.set()
        if self._thread:
            self._thread.join(SILENCE)
        self.snapshot = Snapshot()

    def require_contact(self) -> None:
        """Raise if the database has stopped answering, so that no request has to find out."""
        if (since := self._silent_since) is not None and time.monotonic() > since + SILENCE:
            raise Unavailable("The database does not answer. Try again when it is back.")

    def look(self) -> None:
        """One round: new runs, models that were missing, and the movies."""
        self._silent_since = self._silent_since or time.monotonic()
        self.session.read_now("serve/ping")
        self._silent_since = None
        self.follow(history.read(self.session).runs, prepare=True)
        for scored in self.snapshot.scored.values():
            if scored.is_wanted:
                scored.prepare()
        for movies in self.snapshot.movies.values():
            movies.renew()

    def follow(self, mark: frozenset[str], prepare: bool = False) -> None:
        """Take a new snapshot, unless this one has that mark."""
        with self._lock:
            if mark != (old := self.snapshot).mark:
                new = self._taken(mark, old)
                for name in {x.name for x in old.scored.values() if prepare and x.is_wanted}:
                    if any(run["method"] == name for run in new.runs):
                        new.choose(self.session.mapping, name).prepare()
                self.snapshot = new
                models.prune_cache(self.session)

    def _taken(self, mark: frozenset[str], old: Snapshot) -> Snapshot:
        if old.mark is not None:
            self.session.forget_keys()
        new = Snapshot(mark, runs.of_mapping(self.session))
        for run in new.runs:
            session, identity = runs.session_of(self.session, run), _identity(run)
            known = new.movies.get(session.mapping) or old.movies.get(session.mapping)
            movies = new.movies[session.mapping] = known or Movies(session)
            kept = old.scored.get(identity)
            if not (kept and kept.movies is movies):
                kept = Scored(session, run, movies)
            new.scored[identity] = kept
        return new


def _identity(run: Row) -> tuple:
    """It changes whenever the model does."""
    return run["run"], run["method"], run["status"], run.get("checksum")


def _watch(reference: "weakref.ref[Watcher]", stopped: threading.Event) -> None:
    while not stopped.wait(PAUSE) and (watcher := reference()):
        try:
            watcher.look()
        except NeorecError as error:  # Questions meet the same error, and report it.
            progress.log.debug("%s", error)
        except Exception:
            progress.log.exception("Could not follow the graph.")
        del watcher
