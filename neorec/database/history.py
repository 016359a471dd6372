"""Users as the graph has them now, from one statement, for an answer that cannot wait."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from neorec.data.scale import Scale
from neorec.database import values
from neorec.database.mapping import Mapping
from neorec.database.session import Session


@dataclass(frozen=True, eq=False)
class CurrentUser:
    """Someone's events of every kind, a column each, with their attributes and friends' ids."""

    id: str
    movies: list[str]
    kind: np.ndarray  # a position in `kinds`
    rating: np.ndarray  # NaN where an event has none, as for `timestamp`
    timestamp: np.ndarray
    kinds: tuple[str, ...] = ()  # the goal first; empty if there is only the goal
    attributes: dict[str, Any] = field(default_factory=dict)
    friends: list[str] = field(default_factory=list)
    scale: Scale | None = None  # of ratings that do not come from the graph
    is_in_graph: bool = False

    @classmethod
    def liking(cls, id: str, movies: list[str]) -> Self:
        """Someone who is known only by some movies."""
        missing = np.full(len(movies), np.nan)
        return cls(id, movies, np.zeros(len(movies), np.int8), missing, missing)

    @property
    def is_blank(self) -> bool:
        return not (self.movies or self.attributes or self.friends)

    @property
    def had(self) -> list[str]:
        """The movies of the goal's events."""
        return [movie for movie, kind in zip(self.movies, self.kind, strict=True) if not kind]


class Present(NamedTuple):
    """Some users, with what tells whether the runs or the movies have changed."""

    users: list[CurrentUser]
    runs: frozenset[str]
    movies: int


def read(session: Session, ids: Iterable[str] = ()) -> Present:
    """Those of these users that the graph has."""
    mapping, keys = session.mapping, [session.user_key(id) for id in ids]
    [row] = session.read_now("serve/history", keys=keys, names=list(mapping.read_user_attributes))
    users = [_user(mapping, *columns) for columns in row["users"]]
    return Present(users, frozenset(row["runs"]), row["movies"])


def _user(mapping: Mapping, key: Any, *columns: list[Any]) -> CurrentUser:
    movies, kinds, ratings, times, attributes, friends = columns
    return CurrentUser(
        str(key),
        values.ids(movies),
        np.array(kinds, np.int8),
        values.numbers(ratings, mapping.rating),
        values.seconds(times, mapping.timestamp),
        mapping.events if mapping.other_events else (),
        {name: value for name, value in attributes if name != mapping.user_key},
        values.ids(friends),
        is_in_graph=True,
    )
