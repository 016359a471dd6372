"""What a caller wants of a list."""

from dataclasses import dataclass, field, replace
from typing import Self

from neorec.arguments import LONGEST, checked_length, checked_variety
from neorec.errors import InvalidInput, option
from neorec.ranking.filters import Filters, Movies, movie_ids


@dataclass(frozen=True)
class Request:
    """The `k` movies after the first `offset`, for someone who is looking at those of `visit`."""

    k: int = 10
    offset: int = 0
    filters: Filters = field(default_factory=Filters)
    variety: float = 0
    visit: tuple[str, ...] = ()
    words: bool = False  # each row says in words why it is there

    @classmethod
    def of(
        cls, k: int, offset: int, filters: Filters, variety: float, visit: Movies, words: bool
    ) -> Self:
        """From the keywords of `recommend`, each of which is checked."""
        if not (str(offset).isdecimal() and float(offset) <= LONGEST):
            raise InvalidInput(
                f"{option('offset')} must be a whole number from 0 to {LONGEST:,}, not {offset!r}."
            )
        return cls(
            checked_length(k),
            int(offset),
            filters,
            checked_variety(variety),
            movie_ids(visit),
            words,
        )

    @property
    def end(self) -> int:
        """How long a list it takes to fill this page."""
        return self.offset + self.k

    def without(self, movies: list[str] | tuple[str, ...]) -> Self:
        """The same, with these excluded too."""
        if not movies:
            return self
        filters = replace(self.filters, exclude=(*self.filters.exclude, *movies))
        return replace(self, filters=filters)
