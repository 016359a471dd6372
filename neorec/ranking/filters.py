"""Which movies a list may hold. Filters apply before the cut, wherever the list comes from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Self, TypeAlias

from neorec.arguments import listed, one_id
from neorec.errors import InvalidInput, option
from neorec.ranking.conditions import Condition

if TYPE_CHECKING:
    import numpy as np

    from neorec.ranking.catalogue import Catalogue

Texts: TypeAlias = str | Iterable[str]
Movies: TypeAlias = str | int | Iterable[str | int]
Years: TypeAlias = int | str | Sequence[int | None] | None


@dataclass(frozen=True)
class Filters:
    """A movie passes if it is in any of `genres`, within `years`, meets all of `where`, is `among`
    the candidates if there are any, and is not in `exclude`."""

    genres: tuple[str, ...] = ()
    years: tuple[int | None, int | None] | None = None
    exclude: tuple[str, ...] = ()
    where: tuple[Condition, ...] = ()
    among: tuple[str, ...] | None = None

    @classmethod
    def of(
        cls,
        genre: Texts = (),
        year: Years = None,
        exclude: Movies = (),
        where: Texts = (),
        among: Movies | None = None,
    ) -> Self:
        """From the keywords of `recommend`, each of which is checked."""
        return cls(
            tuple(map(str, listed(genre))),
            None if year is None else _first_and_last(year),
            movie_ids(exclude),
            tuple(map(Condition.parse, listed(where))),
            None if among is None else movie_ids(among),
        )

    def __bool__(self) -> bool:
        """Whether any filter is set."""
        return self != Filters()

    def allowed(self, catalogue: "Catalogue") -> "np.ndarray":
        """A new mask of the movies that pass. Ids that the catalogue lacks are passed over."""
        allowed = ~catalogue.mask_of(self.exclude)
        if self.among is not None:
            allowed &= catalogue.mask_of(self.among)
        if self.genres:
            allowed &= catalogue.in_genres(self.genres)
        if self.years:
            allowed &= catalogue.in_years(*self.years)
        for condition in self.where:
            allowed &= catalogue.meeting(condition)
        return allowed


def movie_ids(movies: Movies) -> tuple[str, ...]:
    """One movie or several, as text."""
    return tuple(one_id(movie, "movie") for movie in listed(movies))


def _first_and_last(year: Years) -> tuple[int | None, int | None]:
    if isinstance(year, str):
        return _written_years(year)
    ends = [year, year] if isinstance(year, Integral) else listed(year)
    if len(ends) != 2 or not all(end is None or end in range(10_000) for end in ends):
        raise InvalidInput(f"A year is like 1994, (1990, 1999) or (1990, None), not {year!r}.")
    return ends[0], ends[1]


def _written_years(text: str) -> tuple[int | None, int | None]:
    found = re.fullmatch(r"(\d{4})?(-)?(\d{4})?", text.replace(" ", ""))
    first, dash, last = found.groups() if found else (None, None, None)
    if not (first or last) or (first and last and (not dash or first > last)):
        raise InvalidInput(f"{option('year')} takes 1994, 1990-1999, 1990- or -1999, not {text!r}.")
    last = last if dash else first
    return int(first) if first else None, int(last) if last else None
