"""The object that answers: from the stored lists where they suffice, and else from the model."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import neorec
from neorec import database, progress, serving
from neorec.database.scores import models, runs
from neorec.database.session import Row, Session
from neorec.errors import NotFound
from neorec.ranking.filters import Filters
from neorec.serving import answer, lookup
from neorec.serving.answer import Answer

EVERY = 2**31 - 1  # a length that cuts nothing


@dataclass(frozen=True)
class Service:
    """The answers of one scored recommender. Movies are named by id or by title."""

    session: Session  # under the recommender's mapping
    run: Row

    @classmethod
    def of(cls, session: Session, method: str | None, similar: bool = False) -> "Service":
        """For the recommender of that name, or else the best one scored."""
        run = lookup.scored(session, method, similar)
        return cls(runs.session_of(session, run), run)

    @property
    def name(self) -> str:
        return self.run["method"]

    @cached_property
    def model(self) -> "neorec.FittedModel | None":
        """The saved model, or a remark that the answer must do without."""
        if (model := models.current(self.session, self.name)) is None:
            progress.log.warning(
                f"This machine has no saved model of {self.name}, so this is only what the graph "
                f"stores. `neorec score -m {self.name}` saves one."
            )
        return model

    def for_user(self, id: str, k: int, filters: Filters, variety: float) -> Answer:
        """The best unseen movies for a user of the graph."""
        session, filters = self.session, self._by_id(filters)
        user = lookup.user(session, id)
        if not user.has_history:
            popular = self._passing(session.read("serve/popular", k=_cut(k, filters)), k, filters)
            return answer.offers(session, id, popular, answer.POPULAR, exact=False)
        stored = session.read_settled("serve/list", key=user.key, method=self.name)
        rows = self._passing([row for row in stored if not row["seen"]], k, filters)
        nothing_was_cut = stored and len(stored) < stored[0]["top"]
        if variety or not (len(rows) == k or nothing_was_cut):
            if self.model and (now := serving.live.for_user(session, self.model, id)):
                return self._offers(id, now.recommend(k, filters, variety))
            if not stored:
                progress.log.info("User %s has no stored list yet. `neorec score` makes one.", id)
                return self._voted(database.export.export(session, [id]), k, filters)
        return self._offers(id, rows)

    def for_history(self, history: Any, k: int, filters: Filters, variety: float) -> Answer:
        """The same for someone new. `history` is what `live.history_of` takes."""
        filters = self._by_id(filters)
        history = serving.live.history_of(self.session, self.model, history)
        if not self.model:
            return self._voted(history, k, filters)
        now = serving.live.for_history(self.session, self.model, history)
        return self._offers(now.user, now.recommend(k, filters, variety))

    def explain(self, id: str, movie: str) -> Answer:
        """One score, split up: in full by the model, and else as far as the graph stores it."""
        session = self.session
        user, [movie] = lookup.user(session, id), lookup.movies(session, [movie])
        if not user.has_history:
            raise NotFound(f"User {id} has no ratings, so no score: they get popular movies.")
        model = self.model if self.model and movie in self.model.data.movies.index else None
        if model and (now := serving.live.for_user(session, model, id)):
            return answer.account(session, id, movie, *now.explain(movie), self.name)
        for row in session.read_settled("serve/list", key=user.key, method=self.name):
            if str(row["movie"]) == movie:
                return answer.account(session, id, movie, row["score"], self._split(row), self.name)
        raise NotFound(
            f"{lookup.titles_of(session, [movie])[movie]} is not in user {id}'s stored {self.name} "
            f"list, and no model here can score it. Run `neorec score -m {self.name}`."
        )

    def similar(self, movie: str, k: int) -> Answer:
        """The stored SIMILAR list, or a longer one from the model."""
        session = self.session
        [movie] = lookup.movies(session, [movie])
        found = session.read_settled(
            "serve/similar", key=session.movie_key(movie), method=self.name
        )
        enough = len(found) >= k or (self.run["similar"] and len(found) < runs.NEIGHBOURS)
        if not enough and self.model and movie in self.model.data.movies.index:
            found = self.model.similar(movie, k + runs.NEIGHBOURS).to_dict("records")
            still_there = lookup.titles_of(session, [row["movie"] for row in found])
            found = [row for row in found if row["movie"] in still_there]
        return answer.neighbours(session, movie, found[:k], self.name)

    def _offers(self, user: str, rows: list[Row]) -> Answer:
        return answer.offers(self.session, user, rows, self.name, self.run["exact"])

    def _by_id(self, filters: Filters) -> Filters:
        return replace(filters, exclude=lookup.movies(self.session, filters.exclude))

    def _passing(self, rows: list[Row], k: int, filters: Filters) -> list[Row]:
        """The first k of the graph's rows that the filters allow."""
        if filters:
            catalogue = database.export.export(self.session, users=[])
            allowed = set(catalogue.movies[filters.allowed(catalogue)])
            rows = [row for row in rows if str(row["movie"]) in allowed]
        return rows[:k]

    def _voted(self, history: "neorec.Dataset", k: int, filters: Filters) -> Answer:
        """A list made of SIMILAR relationships, whichever recommender wrote them."""
        session, ratings = self.session, history.ratings
        seen = [session.movie_key(id) for id in history.movies[ratings.movie]]
        liked = [key for key, likes in zip(seen, ratings.liked, strict=True) if likes]
        method = lookup.scored(session, similar=True)["method"]
        rows = session.read_settled(
            "serve/votes", liked=liked, seen=seen, method=method, k=_cut(k, filters)
        )
        rows = self._passing(rows, k, filters)
        return answer.offers(session, history.users[0], rows, answer.VOTES, exact=False)

    def _split(self, stored: Row) -> list[Row]:
        """A stored score as its parts' shares, its reasons, and the rest."""
        exact, shares, amounts = self.run["exact"], stored["shares"], stored["contributions"]
        kind = "contribution" if exact and not shares else "evidence"
        rest = stored["score"] - sum(shares or amounts)
        entries: list[tuple] = [
            *zip(stored["parts"], repeat("share"), repeat(None), shares or ()),
            *zip(repeat(self.name), repeat(kind), map(str, stored["because"]), amounts),
        ]
        if exact and abs(rest) > 1e-5 * abs(stored["score"]):
            entries.append((self.name, "rest", None, rest))
        return [dict(zip(answer.ENTRY, entry, strict=True)) for entry in entries]


def _cut(k: int, filters: Filters) -> int:
    return EVERY if filters else k
