"""What every fitted model can do, built on the two things that each defines for itself:
the scores of a block of users, and the affinity between movies."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from neorec import machine, parallel
from neorec.data.dataset import Dataset
from neorec.errors import NeorecError
from neorec.linalg.similarity import sparse_times, unit_columns
from neorec.methods.method import Method
from neorec.ranking import reasons, top_k
from neorec.ranking.top_k import Lists

REASONS = 3
FEWEST_CELLS, MOST_CELLS = 1 << 20, 1 << 25  # in a block of scores
BYTES_PER_CELL = 100  # of free memory: a few copies of a float, and room to spare

Entry = tuple[str, str, int | None, float]  # part, kind, movie, amount


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    """A fitted method. Subclass it as a frozen dataclass whose fields are all that must be saved.

    `recommend`, `explain` and `similar` speak the user's own ids; the rest takes positions.
    """

    method: Method
    data: Dataset

    exact: ClassVar[bool] = False  # contributions are shares of the score, not mere evidence
    users_per_block: ClassVar[int] = 128

    def __repr__(self) -> str:
        return f"<{self.method!r} fitted on {self.data!r}>"

    @property
    def notes(self) -> dict[str, Any]:
        """Facts about the fit that a run records, such as the solver."""
        return {}

    @abstractmethod
    def scores(self, users: np.ndarray) -> np.ndarray:
        """A new users x movies array. Higher is better; minus infinity is out of reach."""

    def affinity(self, movies: np.ndarray) -> np.ndarray:
        """For each given movie, how strongly every movie of a history speaks for it.

        Unless a model knows better, this is the cosine between the movies' audiences.
        """
        data = self.data.trained_on
        by_movie, by_user = data.shared("audiences", lambda: unit_columns(data.edges))
        return sparse_times(by_movie[movies], by_user)

    def likeness(self, movies: np.ndarray) -> np.ndarray:
        """A new array of how much each given movie resembles every movie. Zero is not at all."""
        return self.affinity(movies)

    @cached_property
    def history(self) -> np.ndarray:
        """What multiplies the affinity of each rating."""
        return (self.data.weights > 0).astype(np.float64)

    @cached_property
    def citable(self) -> np.ndarray:
        """Which ratings may be given as a reason."""
        return self.data.weights > 0

    def contributions(self, users: np.ndarray, movies: np.ndarray) -> np.ndarray:
        """For each (user, movie) pair in turn, one amount per rating of that user."""
        return reasons.gather(self.data.ratings, self.history, self.affinity, users, movies)

    @property
    def parts(self) -> list[str]:
        """The names of the parts of a model that is a sum of several."""
        return []

    def shares(self, users: np.ndarray, movies: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The score of each (user, movie) pair, split into a column for each of `parts`."""
        return np.empty((len(scores), 0))

    def account(self, user: np.ndarray, movie: np.ndarray, score: float) -> list[Entry]:
        """The entries behind one pair's score: the largest first, and last what is no movie's."""
        ratings, name = self.data.ratings, self.method.name
        own = ratings.entries(user[0])
        cited = self.citable[own]
        amounts, movies = self.contributions(user, movie)[cited], ratings.movie[own][cited]
        kind = "contribution" if self.exact else "evidence"
        entries = ranked(name, kind, movies, amounts)
        return (
            [*entries, (name, "constant", None, score - amounts.sum())] if self.exact else entries
        )

    def knows(self, users: np.ndarray) -> np.ndarray:
        """Which of these users the model has anything to go on for."""
        return np.diff(self.data.edges.indptr)[users] > 0

    @property
    def takes_histories(self) -> bool:
        """Whether this kind of model can `fold_in`."""
        return type(self).fold_in is not Model.fold_in

    def fold_in(self, newcomers: Dataset) -> "Model":
        """This model for other users, scored from their histories with no retraining."""
        raise NeorecError(
            f"{self.method.name} cannot score a new history. Use blend, lplus or bpr."
        )

    def with_variety(self, variety: float) -> "Model":
        """This model, trading accuracy for less popular movies: from 0 (none) to 1."""
        from neorec.ranking.variety import varied

        return varied(self, variety)

    def blocks(self, rows: np.ndarray) -> list[np.ndarray]:
        """Users, or movies, in blocks small enough to score against all movies on every core."""
        affordable = machine.available_memory() / BYTES_PER_CELL / parallel.threads()
        cells = int(min(max(affordable, FEWEST_CELLS), MOST_CELLS))
        size = min(self.users_per_block, max(1, cells // max(1, len(self.data.movies))))
        return [rows[span] for span in parallel.spans(len(rows), size)]

    def unseen_scores(self, users: np.ndarray) -> np.ndarray:
        """`scores`, with what each user has rated out of reach."""
        return top_k.without_seen(self.scores(users), users, self.data.ratings)

    def top(self, users: np.ndarray, k: int, allowed: np.ndarray | None = None) -> Lists:
        """Each user's k best unseen movies, among those that a mask allows."""

        def rank(block: np.ndarray) -> Lists:
            scores = self.unseen_scores(block)
            if allowed is not None and not allowed.all():
                scores[:, ~allowed] = -np.inf
            return top_k.best(scores, k)

        return Lists.joined(list(parallel.each(rank, self.blocks(users))))

    def reasons(self, users: np.ndarray, top: Lists, count: int = REASONS) -> Lists:
        """For each entry of these users' `top`, their movies that contribute most."""
        ratings = self.data.ratings
        pairs = users[top.owner], top.movie
        return reasons.strongest(ratings, self.citable, self.contributions, *pairs, count)

    def neighbours(self, movies: np.ndarray, k: int) -> Lists:
        """The k movies most like each given one."""

        def rank(block: np.ndarray) -> Lists:
            likeness = self.likeness(block)
            likeness[np.arange(len(block)), block] = 0
            likeness[likeness <= 0] = -np.inf
            return top_k.best(likeness, k)

        return Lists.joined(list(parallel.each(rank, self.blocks(movies))))

    def recommend(
        self,
        users: str | Iterable[str] | None = None,
        k: int = 10,
        *,
        genre: str | Iterable[str] = (),
        year: int | tuple[int | None, int | None] | None = None,
        exclude: Iterable[str] = (),
    ) -> pd.DataFrame:
        """The k best unseen movies for these users (default: all). Filters apply before the cut.

        A user with no history gets the popular movies, and `method` says so.
        """
        from neorec.recommenders import tables

        allowed = self.data.movies_matching(genre, year, exclude)
        return tables.recommendations(self, users, k, allowed)

    def explain(self, user: str, movie: str) -> pd.DataFrame:
        """One score, split into its contributions. Rows of kind "evidence" are no part of it."""
        from neorec.recommenders import tables

        return tables.explanation(self, user, movie)

    def similar(self, movie: str, k: int = 10) -> pd.DataFrame:
        """The k movies most like this one."""
        from neorec.recommenders import tables

        return tables.similar(self, movie, k)


def ranked(part: str, kind: str, movies: np.ndarray, amounts: np.ndarray) -> list[Entry]:
    """An entry per movie, the largest amount first."""
    return [(part, kind, movies[i], float(amounts[i])) for i in np.argsort(-amounts, kind="stable")]
