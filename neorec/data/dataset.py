"""Users, movies and what joins them: the input of every method."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.data.events import GOAL, Events
from neorec.data.histories import GraphOptions, Histories
from neorec.data.ids import Ids
from neorec.errors import InvalidInput, option
from neorec.storable import Storable

NO_GENRE = ("(no genres listed)", "unknown")  # as genres, these would link unrelated movies


@dataclass(frozen=True, eq=False)
class Links(Storable, stored_as="links"):
    """Movies joined to nodes of one other kind, such as genres, tags or actors."""

    names: Ids
    matrix: sparse.csr_array  # movies x names, all ones

    @classmethod
    def of(cls, kind: str, movies: Ids, pairs: pd.DataFrame) -> "Links":
        """From a frame with the columns `movie` and `name`. Other movies' rows are ignored."""
        pairs = pairs[movies.find(pairs["movie"]) >= 0].dropna(subset="name")
        names = Ids.of(kind, pairs["name"])
        cells = movies.find(pairs["movie"]), names.find(pairs["name"])
        matrix = sparse.csr_array((np.ones(len(pairs)), cells), shape=(len(movies), len(names)))
        matrix.data[:] = 1
        return cls(names, matrix)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Storable, stored_as="dataset"):
    """An immutable log of events, with what is known of its users and movies.

    `user_table` and `movie_table` hold attributes (age, title, year...), a row per id in id order.
    `links` is keyed by kind: "genre", "tag", or any further relationship. With `repeats`, a movie
    may be offered to a user who has it already.
    """

    users: Ids
    movies: Ids
    events: Events
    user_table: pd.DataFrame
    movie_table: pd.DataFrame
    links: Mapping[str, Links]
    options: GraphOptions = field(default_factory=GraphOptions)
    friends: sparse.csr_array | None = None  # users x users, all ones
    repeats: bool = False

    @classmethod
    def from_tables(
        cls,
        ratings: pd.DataFrame,
        movies: pd.DataFrame | None = None,
        users: pd.DataFrame | None = None,
        links: Mapping[str, pd.DataFrame] | None = None,
    ) -> "Dataset":
        """From tables that are already clean and use neorec's own column names.

        `ratings` has `user`, `movie` and optionally numeric `rating` and `timestamp`. `movies` has
        one row per `movie`, and `users` one per `user`. Each of `links` has `movie` and `name`.
        """
        movies = pd.DataFrame({"movie": []}) if movies is None else movies
        users = pd.DataFrame({"user": []}) if users is None else users
        user_ids = Ids.of("user", ratings["user"], users["user"])
        movie_ids = Ids.of("movie", ratings["movie"], movies["movie"])
        rating, timestamp = (
            ratings[name].to_numpy(np.float64, na_value=np.nan) if name in ratings else None
            for name in ("rating", "timestamp")
        )
        user, movie = user_ids.find(ratings["user"]), movie_ids.find(ratings["movie"])
        return cls(
            user_ids,
            movie_ids,
            Events.of(user, movie, len(user_ids), rating, timestamp),
            _aligned(users, user_ids),
            _aligned(movies, movie_ids),
            {kind: Links.of(kind, movie_ids, pairs) for kind, pairs in (links or {}).items()},
        )

    def __repr__(self) -> str:
        sizes = len(self.users), len(self.movies), len(self.ratings)
        return "Dataset({:,} users, {:,} movies, {:,} ratings)".format(*sizes)

    def to_frame(self) -> pd.DataFrame:
        """The ratings, a row each, in the user's own ids."""
        columns = {
            "user": self.users.index[self.ratings.user],
            "movie": self.movies.index[self.ratings.movie],
            "rating": self.ratings.rating,
            "timestamp": self.ratings.timestamp,
        }
        return pd.DataFrame({name: x for name, x in columns.items() if x is not None})

    def with_options(
        self,
        genres: bool | None = None,
        weight: bool | None = None,
        min_rating: float | None = None,
    ) -> "Dataset":
        """The same data under other `GraphOptions`. None leaves an option as it is."""
        given: dict[str, Any] = {"genres": genres, "weight": weight, "min_rating": min_rating}
        chosen = replace(self.options, **{name: x for name, x in given.items() if x is not None})
        if chosen.read_ratings and self.ratings.rating is None:
            names = f"{option('weight')} and {option('min_rating')}"
            raise InvalidInput(f"This data has no rating values. Leave out {names}.")
        return self if chosen == self.options else replace(self, options=chosen)

    def where(self, keep: np.ndarray) -> "Dataset":
        """The same users and movies with only the `ratings` that a mask keeps.

        A rating goes with all its repeats. Events of other kinds stay.
        """
        events = self.events
        if events is self.ratings:
            return replace(self, events=events.where(keep))
        is_goal = events.kind is None or events.kind == GOAL
        dropped = events.paired_in(self.ratings.where(~keep)) & is_goal
        return replace(self, events=events.where(~dropped))

    def only_movies(self, positions: np.ndarray) -> "Dataset":
        """The same users with only these movies, given in ascending order."""
        narrow = replace(
            self,
            movies=replace(self.movies, index=self.movies.index[positions]),
            movie_table=self.movie_table.iloc[positions],
            links={kind: replace(x, matrix=x.matrix[positions]) for kind, x in self.links.items()},
        )
        return narrow.adopt(self)

    def adopt(self, other: "Dataset") -> "Dataset":
        """The users and events of `other` on these movies. Events of unknown movies drop out."""
        position = self.movies.find(other.movies.index)
        known = other.events.where(position[other.events.movie] >= 0)
        scale = self.events.scale if len(self.events) else known.scale
        events = replace(known, movie=position[known.movie], scale=scale)
        own = {"users": other.users, "user_table": other.user_table, "friends": other.friends}
        return replace(self, events=events, **own)

    @cached_property
    def histories(self) -> Histories:
        """Every user's history, as a model that is fitted on this data is told it."""
        attributes = None if self.user_table.empty else self.user_table
        row, n_movies = np.arange(len(self.users)), len(self.movies)
        return Histories.of(
            self.events, n_movies, self.options, row, True, attributes, self.friends
        )

    @cached_property
    def ratings(self) -> Events:
        """The goal's events, one per user and movie."""
        return self.events.of_kind(GOAL).latest()

    @property
    def weights(self) -> np.ndarray:
        """The edge weight of each of `ratings`."""
        return self.histories.weights

    @property
    def edges(self) -> sparse.csr_array:
        """The users x movies block of the adjacency matrix."""
        return self.histories.edges

    @cached_property
    def popularity(self) -> np.ndarray:
        """How many users have an edge to each movie."""
        return np.bincount(self.edges.indices, minlength=len(self.movies))

    @property
    def walk_links(self) -> dict[str, Links]:
        """The links that a walk may follow, by kind. Random walks do not follow tags."""
        closed = {"tag"} if self.options.genres else {"tag", "genre"}
        return {kind: self.links[kind] for kind in sorted(self.links.keys() - closed)}

    @property
    def biadjacency(self) -> sparse.csr_array:
        """All edges of the graph, as (users, then each of `walk_links`) x movies."""
        blocks = [links.matrix.T.tocsr() for links in self.walk_links.values()]
        return sparse.vstack([self.edges, *blocks], format="csr") if blocks else self.edges

    @cached_property
    def titles(self) -> np.ndarray:
        """Each movie's title, or its id where it has none."""
        ids = self.movies.index.to_series()
        return self.movie_table.get("title", ids).fillna(ids).to_numpy(object)

    @cached_property
    def years(self) -> np.ndarray:
        """Each movie's year, or NaN."""
        years = self.movie_table.reindex(columns=["year"])["year"]
        return pd.to_numeric(years, errors="coerce").to_numpy(np.float64, na_value=np.nan)


def _aligned(table: pd.DataFrame, ids: Ids) -> pd.DataFrame:
    """The attributes in `table`, a row per id, missing where the table lacks the id."""
    attributes = table.drop(columns=ids.kind).set_axis(ids.find(table[ids.kind]))
    return attributes.reindex(range(len(ids))).set_axis(ids.index)
