"""The kinds of node in a graph, under the names that its mapping gives them."""

from dataclasses import dataclass

from neorec.database.mapping import Mapping
from neorec.database.statements import Generic


@dataclass(frozen=True)
class Kind:
    """Nodes of one label. `link` is the type that joins a movie to them, for genres and tags."""

    name: str
    label: str
    key: str
    link: str = ""

    def statement(self, name: str) -> Generic:
        return Generic(name, self.label, self.key, self.link)


def users(mapping: Mapping) -> Kind:
    return Kind("user", mapping.user, mapping.user_key)


def movies(mapping: Mapping) -> Kind:
    return Kind("movie", mapping.movie, mapping.movie_key)


def linked(mapping: Mapping) -> list[Kind]:
    """What neorec itself links movies to."""
    return [
        Kind("genre", mapping.genre, mapping.genre_key, mapping.in_genre),
        Kind("tag", "Tag", "name", "TAGGED"),
    ]


def every(mapping: Mapping) -> list[Kind]:
    return [users(mapping), movies(mapping), *linked(mapping)]
