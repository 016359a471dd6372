"""The arguments that several parts of neorec take, each read and checked once."""

from collections.abc import Collection, Iterable
from typing import Any

from neorec.errors import InvalidInput

LONGEST = 1_000_000


def listed(values: Any) -> list[Any]:
    """One value or several, as a list."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return list(values) if several else [values]


def one_id(value: Any, kind: str) -> str:
    """One user's or movie's id as text. pandas turns whole numbers to floats beside a blank."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        raise InvalidInput(f"Give one {kind}, not the {type(value).__name__} {value!r}.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def checked_length(k: Any) -> int:
    """How many rows to give."""
    if not (str(k).isdecimal() and 1 <= float(k) <= LONGEST):
        raise InvalidInput(f"k must be a whole number from 1 to {LONGEST:,}, not {k!r}.")
    return int(k)


def checked_variety(variety: float) -> float:
    if not 0 <= variety <= 1:
        raise InvalidInput(f"Variety must be from 0 to 1, not {variety}.")
    return variety


def check_parameters(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse the name of a parameter that a method or a query does not have."""
    for name in set(given).difference(known):
        choices = f"It has: {', '.join(known)}." if known else "It has none."
        raise InvalidInput(f"{owner} has no parameter {name!r}. {choices}")
