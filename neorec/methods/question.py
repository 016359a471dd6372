"""What a model is meant to answer. Methods that validate themselves do so in the same way."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Question:
    """`kind` says which events are to be found, and `size` how many.

    - "next": the `size` events that follow a user's history, as within one visit.
    - "later": what happens after a moment in time, in the following share `size` of all events.
    - "any": `size` more of a user's movies, whenever they were or will be watched.
    - "cold": who wants the share `size` of the movies that has no events yet.
    """

    kind: Literal["next", "later", "any", "cold"]
    size: float

    @property
    def is_timed(self) -> bool:
        return self.kind in ("next", "later")
