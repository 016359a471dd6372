"""`neorec.connect`, and the graph that it returns."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import pandas as pd

import neorec
from neorec import database, jobs
from neorec.database.address import locate
from neorec.database.mapping import Mapping as GraphMapping
from neorec.database.scores import models
from neorec.database.session import Row, Session
from neorec.ranking.filters import Filters, Movies, Texts, Years, movie_ids
from neorec.recommenders import named
from neorec.serving import query
from neorec.serving.answer import Answer
from neorec.serving.request import Request
from neorec.serving.service import Person, Service


def connect(
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    *,
    env_file: str | PathLike[str] | None = None,
    mapping: Mapping[str, Any] | None = None,
) -> Graph:
    """Open the graph at `uri`, else that of `env_file` or NEO4J_URI, else the managed server's.

    `mapping` overrides entries of `[graph]` in neorec.toml.

    >>> graph = neorec.connect(env_file="aura.env", mapping={"user": "Customer"})
    """
    names = GraphMapping.configured(mapping)
    return Graph(Session.open(locate(uri, username, password, database, env_file), names))


class Graph:
    """A Neo4j database of users and movies. Close it, or use it in a `with` block.

    A `method` is the name of a built-in method or of a recommender. Where it may be left out of a
    question, the best one that is scored answers. A movie is named by its id or its title.

    Keep one open for many questions, from any number of threads: it then answers from memory.
    """

    def __init__(self, session: Session, service: Service | None = None) -> None:
        self.session, self.service = session, service or Service(session)

    def __enter__(self) -> Graph:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Graph({self.session.address.uri!r})"

    def close(self) -> None:
        self.service.close()
        self.session.close()

    def load(
        self, data: neorec.Dataset | pd.DataFrame, replace: bool = False, add: bool = False
    ) -> jobs.load.Loaded:
        """Add `data` to the graph, and return what became of each kind of row.

        Args:
            data: From `neorec.read`, or a DataFrame of ratings.
            replace: First delete what neorec loaded and scored under this mapping.
            add: Load data even if it looks like another data set under the same ids.
        """
        try:
            return jobs.load.load(self.session, data, replace, add)
        finally:
            self.service.forget_movies()

    def holds_other_data(self, data: neorec.Dataset | pd.DataFrame) -> bool:
        """Whether the database holds anything but a load of `data` and neorec's results on it."""
        return jobs.load.holds_other_data(self.session, data)

    def export(
        self, users: Iterable[str] | None = None, ratings: bool = True, timestamps: bool = True
    ) -> neorec.Dataset:
        """Every movie, with all users or only `users`.

        It is faster without the values of the `ratings`, and without their `timestamps`.
        """
        return database.export.export(self.session, users, ratings, timestamps)

    def score(
        self,
        methods: named.Choice | Iterable[named.Choice] | None = None,
        *,
        top: int = 20,
        genres: bool = True,
        weight: bool = False,
        min_rating: float | None = None,
        variety: float = 0,
        scheduler: str | None = None,
        skip_too_large: bool = False,
        similar: bool = True,
        force: bool = False,
    ) -> list[Row]:
        """Export, fit and write back. Returns the properties of each recommender's ScoreRun.

        Args:
            methods: Names, whose parameters come from `neorec.toml`; `Recommender`s; or `Method`s.
            top: How many movies to store per user.
            genres, weight, min_rating: Which edges to learn from, as in `neorec.fit`.
            variety: From 0 to 1: trade accuracy for less popular movies.
            scheduler: The address of a Dask cluster that ranks and writes.
            skip_too_large: Leave out what would not fit in memory, as the default methods do.
            similar: False stores no similar movies, and removes these recommenders' earlier ones.
            force: Go on even if the data or the quality has collapsed since the last run.

        >>> graph.score(["blend", neorec.Recommender("views", "ease", graph={"rated": "VIEWED"})])
        """
        skip = skip_too_large or methods is None
        settings = jobs.score.Settings(
            top, genres, weight, min_rating, variety, scheduler, skip, similar, force
        )
        return jobs.score.score(self.session, named.chosen(methods), settings)

    def publish(self, model: neorec.FittedModel, top: int = 20, similar: bool = True) -> Row:
        """Save a model, and write its `top` movies per user and its `similar` movies.

        Returns the properties of its ScoreRun.
        """
        return jobs.publish.publish(self.session, model, top, similar)

    def refresh(self, methods: str | Iterable[str] | None = None, force: bool = False) -> list[Row]:
        """Rewrite the lists of only those users whose ratings changed, with no fitting.

        Returns a row for each of `methods` (default: all): its `method` and `run`, how many `users`
        got a new list, and why a full run is `due`, if it is. `force` is as in `score`.
        """
        return jobs.refresh.refresh(self.session, methods, force)

    def rollback(self, methods: str | Iterable[str] | None = None) -> list[Row]:
        """Return `methods`, or else those of the latest run, to the lists of the run before.

        Returns the properties of their new ScoreRuns, whose `restored` names that run.
        """
        return jobs.rollback.rollback(self.session, methods)

    def forget(self, users: str | int | Iterable[str | int]) -> Row:
        """Delete one user or several, with all their relationships, and erase them from the models.

        Returns how many `users` it deleted, and how many `models` held one of them.

        >>> graph.forget("42")
        """
        return jobs.forget.forget(self.session, users)

    def unscore(self, methods: str | Iterable[str] | None = None) -> int:
        """Remove the lists, runs and models of `methods`, or all. Returns how many entries went."""
        return jobs.unscore.unscore(self.session, methods)

    def status(self) -> list[Row]:
        """A row for the graph and one per scored recommender, each with its `state`."""
        return jobs.status.status(self.session)

    def saved_model(self, method: str) -> neorec.FittedModel | None:
        """The model of the last complete run of `method`, from NEOREC_HOME or NEOREC_MODELS."""
        return models.current(self.session, method)

    def recommend(
        self,
        user: str | int | None = None,
        k: int = 10,
        method: str | None = None,
        *,
        genre: Texts = (),
        year: Years = None,
        exclude: Movies = (),
        where: Texts = (),
        among: Movies | None = None,
        variety: float = 0,
        offset: int = 0,
        visit: Movies = (),
        words: bool = False,
        liked: Movies = (),
        history: neorec.Dataset | pd.DataFrame | str | PathLike[str] | None = None,
        encoding: str | None = None,
    ) -> Answer:
        """The k best unseen movies, as rows of user, movie, title, rank, score, method and because.

        Args:
            user: A user's id. For someone new, give `liked`, `history` or only `visit` instead.
            genre: Only this genre, or any of these. All filters apply before the cut.
            year: Only this year, or these first and last years, of which one may be None.
            exclude: Not these movies.
            where: Conditions on the movies' properties, such as "price<20", which must all hold.
            among: Order only these candidates. Any that the model cannot score come last.
            variety: From 0 to 1: trade accuracy for less popular movies.
            offset: How many rows to skip, for a later page.
            visit: The movies that are being looked at now, in order.
            words: Add the column `reason`: the chief one in words, such as "in your cart".
            liked: Movies that someone likes.
            history: One user's ratings, or the file of a Letterboxd or IMDb export.
            encoding: The file's encoding, such as "cp1251".

        >>> graph.recommend("42", k=5, genre="Sci-Fi", where="year>=1980", visit=["Alien"])
        """
        request = Request.of(
            k, offset, Filters.of(genre, year, exclude, where, among), variety, visit, words
        )
        person = Person(user, movie_ids(liked), history, encoding)
        return self.service.recommend(person, method, request)

    def explain(
        self,
        user: str | int | None,
        movie: str | int,
        method: str | None = None,
        *,
        visit: Movies = (),
        liked: Movies = (),
    ) -> Answer:
        """One user's score of any movie, as rows of part, kind, movie, title and contribution.

        `visit` and `liked` are those of `recommend`.

        >>> graph.explain("42", "Star Wars")
        """
        return self.service.explain(Person(user, movie_ids(liked)), movie, method, movie_ids(visit))

    def similar(
        self, movie: str | int, k: int = 10, method: str | None = None, *, where: Texts = ()
    ) -> Answer:
        """The k movies most like one, as rows of movie, title, rank, score and method.

        >>> graph.similar("Toy Story", where="year>=2000")
        """
        return self.service.similar(movie, k, method, Filters.of(where=where))

    def audience(self, movie: str | int, k: int = 10, method: str | None = None) -> Answer:
        """The k users most likely to want a movie, as rows of user, rank, score and method.

        >>> graph.audience("Alien", k=100)
        """
        return self.service.audience(movie, k, method)

    def annotate(self, table: pd.DataFrame, prefix: str = "") -> int:
        """Store a table from `neorec.analysis` as node properties, with `prefix` before each name.

        Returns how many nodes it found.
        """
        return database.annotations.annotate(self.session, table, prefix)

    def query(self, name: str, /, **parameters: Any) -> list[Row]:
        """The rows of one of the tour's queries. Parameters left out keep the file's examples.

        >>> graph.query("top", userId="42", k=3)
        """
        return query.run(self.session, name, parameters)
