"""Users, movies and what joins them: the input of every method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.data.events import GOAL, Events, type_name
from neorec.data.histories import GraphOptions, Histories
from neorec.data.ids import Ids
from neorec.data.links import Links
from neorec.data.scale import Scale
from neorec.errors import InvalidInput, NotFound, option
from neorec.storable import Storable

NOT_LEARNED = ("title", "year", "imdbId", "tmdbId", "url", "pictureURL")  # of `movie_table`


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Storable, stored_as="dataset"):
    """An immutable log of events, with what is known of its users and movies.

    `user_table` and `movie_table` hold attributes (age, title, year...), a row per id in id order.
    `links` is keyed by kind: "genre", "tag", or any further relationship. `text` names the
    columns of `movie_table` that hold prose, and each of `vectors` has a float32 row per movie, of
    zeros where there is none. With `repeats`, a movie may be offered to a user who has it already.
    """

    users: Ids
    movies: Ids
    events: Events
    user_table: pd.DataFrame
    movie_table: pd.DataFrame
    links: Mapping[str, Links]
    options: GraphOptions = field(default_factory=GraphOptions)
    friends: Links | None = None
    repeats: bool = False
    text: tuple[str, ...] = ()
    vectors: Mapping[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def from_tables(
        cls,
        ratings: pd.DataFrame,
        movies: pd.DataFrame | None = None,
        users: pd.DataFrame | None = None,
        links: Mapping[str, pd.DataFrame] | None = None,
        *,
        friends: pd.DataFrame | None = None,
        text: Sequence[str] = (),
        vectors: Mapping[str, pd.Series] | None = None,
        scale: Scale | str | None = None,
        repeats: bool = False,
    ) -> "Dataset":
        """From tables that are already clean and use neorec's own column names.

        Args:
            ratings: `user`, `movie`, and optionally numeric `rating` and `timestamp`, and `event`
                as a categorical whose first category is the goal.
            movies, users: One row per `movie`, and one per `user`.
            links: By kind, `movie` and `name`; for tags also their `user` and `timestamp`.
            friends: `user` and `friend`.
            text: The columns of `movies` that hold prose.
            vectors: By name, an embedding for each movie id.
            scale: What the values mean. By default, the likeliest.
        """
        movies = pd.DataFrame({"movie": []}) if movies is None else movies
        users = pd.DataFrame({"user": []}) if users is None else users
        befriended = [] if friends is None else [friends["user"], friends["friend"]]
        user_ids = Ids.of("user", ratings["user"], users["user"], *befriended)
        movie_ids = Ids.of("movie", ratings["movie"], movies["movie"])
        rating, timestamp = (
            ratings[name].to_numpy(np.float64, na_value=np.nan) if name in ratings else None
            for name in ("rating", "timestamp")
        )
        kind, kinds = None, ()
        if "event" in ratings:
            kind, kinds = ratings["event"].cat.codes.to_numpy(), ratings["event"].cat.categories
        user, movie = user_ids.find(ratings["user"]), movie_ids.find(ratings["movie"])
        stated = Scale.parse(scale) if isinstance(scale, str) else scale
        return cls(
            user_ids,
            movie_ids,
            Events.of(user, movie, len(user_ids), rating, timestamp, kind, tuple(kinds), stated),
            _aligned(users, user_ids),
            _aligned(movies, movie_ids),
            {name: Links.of(name, movie_ids, x, user_ids) for name, x in (links or {}).items()},
            friends=None if friends is None else Links.of_friends(user_ids, friends),
            repeats=repeats,
            text=tuple(name for name in text if name in movies),
            vectors={name: stacked(x, movie_ids) for name, x in (vectors or {}).items() if len(x)},
        )

    def __repr__(self) -> str:
        sizes = len(self.users), len(self.movies), len(self.ratings)
        return "Dataset({:,} users, {:,} movies, {:,} ratings)".format(*sizes)

    def to_frame(self) -> pd.DataFrame:
        """A row per event, with the original ids. Repeated ratings merge, unless `repeats`."""
        events = self.distinct_events
        columns = {
            "user": self.users.index[events.user],
            "movie": self.movies.index[events.movie],
            "rating": events.rating,
            "timestamp": events.timestamp,
        }
        if events.kinds:
            kind = np.zeros(len(events), int) if events.kind is None else events.kind
            columns["event"] = pd.Categorical.from_codes(kind, events.kinds)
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

    def with_goal(self, goal: str) -> "Dataset":
        """The same data, in which another kind of event is to be predicted."""
        wanted = type_name(goal)
        kinds = sorted(self.events.kinds, key=lambda x: (type_name(x) != wanted, x != goal))
        if not kinds or type_name(kinds[0]) != wanted:
            choices = f"Choose from: {', '.join(kinds)}." if kinds else "All are of one kind."
            raise NotFound(f"There is no event {goal!r}. {choices}")
        return replace(self, events=self.events.with_kinds(tuple(kinds)))

    def where(self, keep: np.ndarray) -> "Dataset":
        """The same users and movies with only the `ratings` that a mask keeps.

        A rating goes with all its repeats. Events of other kinds stay.
        """
        events = self.events
        if events is self.ratings:
            return replace(self, events=events.where(keep))
        dropped = events.paired_in(self.ratings.where(~keep)) & events.is_goal
        return replace(self, events=events.where(~dropped))

    def only_users(self, positions: np.ndarray) -> "Dataset":
        """The same movies with only these users, given in ascending order."""
        users = replace(self.users, index=self.users.index[positions])
        return replace(
            self,
            users=users,
            events=self.events.take(*self.events.entries_of(positions)),
            user_table=self.user_table.iloc[positions],
            links={kind: links.with_users(positions) for kind, links in self.links.items()},
            friends=self.friends and self.friends.rows(positions).onto(users),
        )

    def only_movies(self, positions: np.ndarray) -> "Dataset":
        """The same users with only these movies, given in ascending order."""
        narrow = replace(
            self,
            movies=replace(self.movies, index=self.movies.index[positions]),
            movie_table=self.movie_table.iloc[positions],
            links={kind: links.rows(positions) for kind, links in self.links.items()},
            vectors={name: rows[positions] for name, rows in self.vectors.items()},
        )
        return narrow.adopt(self)

    def adopt(self, other: "Dataset") -> "Dataset":
        """The users of `other`, with their events, attributes and friends, on these movies.

        The events take this data's scale and kinds. Those of unknown movies or kinds drop out.
        """
        position = self.movies.find(other.movies.index)
        events = other.events.where(position[other.events.movie] >= 0)
        events = replace(events, movie=position[events.movie])
        if len(self.events):
            scale = self.events.scale if self.events.rating is not None else events.scale
            events = replace(events, scale=scale).with_kinds(self.events.kinds)
        friends = other.friends and other.friends.onto(self.users)
        return replace(
            self, events=events, users=other.users, user_table=other.user_table, friends=friends
        )

    @cached_property
    def histories(self) -> Histories:
        """Every user's history, in the form that models take."""
        attributes = None if self.user_table.empty else self.user_table
        row, n_movies = np.arange(len(self.users)), len(self.movies)
        friends = self.friends and self.friends.matrix
        return Histories.of(self.events, n_movies, self.options, row, True, attributes, friends)

    @cached_property
    def ratings(self) -> Events:
        """The goal's events, one per user and movie."""
        return self.events.of_kind(GOAL).latest()

    @cached_property
    def targets(self) -> Events:
        """What a split may hold out: `ratings`, or with `repeats` each time that one happened."""
        return self.events.of_kind(GOAL).latest(per_moment=True) if self.repeats else self.ratings

    @property
    def distinct_events(self) -> Events:
        """The events that a load writes. Repeated goal events merge, unless `repeats`."""
        if self.repeats:
            return self.events
        return self.ratings if self.events.kind is None else self.events.latest()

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
    def used_links(self) -> dict[str, Links]:
        """The links that the options leave in, by kind, in order."""
        excluded = set() if self.options.genres else {"genre"}
        return {kind: self.links[kind] for kind in sorted(self.links.keys() - excluded)}

    @property
    def walk_links(self) -> dict[str, Links]:
        """The links that a walk may follow, by kind. Random walks do not follow tags."""
        return {kind: links for kind, links in self.used_links.items() if kind != "tag"}

    @property
    def biadjacency(self) -> sparse.csr_array:
        """The edges at movies, as (users, then each of `walk_links`) x movies."""
        edges = self.histories.walked.edges
        blocks = [links.matrix.T.tocsr() for links in self.walk_links.values()]
        return sparse.vstack([edges, *blocks], format="csr") if blocks else edges

    @property
    def friendships(self) -> sparse.csr_array | None:
        """The other edges of the graph, if any: those among the rows of `biadjacency`."""
        if self.friends is None or not (matrix := self.friends.onto(self.users).matrix).nnz:
            return None
        side = len(self.users) + sum(len(links.names) for links in self.walk_links.values())
        return sparse.csr_array((matrix.data, matrix.nonzero()), shape=(side, side))

    @cached_property
    def titles(self) -> np.ndarray:
        """Each movie's title, or its id where it has none."""
        ids = self.movies.index.to_series()
        return self.movie_table.get("title", ids).fillna(ids).to_numpy(object)

    @cached_property
    def texts(self) -> pd.Series | None:
        """Each movie's prose, which may be empty; None if the data has none."""
        columns = [self.movie_table[name].astype("str").fillna("") for name in self.text]
        return columns[0].str.cat(columns[1:], sep=" ").str.strip() if columns else None

    @property
    def movie_attributes(self) -> pd.DataFrame:
        """The columns of `movie_table` to learn from: not names, ids, text or lists of links."""
        others = {name.casefold() for name in (*NOT_LEARNED, *self.text, *self.links)}
        return self.movie_table[[x for x in self.movie_table if str(x).casefold() not in others]]

    @cached_property
    def years(self) -> np.ndarray:
        """Each movie's year, or NaN."""
        years = self.movie_table.reindex(columns=["year"])["year"]
        return pd.to_numeric(years, errors="coerce").to_numpy(np.float64, na_value=np.nan)


def stacked(vectors: pd.Series, movies: Ids) -> np.ndarray:
    """Vectors by movie id, as a row per movie."""
    rows = np.zeros((len(movies), len(vectors.iloc[0])), np.float32)
    rows[movies.find(vectors.index)] = np.stack(vectors.tolist())
    return rows


def _aligned(table: pd.DataFrame, ids: Ids) -> pd.DataFrame:
    """The attributes in `table`, a row per id, missing where the table lacks the id."""
    attributes = table.drop(columns=ids.kind).set_axis(ids.find(table[ids.kind]))
    return attributes.reindex(range(len(ids))).set_axis(ids.index)
