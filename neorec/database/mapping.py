"""What a graph calls its users, movies and ratings."""

from collections import abc
from dataclasses import dataclass, field, fields, replace
from typing import Any

from neorec import config
from neorec.database.paths import Path
from neorec.errors import InvalidInput, option
from neorec.ranking.conditions import Condition

USER_ATTRIBUTES = ("age", "gender", "occupation", "zip")  # which are read without being named


@dataclass(frozen=True)
class Mapping:
    """Labels, relationship types and properties. The defaults are neorec's own schema.

    `rated` is the goal and `other_events` the other kinds, which a person lists after it under
    `rated`. These, `links` and `friends` are each a relationship type or a `Path`. `given` holds
    the entries that a person wrote, which win over what a load recorded.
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
    scale: str = ""
    repeats: bool = False
    friends: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    movie_attributes: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    other_events: tuple[str, ...] = ()
    given: frozenset[str] = field(default=frozenset(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if len({self.user, self.movie, self.genre}) < 3:
            raise InvalidInput(
                "The mapping's user, movie and genre must be three different labels."
            )
        paths = [*self.events, *self.links, *self.friends]
        for path in paths:
            Path.parse(path)
        for condition in self.where:
            Condition.parse(condition)
        types = [*paths, self.in_genre, "SCORE", "SIMILAR"]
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
        changes = dict(_checked(key.replace("-", "_"), x) for key, x in entries.items())
        return self._with(changes, self.given.union(changes))

    def written(self) -> dict[str, Any]:
        """The entries that a person gave, from which `overridden` makes this mapping again."""
        return {key: self.events if key == "rated" else getattr(self, key) for key in self.given}

    def completed(self, meaning: abc.Mapping[str, Any]) -> "Mapping":
        """With what a load recorded, in the entries that no person has written."""
        keys = ["scale", "links", "friends", "text"]
        if meaning.get("loadedAs") == self.rated and "rated" not in self.given:
            keys += ["rated", "repeats"]
        elif meaning.get("rated", [None])[0] == self.rated:
            keys += ["repeats"]
        taken = [key for key in keys if meaning.get(key) and key not in self.given]
        return self._with(dict(_checked(key, meaning[key]) for key in taken), self.given)

    def _with(self, changes: dict[str, Any], given: frozenset[str]) -> "Mapping":
        if kinds := changes.get("rated"):
            changes = changes | {"rated": kinds[0], "other_events": kinds[1:]}
        return replace(self, **changes, given=given)

    @property
    def events(self) -> tuple[str, ...]:
        """Every kind of event, the goal first."""
        return self.rated, *self.other_events

    @property
    def read_user_attributes(self) -> tuple[str, ...]:
        return *USER_ATTRIBUTES, *self.user_attributes

    @property
    def scope(self) -> str:
        """What is loaded or recommended. It tells two mappings on one database apart."""
        return f"(:{self.user})-[:{self.rated}]->(:{self.movie})"


DEFAULT = Mapping()


def map_option(entry: str) -> str:
    """For a message: how to set one entry of the mapping."""
    return option("mapping", {entry: "NAME"})


def _checked(key: str, value: Any) -> tuple[str, Any]:
    """An entry as `Mapping` holds it, but for `rated`, which is all the kinds of event."""
    defaults = {
        x.name: x.default for x in fields(Mapping) if x.name not in ("other_events", "given")
    }
    if key not in defaults:
        raise InvalidInput(f"The mapping has no entry {key!r}. It takes: {', '.join(defaults)}.")
    if isinstance(defaults[key], bool):
        if str(value).lower() not in ("true", "false"):
            raise InvalidInput(f"The mapping's {key} must be true or false, not {value!r}.")
        return key, str(value).lower() == "true"
    several, names = key == "rated" or isinstance(defaults[key], tuple), [value]
    if several and isinstance(value, str):
        names = [name.strip() for name in value.split(",") if name.strip()]
    elif several and isinstance(value, list | tuple):
        names = list(value)
    valid = all(isinstance(name, str) and name and "\0" not in name for name in names)
    if not valid or (key == "rated" and not names):
        raise InvalidInput(f"The mapping's {key} must be a name as text, not {value!r}.")
    return key, tuple(names) if several else value
