"""What became of the rows of a load."""

from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Tally:
    """`kept` rows differ from the graph, whose value stays: it is later, or someone else's."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    kept: int = 0

    @classmethod
    def of(cls, rows: int, created: int, updated: int = 0, kept: int = 0) -> "Tally":
        return cls(created, updated, rows - created - updated - kept, kept)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))
