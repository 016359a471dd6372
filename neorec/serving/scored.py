"""One scored recommender, which answers from its model or, where they suffice, its stored lists."""

import threading
import time
from dataclasses import replace

from neorec import database, progress, serving
from neorec.database import catalogue
from neorec.database.history import CurrentUser
from neorec.database.scores import models
from neorec.database.session import Row, Session
from neorec.errors import NeorecError, Unavailable
from neorec.ranking.filters import Filters
from neorec.serving.movies import Movies
from neorec.serving.stored import Stored

RETRY_SECONDS = 10  # between tries to open a model


class Scored:
    """A run, with its lists in the graph and its model, which is opened when it is first wanted."""

    def __init__(self, session: Session, run: Row, movies: Movies) -> None:
        self.session, self.run, self.movies = session, run, movies
        self.name: str = run["method"]
        self.stored = Stored(session, run, movies)
        self.where = catalogue.conditions(session, run)
        self.problem: NeorecError | None = None  # why a model that was saved would not open
        self._conditions = Filters.of(where=self.where).where
        self._live: serving.live.Live | None = None
        self._tried: float | None = None
        self._lock, self._said = threading.Lock(), set[str]()

    @property
    def is_wanted(self) -> bool:
        """Whether a question has needed the model."""
        return self._tried is not None

    @property
    def live(self) -> "serving.live.Live | None":
        """The model, or None if this machine cannot have it."""
        if self._tried is None:
            with self._lock:
                if self._tried is None:
                    self._open()
        return self._live

    def prepare(self) -> None:
        """Open the model, or try to again, and put some questions to it."""
        with self._lock:
            if self._live or (self._tried and time.monotonic() < self._tried + RETRY_SECONDS):
                return
            self._open()
        if self._live:
            self._live.rehearse(self.movies.catalogue.get())

    def ruled(self, filters: Filters) -> Filters:
        """A caller's filters with ids in place of titles, and with the mapping's conditions."""
        ids_of, where = self.movies.ids_of, filters.where + self._conditions
        among = filters.among and ids_of(filters.among)
        return replace(filters, exclude=ids_of(filters.exclude), among=among, where=where)

    def do_without_model(self, sufficient: bool = False) -> None:
        """Say that the graph alone answers. A model that is damaged is an error, unless the graph's
        answer is `sufficient`."""
        if self.problem and not sufficient:
            raise type(self.problem)(str(self.problem))
        self.say(
            str(self.problem or "")
            or f"This machine has no saved model of {self.name}, so this is only what the graph "
            f"stores. `neorec score -m {self.name}` saves one, and NEOREC_MODELS shares it."
        )

    def say(self, message: str) -> None:
        """Warn, once for each run."""
        if message not in self._said:
            self._said.add(message)
            progress.log.warning("%s", message)

    def seen_by(self, user: CurrentUser) -> list[str]:
        """The movies that a user is not to be offered again."""
        return [] if self.run.get("repeats") else user.had

    def _open(self) -> None:
        try:
            is_complete = self.run["status"] == "complete"
            if model := is_complete and models.load(self.session, self.run):
                self._live = serving.live.Live(model, database.meaning.scale_of(self.session))
            self.problem = None
        except NeorecError as error:
            self.problem = error
        except OSError as error:
            self.problem = Unavailable(f"Cannot open {self.name}'s model: {error}")
        self._tried = time.monotonic()
