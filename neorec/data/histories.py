"""What a model is told about the users whom it is to score. All matrices derive from it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.data.events import GOAL, Events, pairs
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
        """The edge weight of each rating. It is 0 for one that is cut or shows no interest, which
        still counts as seen."""
        if ratings.rating is None or not self.read_ratings:
            return ratings.interested.astype(np.float64)
        rating = np.where(ratings.scale.off_scale(ratings.rating), np.nan, ratings.rating)
        kept = ratings.interested & ~(
            rating < (-np.inf if self.min_rating is None else self.min_rating)
        )
        if not self.weight:
            return kept.astype(np.float64)
        if (rating[kept] < 0).any():
            remedy = option("min_rating", 0)
            raise InvalidInput(f"A negative rating cannot weigh an edge. Add {remedy}.")
        usual = 1.0 if np.isnan(rating).all() else float(np.nanmean(rating))
        return np.where(kept, np.nan_to_num(rating, nan=usual), 0.0)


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
    memo: dict | None = None  # where a model may keep its work on the scores, to explain them with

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
        if len(users) == len(self) and users.tolist() == list(range(len(self))):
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

    @cached_property
    def walked(self) -> "Histories":
        """These histories as a walk sees them: `ratings` has each movie with an event of any kind,
        and each kind but the goal adds 1 to its weight."""
        events, total = self.events, self.edges
        if events.kind is None:
            return self
        for kind in range(GOAL + 1, len(events.kinds)):
            own = events.of_kind(kind).latest()
            total = total + own.matrix(own.interested.astype(np.float64), self.n_movies)
        touched = Events(total.indptr.astype(np.int64), total.indices, None, None, events.scale)
        if (goal := self.ratings).rating is not None:
            stars = pd.Series(goal.rating, pairs(goal.user, goal.movie))[goal.interested]
            rating = stars.reindex(pairs(touched.user, touched.movie)).to_numpy()
            touched = replace(touched, rating=rating)
        return replace(self, events=touched, ratings=touched, weights=total.data)

    @property
    def connected(self) -> np.ndarray:
        """A mask of the users from whom a walk can start: by any event, or by a friend."""
        befriended = False if self.friends is None else np.diff(self.friends.indptr) > 0
        return (np.diff(self.walked.edges.indptr) > 0) | befriended

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """One value per rating, as a users x movies matrix."""
        return self.ratings.matrix(values, self.n_movies)
