"""The kinds of node in a graph, under the names that its mapping gives them."""

from dataclasses import dataclass

from neorec.database.mapping import Mapping, map_option
from neorec.database.statements import Generic
from neorec.errors import InvalidInput


@dataclass(frozen=True)
class Kind:
    """Nodes of one label. `link` is the type that joins a movie to them, for genres and tags."""

    name: str
    label: str
    key: str
    link: str = ""

    def statement(self, name: str) -> Generic:
        return Generic(name, self.label, self.key, self.link)

    def repeated(self, key: object) -> InvalidInput:
        """The error for a key that several nodes have."""
        return InvalidInput(
            f"Several :{self.label} nodes have the {self.key} {key!r}. Merge them, or name a "
            f"property that tells them apart with {map_option(f'{self.name}_key')}."
        )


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


def of_link(type: str) -> Kind:
    """The nodes that a load writes for a further link: (:Movie)-[:MADE_BY]->(:MadeBy {name})."""
    return Kind(type, type.title().replace("_", ""), "name", type)
