"""Conditions on a movie's properties, such as `price<20`. They are data, and never run as code."""

import operator
import re
from typing import NamedTuple

from neorec.errors import InvalidInput

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
PARTS = re.compile(r"([^=!<>]*)([=!<>]*)(.*)", re.DOTALL)
QUOTED, BARE = re.compile(r"""(["'])((?:(?!\1).)*)\1""", re.DOTALL), re.compile("[^=<>]+")


class Condition(NamedTuple):
    name: str
    comparison: str
    value: str

    @classmethod
    def parse(cls, text: object) -> "Condition":
        """A property, a comparison and a value. One that holds a comparison's sign needs quotes."""
        name, comparison, value = (part.strip() for part in PARTS.findall(str(text))[0])
        quoted = QUOTED.fullmatch(value)
        if not (name and comparison in COMPARISONS and (quoted or BARE.fullmatch(value))):
            raise InvalidInput(
                f"A condition is one property, one of {' '.join(COMPARISONS)} and one value, "
                f"such as price<20 or inStock=true, not {text!r}."
            )
        return cls(name, comparison, quoted[2] if quoted else value)

    def __str__(self) -> str:
        return "".join(self)
