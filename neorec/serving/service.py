"""The one object that answers, for the command line, Python and HTTP alike."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import neorec
from neorec import database, serving
from neorec.arguments import checked_length, one_id
from neorec.database import history
from neorec.database.history import CurrentUser
from neorec.database.session import Session
from neorec.errors import InvalidInput, NeorecError, NotFound, option
from neorec.ranking.filters import Filters
from neorec.serving import lookup, questions
from neorec.serving.answer import NEWCOMER, Answer
from neorec.serving.request import Request
from neorec.serving.scored import Scored
from neorec.serving.watcher import Snapshot, Watcher


class Person(NamedTuple):
    """Whom a question is about: a user's id, some liked movies, or a history to read."""

    user: str | int | None = None
    liked: tuple[str, ...] = ()
    history: Any = None
    encoding: str | None = None  # of the history's file


class Service:
    """Keeps the models and the movies in memory, and asks Neo4j for one history per question.

    Its first question may be its only one, so that opens no model that it can do without. If a
    question shows that a run has ended, or that movies came or went, it `waits` for the new
    state. A service that must not wait goes on with the old one until its watcher has the new.
    """

    def __init__(self, session: Session, waits: bool = True) -> None:
        self.session, self.waits, self.watcher = session, waits, Watcher(session)
        self._questions = 0

    def warm_up(self) -> None:
        """Open the best recommender's model now, if there is one and the database is there."""
        self._questions += 1
        with suppress(NeorecError):
            scored, _, _ = self.present(None)
            scored.prepare()
            if not scored.live:
                scored.do_without_model(sufficient=True)

    def close(self) -> None:
        self.watcher.stop()

    def forget_movies(self) -> None:
        """Have the next question read them anew."""
        for movies in self.watcher.snapshot.movies.values():
            movies.expect(-1)

    def ping(self) -> None:
        """Raise `Unavailable` unless the database answers."""
        self.watcher.require_contact()
        self.session.read_now("serve/ping")

    def recommend(self, person: Person, method: str | None, request: Request) -> Answer:
        scored, user, snapshot = self._meet(person, method, request.visit)
        voter = snapshot.choose(self.session.mapping, None, similar=True)
        return _of(scored, questions.recommend(scored, voter, user, request, self._questions > 1))

    def explain(
        self, person: Person, movie: str | int, method: str | None, visit: tuple[str, ...]
    ) -> Answer:
        scored, user, _ = self._meet(person, method, visit)
        return _of(scored, questions.explain(scored, user, one_id(movie, "movie"), visit))

    def similar(self, movie: str | int, k: int, method: str | None, filters: Filters) -> Answer:
        id, k = one_id(movie, "movie"), checked_length(k)
        scored, _, _ = self.present(method, similar=True)
        return _of(scored, questions.similar(scored, id, k, filters))

    def audience(self, movie: str | int, k: int, method: str | None) -> Answer:
        id, k = one_id(movie, "movie"), checked_length(k)
        scored, _, _ = self.present(method)
        return _of(scored, questions.audience(scored, id, k))

    def present(
        self, method: str | None, user: str | None = None, similar: bool = False
    ) -> tuple[Scored, list[CurrentUser], Snapshot]:
        """A recommender, and the user as they are now. As a rule that takes one statement."""
        watcher, ids = self.watcher, [] if user is None else [user]
        self._questions += 1
        if self._questions > 1:
            watcher.start()
        if not self.waits:
            watcher.require_contact()
        while True:
            snapshot = watcher.snapshot
            try:
                scored = snapshot.choose(self.session.mapping, method, similar)
            except NotFound:  # Perhaps it has been scored since, or this is the first question.
                watcher.follow(history.read(self.session).runs, prepare=not self.waits)
                if watcher.snapshot is snapshot:
                    raise
                continue
            now = history.read(scored.session, ids)
            if not self.waits or now.runs == snapshot.mark:
                break
            watcher.follow(now.runs)
        if self.waits:
            scored.movies.expect(now.movies)
        if user is not None and not now.users:
            raise lookup.no_user(user)
        return scored, now.users, snapshot

    def _meet(
        self, person: Person, method: str | None, visit: tuple[str, ...]
    ) -> tuple[Scored, CurrentUser, Snapshot]:
        given = (person.user is not None) + bool(person.liked) + (person.history is not None)
        if given > 1 or not (given or visit):
            ways = f"a user's id, {option('liked')} or {option('history')}"
            raise InvalidInput(f"Give one of these: {ways}. Or give only {option('visit')}.")
        id = None if person.user is None else one_id(person.user, "user")
        scored, users, snapshot = self.present(method, id)
        if users:
            return scored, users[0], snapshot
        if person.history is not None:
            movies = partial(_movies, scored)
            return (
                scored,
                serving.histories.given(person.history, movies, person.encoding),
                snapshot,
            )
        liked = dict.fromkeys(scored.movies.ids_of(person.liked))
        return scored, CurrentUser.liking(NEWCOMER, list(liked)), snapshot


def _movies(scored: Scored) -> "neorec.Dataset":
    """What a file's rows are matched with. It also has the scale that their stars are moved to."""
    return scored.live.model.training if scored.live else database.export.export(scored.session, [])


def _of(scored: Scored, answer: Answer) -> Answer:
    answer.run = scored.run["run"]
    return answer
