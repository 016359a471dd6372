"""Paths through a graph, written `BOUGHT` for one hop and `PURCHASED>ORDERS` for several."""

import re
from dataclasses import dataclass

from neorec.errors import TooLarge

MOST_HOPS = 4


@dataclass(frozen=True)
class Path:
    """Relationship types in a row. Before each, `>` follows it forwards and `<` backwards.

    The first needs no mark.
    """

    marks: tuple[str, ...]
    types: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> "Path":
        """Text that does not look like a path is one type, whatever characters it holds."""
        if not re.fullmatch(r"[<>]?(?: *\w[\w -]*[<>])* *\w[\w -]*", text):
            return cls(("",), (text,))
        hops = re.findall(r"([<>]?)([^<>]+)", text)
        if len(hops) > MOST_HOPS:
            raise TooLarge(f"The path {text} has {len(hops)} hops, and the limit is {MOST_HOPS}.")
        return cls(tuple(mark for mark, _ in hops), tuple(name.strip() for _, name in hops))

    @property
    def is_plain(self) -> bool:
        """Whether it is one type, with no mark."""
        return self.marks == ("",)

    def pattern(self, variable: str = "", unmarked: str = ">") -> str:
        """The Cypher between the two end nodes. With `unmarked=""`, such a hop goes either way.

        Given a `variable`, the hops and the nodes between them are bound, for `value` to read.
        """
        names = self._names(variable) if variable else [""] * (2 * len(self.types) - 1)
        parts = []
        for i, (mark, type) in enumerate(zip(self.marks, self.types, strict=True)):
            arrow = {">": "-{}->", "<": "<-{}-", "": "-{}-"}[mark or unmarked]
            if i:
                parts.append(f"({names[2 * i - 1]})")
            parts.append(arrow.format(f"[{names[2 * i]}:{quoted(type)}]"))
        return "".join(parts)

    def value(self, variable: str, name: str) -> str:
        """The Cypher for a property of any hop or middle node, the nearest to the end first."""
        places = [f"{each}.{quoted(name)}" for each in reversed(self._names(variable))]
        return places[0] if len(places) == 1 else f"coalesce({', '.join(places)})"

    def _names(self, variable: str) -> list[str]:
        return [*(f"{variable}{i}" for i in range(2 * len(self.types) - 2)), variable]


def quoted(name: str) -> str:
    """A label, type or property as Cypher that can mean nothing else."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        return name
    # Cypher expands \uXXXX before it parses, so a backslash could spell a closing backtick.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"
