"""What a graph calls its users, movies and ratings."""

from collections import abc
from dataclasses import dataclass, fields, replace
from typing import Any

from neorec import config
from neorec.errors import InvalidInput, option


@dataclass(frozen=True)
class Mapping:
    """Labels, relationship types and properties. The defaults are neorec's own schema.

    `links` are further relationship types that touch a movie, in either direction, and
    `user_attributes` further properties of users for methods to learn from.
    """

    user: str = "User"
    user_key: str = "userId"
    movie: str = "Movie"
    movie_key: str = "movieId"
    title: str = "title"
    year: str = "year"
    rated: str = "RATED"
    rating: str = "rating"
    timestamp: str = "timestamp"
    genre: str = "Genre"
    genre_key: str = "name"
    in_genre: str = "IN_GENRE"
    links: tuple[str, ...] = ()
    user_attributes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len({self.user, self.movie, self.genre}) < 3:
            raise InvalidInput(
                "The mapping's user, movie and genre must be three different labels."
            )
        types = [self.rated, self.in_genre, *self.links, "SCORE", "SIMILAR"]
        if repeated := [name for name in types if types.count(name) > 1]:
            raise InvalidInput(
                f"The relationship type {repeated[0]} already has a role. Map another."
            )

    @classmethod
    def configured(cls, overrides: abc.Mapping[str, Any] | None = None) -> "Mapping":
        """`[graph]` of neorec.toml, with `overrides` on top."""
        return cls().overridden({**config.table("graph"), **(overrides or {})})

    def overridden(self, entries: abc.Mapping[str, Any]) -> "Mapping":
        """This mapping with some entries replaced, which are given as a person writes them."""
        return replace(self, **dict(_checked(k.replace("-", "_"), x) for k, x in entries.items()))

    @property
    def scope(self) -> str:
        """What is loaded or recommended. It tells two mappings on one database apart."""
        return f"(:{self.user})-[:{self.rated}]->(:{self.movie})"


def map_option(entry: str) -> str:
    """For a message: how to set one entry of the mapping."""
    return option("mapping", {entry: "NAME"})


def _checked(key: str, value: Any) -> tuple[str, Any]:
    defaults = {field.name: field.default for field in fields(Mapping)}
    if key not in defaults:
        raise InvalidInput(f"The mapping has no entry {key!r}. It takes: {', '.join(defaults)}.")
    several = isinstance(defaults[key], tuple)
    if several and isinstance(value, str):
        value = [name.strip() for name in value.split(",") if name.strip()]
    names = value if several and isinstance(value, list | tuple) else [value]
    if not all(isinstance(name, str) and name and "\0" not in name for name in names):
        raise InvalidInput(f"The mapping's {key} must be a name as text, not {value!r}.")
    return key, tuple(names) if several else value
