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
    mapping: Mapping
    link: str = "LINK"

    def statement(self, name: str) -> Generic:
        return Generic(name, self.label, self.key, self.link, self.mapping)


def users(mapping: Mapping) -> Kind:
    return Kind("user", mapping.user, mapping.user_key, mapping)


def movies(mapping: Mapping) -> Kind:
    return Kind("movie", mapping.movie, mapping.movie_key, mapping)


def linked(mapping: Mapping) -> list[Kind]:
    """What neorec itself links movies to."""
    return [
        Kind("genre", mapping.genre, mapping.genre_key, mapping, mapping.in_genre),
        Kind("tag", "Tag", "name", mapping, "TAGGED"),
    ]


def every(mapping: Mapping) -> list[Kind]:
    return [users(mapping), movies(mapping), *linked(mapping)]
