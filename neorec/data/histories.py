"""What a model is told about the users whom it is to score. All matrices derive from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.data.events import GOAL, Events
from neorec.errors import InvalidInput, option
from neorec.storable import Storable


@dataclass(frozen=True)
class GraphOptions(Storable, stored_as="graph options"):
    """How ratings and links become the edges that methods learn from."""

    genres: bool = True
    weight: bool = False
    min_rating: float | None = None

    @property
    def read_ratings(self) -> bool:
        """Whether the edges depend on the ratings' values."""
        return self.weight or self.min_rating is not None

    def weights(self, ratings: Events) -> np.ndarray:
        """The edge weight of each rating: 0 for one that is cut, which still counts as seen."""
        rating = ratings.rating
        if rating is None or not self.read_ratings:
            return np.ones(len(ratings))
        kept = ~(rating < (-np.inf if self.min_rating is None else self.min_rating))
        if not self.weight:
            return kept.astype(np.float64)
        if (rating[kept] < 0).any():
            remedy = option("min_rating", 0)
            raise InvalidInput(f"A negative rating cannot weigh an edge. Add {remedy}.")
        return np.where(kept, np.nan_to_num(rating, nan=np.nanmean(rating)), 0.0)


@dataclass(frozen=True, eq=False)
class Histories:
    """Some users' events, on the movies of a training set. `histories[users]` picks some.

    A trained user, a user who came later and an anonymous visitor differ only in `row` and
    `trained`, which let a model look up what it has already learned of someone.
    """

    events: Events
    ratings: Events  # the goal's events, one per user and movie
    weights: np.ndarray  # of each of `ratings`
    n_movies: int
    row: np.ndarray  # each user's position in the training set, or -1
    trained: np.ndarray  # a mask of the users whose history is the one that was learned from
    attributes: pd.DataFrame | None = None  # a row per user
    friends: sparse.csr_array | None = None  # these users x the training set's users

    @classmethod
    def of(
        cls,
        events: Events,
        n_movies: int,
        options: GraphOptions,
        row: np.ndarray,
        trained: bool | np.ndarray = False,
        attributes: pd.DataFrame | None = None,
        friends: sparse.csr_array | None = None,
    ) -> "Histories":
        ratings = events.of_kind(GOAL).latest()
        weights, mask = options.weights(ratings), np.full(len(row), trained)
        return cls(events, ratings, weights, n_movies, row, mask, attributes, friends)

    @classmethod
    def blank(cls, count: int, n_movies: int) -> "Histories":
        """Of users about whom nothing is known."""
        none = np.empty(0, np.int32)
        return cls.of(Events.of(none, none, count), n_movies, GraphOptions(), np.full(count, -1))

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, users: np.ndarray) -> "Histories":
        if len(users) == len(self) and (users == np.arange(len(self))).all():
            return self
        entries, offsets = self.ratings.entries_of(users)
        ratings = self.ratings.take(entries, offsets)
        same = self.events is self.ratings
        return Histories(
            ratings if same else self.events.take(*self.events.entries_of(users)),
            ratings,
            self.weights[entries],
            self.n_movies,
            self.row[users],
            self.trained[users],
            None if self.attributes is None else self.attributes.iloc[users],
            None if self.friends is None else self.friends[users],
        )

    @cached_property
    def edges(self) -> sparse.csr_array:
        """The users x movies block of the adjacency matrix."""
        return self.matrix(self.weights)

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """One value per rating, as a users x movies matrix."""
        return self.ratings.matrix(values, self.n_movies)
