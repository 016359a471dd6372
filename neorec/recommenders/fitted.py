"""What `neorec.fit` returns: a model that answers in the user's own ids, with DataFrames."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from neorec import progress, sources
from neorec.arguments import checked_length, checked_variety, listed, one_id
from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.errors import InvalidInput, NotFound
from neorec.methods.method import Method
from neorec.methods.popular import Popular
from neorec.methods.shared import Shared
from neorec.ranking.catalogue import Catalogue
from neorec.ranking.filters import Filters, Movies, Texts, Years
from neorec.ranking.top_k import Lists
from neorec.recommenders.ranker import Ranker


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel(Ranker):
    """The `model` that `method` learned from `training`, under a recommender's `name`."""

    name: str
    method: Method
    newcomers: Dataset | None = None  # whom it answers for in place of the training set's users

    def __repr__(self) -> str:
        return f"<{self.name}: {self.method!r} fitted on {self.training!r}>"

    @property
    def data(self) -> Dataset:
        """The users whom this model answers for, with their events."""
        return self.newcomers or self.training

    @cached_property
    def histories(self) -> Histories:
        """Those of `data`'s users. `histories[positions]` picks some."""
        if self.newcomers is None:
            return self.training.histories
        row = self.training.users.find(self.newcomers.users.index)
        return replace(self.newcomers.histories, row=row, trained=np.zeros(len(row), bool))

    @property
    def notes(self) -> dict[str, Any]:
        """Facts about the fit that a run records."""
        return self.model.notes | ({"variety": self.variety} if self.variety else {})

    def recommend(
        self,
        users: str | int | Iterable[str | int] | None = None,
        k: int = 10,
        *,
        genre: Texts = (),
        year: Years = None,
        exclude: Movies = (),
        where: Texts = (),
    ) -> pd.DataFrame:
        """The k best unseen movies for one user, several, or by default all.

        `genre` (any of them), `year` (one, or a first and last), `exclude` (ids) and `where`
        (conditions on the movie table, such as "price<20") apply before the cut.

        The columns are user, movie, title, rank, score, method and because. A user with
        no history, or an unknown one among known ones, gets popular movies, and `method` says so.

        >>> model.recommend(["42", "7"], k=5, genre="Sci-Fi", year=(1980, 1999))
        """
        k, filters = checked_length(k), Filters.of(genre, year, exclude, where)
        self.training.movies.positions(filters.exclude)  # An unknown id raises.
        allowed = filters.allowed(self._catalogue)
        ids = self.data.users[:] if users is None else np.array(self._asked(users), object)
        rows = self.data.users.find(ids)
        histories, there = self.histories[rows[rows >= 0]], ids[rows >= 0]
        top, reasons, *_ = self.offers(histories, k, allowed)
        tables = [
            self._table(there, top, reasons.split(self.data.movies[reasons.movie]), self.name)
        ]
        if len(blank := np.flatnonzero(~self.model.knows(histories))):
            tables.append(self._popular(there[blank], histories[blank], k, allowed))
        if len(unknown := ids[rows < 0]):
            strangers = Histories.blank(len(unknown), histories.n_movies)
            tables.append(self._popular(unknown, strangers, k, allowed))
        table = pd.concat([table for table in tables if len(table)] or tables)
        place = pd.Index(ids).get_indexer(table["user"])
        return table.iloc[np.argsort(place, kind="stable")].reset_index(drop=True)

    def explain(self, user: str | int, movie: str | int) -> pd.DataFrame:
        """One score, which is in `attrs["score"]`, split into its contributions.

        The columns are part, kind, movie, title, contribution and reason, which says the same in
        words. Rows of every kind but "evidence" add up to the score.
        """
        data = self.data
        [position] = data.movies.positions([one_id(movie, "movie")])
        history = self.histories[data.users.positions([one_id(user, "user")])]
        score, entries = self.account(history, position)
        if not entries and not np.isfinite(score):
            raise NotFound(
                f"{self.name} gives user {user} no score for {data.titles[position]}: "
                "it finds no path between them."
            )
        rows = [
            (part or self.name, kind, *(_at(x, j) for x in (data.movies, data.titles)), amount)
            for part, kind, j, amount, _ in entries
        ]
        table = pd.DataFrame(rows, columns=["part", "kind", "movie", "title", "contribution"])
        table["reason"] = [entry.sentence(data.titles) for entry in entries]
        table.attrs["score"] = score
        return table

    def similar(self, movie: str | int, k: int = 10) -> pd.DataFrame:
        """The k movies most like one: movie, title, rank, score and method."""
        data = self.data
        top = self.neighbours(data.movies.positions([one_id(movie, "movie")]), checked_length(k))
        named = {"movie": data.movies[top.movie], "title": data.titles[top.movie]}
        return pd.DataFrame(named | {"rank": top.rank, "score": top.value, "method": self.name})

    def fold_in(self, newcomers: Dataset | pd.DataFrame) -> "FittedModel":
        """This model for other users, who are scored from their histories with no retraining."""
        self.require_histories()
        return replace(self, newcomers=self.training.adopt(sources.as_dataset(newcomers)))

    def require_histories(self) -> None:
        """Raise unless the model can score users whom it was not fitted on."""
        if not self.model.takes_histories:
            raise InvalidInput(f"{self.name} cannot score a new history. Use blend, lplus or bpr.")

    def with_variety(self, variety: float) -> "FittedModel":
        """This model, trading accuracy for less popular movies: from 0 (none) to 1."""
        return replace(self, variety=checked_variety(variety))

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue.of(self.training)

    def _asked(self, users: Any) -> list[str]:
        """The distinct ids of a batch. One in which nobody is known is taken for a mistake."""
        ids = list(dict.fromkeys(one_id(user, "user") for user in listed(users)))
        unknown = np.array(ids)[self.data.users.find(ids) < 0].tolist()
        if len(unknown) == len(ids) > 0:
            raise NotFound(f"There is no user {unknown[0]!r}.")
        if unknown:
            message = "Unknown users, such as %r, get popular movies: %d of %d."
            progress.log.warning(message, unknown[0], len(unknown), len(ids))
        return ids

    def _popular(
        self, users: np.ndarray, histories: Histories, k: int, allowed: np.ndarray
    ) -> pd.DataFrame:
        model = Popular().fit(self.training, Shared(self.training))
        top = Ranker(model, self.training).top(histories, k, allowed)
        return self._table(users, top, [[] for _ in top.movie], Popular.name)

    def _table(self, users: np.ndarray, top: Lists, because: list, method: str) -> pd.DataFrame:
        data = self.data
        return pd.DataFrame(
            {
                "user": users[top.owner],
                "movie": data.movies[top.movie],
                "title": data.titles[top.movie],
                "rank": top.rank,
                "score": top.value,
                "method": method,
                "because": pd.Series(because, dtype=object),
            }
        )


def _at(values: Any, position: int | None) -> Any:
    return None if position is None else values[position]
