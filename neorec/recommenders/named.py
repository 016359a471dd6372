"""A recommender is a name for a method, its parameters and a mapping.

Each built-in method is one, under its own name, and `neorec.toml` may declare more. Finding one
imports no numerical code.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from neorec import config, methods
from neorec.arguments import listed
from neorec.errors import InvalidInput, NotFound
from neorec.methods import Method

RESERVED = ("all", "graph", "similar")  # words that stand where a recommender's name may
KEYS = {"method": str, "graph": dict, "parameters": dict}


@dataclass(frozen=True)
class Recommender:
    """`name` is what `-m` takes and `SCORE.method` holds. `graph` overrides the mapping.

    >>> Recommender("browsing", "blend", {"factors": 32}, graph={"rated": "VIEWED"})
    """

    name: str
    method: str | Method
    parameters: Mapping[str, Any] = field(default_factory=dict)
    graph: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,63}", self.name) or self.name in RESERVED:
            raise InvalidInput(
                f"A recommender cannot be named {self.name!r}. Use up to 64 lower-case letters, "
                f"digits and dashes, and none of: {', '.join(RESERVED)}."
            )

    def with_parameters(self, **parameters: Any) -> "Recommender":
        return replace(self, parameters={**self.parameters, **parameters})

    def create(self) -> Method:
        """Its method, with its parameters set and checked."""
        return methods.create(self.method, **self.parameters)


Choice: TypeAlias = str | Method | Recommender


def every() -> dict[str, Recommender]:
    """The built-in recommenders and those of `neorec.toml`, with its `[methods]` applied."""
    tuned = {methods.known_name(name): x for name, x in config.named_tables("methods").items()}
    found = {name: Recommender(name, name, tuned.get(name, {})) for name in methods.METHODS}
    for written, entry in config.named_tables("recommenders").items():
        name, where = methods.spelled(written), f"In {config.FILE}, [recommenders.{written}]"
        if name in found:
            raise InvalidInput(f"{where} has a name that is taken. Choose another.")
        if "method" not in entry or not all(type(entry[key]) is KEYS.get(key) for key in entry):
            raise InvalidInput(
                f'{where} takes method = "NAME", and optionally graph = {{...}} and '
                "parameters = {...}."
            )
        method = methods.known_name(entry["method"])
        parameters = tuned.get(method, {}) | entry.get("parameters", {})
        found[name] = Recommender(name, method, parameters, entry.get("graph", {}))
    return found


def find(choice: Choice) -> Recommender:
    """The recommender of that name. A configured method is taken as it is, under its own name."""
    if isinstance(choice, Recommender):
        return choice
    if isinstance(choice, Method):
        return Recommender(methods.spelled(choice.name), choice)
    known = every()
    if not isinstance(choice, str) or methods.spelled(choice) not in known:
        raise NotFound(f"There is no method {choice!r}. Choose from: {', '.join(known)}.")
    return known[methods.spelled(choice)]


def chosen(choices: Choice | Iterable[Choice] | None) -> list[Recommender]:
    """One recommender or several. None stands for the default ones."""
    found = list(map(find, listed(methods.DEFAULT_METHODS if choices is None else choices)))
    if not found:
        raise InvalidInput("Name at least one method.")
    return found
