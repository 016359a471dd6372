"""Answers from what a run wrote into the graph, which need no model."""

from dataclasses import dataclass
from itertools import islice

from neorec.database import catalogue, values
from neorec.database.scores import fingerprints, runs
from neorec.database.session import Row, Session
from neorec.ranking.filters import Filters
from neorec.serving.movies import Movies
from neorec.serving.request import Request


@dataclass(frozen=True, eq=False)
class Stored:
    """One run's SCOREs and SIMILARs. Movies and users come and go by id."""

    session: Session
    run: Row
    movies: Movies

    def offers(self, user: str, request: Request) -> tuple[list[Row], bool]:
        """A page of a user's list, and whether a longer list would add nothing to it."""
        stored = self._list(user)
        page = self._page([row for row in stored if not row["seen"]], request)
        top = stored[0]["top"] if stored else 0  # of the run that wrote it, which may be newer
        return page, len(page) == request.k or self._is_uncut(stored, top)

    def has_list(self, user: str) -> bool:
        return bool(self._list(user))

    def is_current(self, user: str) -> bool:
        """Whether a user's list is what the model would make of their history now."""
        return fingerprints.unchanged(self.session, self.run, self.session.user_key(user))

    def match_model(self, where: list[str]) -> bool:
        """Whether today's model made the lists, without the very movies that `where` keeps out."""
        if self.run.get("refitted"):
            return False
        barred = catalogue.barred(self.movies.catalogue.get(), where) if where else []
        return catalogue.digest(barred) == self.run.get("barred", "")

    def popular(self, request: Request) -> list[Row]:
        counts = self.movies.popular.get()
        rows = ({"movie": id, "score": float(count)} for id, count in counts.items())
        return list(islice(self.movies.passing(rows, request.filters), request.offset, request.end))

    def votes(self, liked: list[str], request: Request) -> list[Row]:
        """A list made of the SIMILAR neighbours of some movies."""
        keys = list(map(self.session.movie_key, liked))
        return self._page(self._read("serve/votes", liked=keys), request)

    def similar(self, movie: str, k: int, filters: Filters) -> tuple[list[Row], bool]:
        """A movie's neighbours, and whether a longer list would add nothing."""
        stored = self._read("serve/similar", key=self.session.movie_key(movie))
        page = self._page(stored, Request(k, filters=filters))
        return page, len(page) == k or self._is_uncut(stored, runs.NEIGHBOURS)

    def audience(self, movie: str, k: int) -> list[Row]:
        """The users whose lists hold a movie."""
        key, repeats = self.session.movie_key(movie), self.run.get("repeats", False)
        rows = self.session.read_settled(
            "serve/audience", key=key, method=self.run["method"], repeats=repeats, k=k
        )
        return [row | {"user": id} for row in rows for id in values.ids([row["user"]])]

    def account(self, user: str, movie: str) -> tuple[float, list[Row]] | None:
        """A stored score, split into its parts' shares, its reasons, and the rest."""
        if not (stored := next((x for x in self._list(user) if x["movie"] == movie), None)):
            return None
        name, exact = self.run["method"], self.run["exact"]
        shares, amounts = stored["shares"], stored["contributions"]
        kind = "contribution" if exact and not shares else "evidence"
        entries: list[tuple] = [
            (part, "share", None, x) for part, x in zip(stored["parts"], shares or (), strict=False)
        ]
        entries += [(name, kind, id, x) for id, x in zip(stored["because"], amounts, strict=True)]
        rest = stored["score"] - sum(shares or amounts)
        if exact and abs(rest) > 1e-5 * abs(stored["score"]):
            entries.append((name, "rest", None, rest))
        columns = "part", "kind", "movie", "contribution"
        return stored["score"], [dict(zip(columns, entry, strict=True)) for entry in entries]

    def _is_uncut(self, stored: list[Row], most: int) -> bool:
        """Whether a list is short because the model had no more, and not by a deleted movie."""
        return 0 < len(stored) < most and not fingerprints.movies_changed(
            self.run, fingerprints.graph_facts(self.session)
        )

    def _list(self, user: str) -> list[Row]:
        return self._read("serve/list", key=self.session.user_key(user))

    def _read(self, statement: str, **parameters: object) -> list[Row]:
        """Rows whose `movie`, and any `because`, are ids."""
        return [
            row | {"movie": id, "because": values.ids(row.get("because") or [])}
            for row in self.session.read_settled(statement, method=self.run["method"], **parameters)
            for id in values.ids([row["movie"]])
        ]

    def _page(self, rows: list[Row], request: Request) -> list[Row]:
        return list(self.movies.passing(rows, request.filters))[request.offset : request.end]
