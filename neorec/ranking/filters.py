"""Which movies a list may hold. Filters apply before the cut, wherever the list comes from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from neorec.arguments import listed
from neorec.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from neorec.data.dataset import Dataset

Years: TypeAlias = int | Sequence[int | None] | None


@dataclass(frozen=True)
class Filters:
    """The movies in any of `genre`, of a `year` or a range (first, last), less `exclude`'s ids."""

    genre: str | Iterable[str] = ()
    year: Years = None
    exclude: str | Iterable[str] = ()

    def __bool__(self) -> bool:
        """Whether any filter is set."""
        return bool(listed(self.genre) or listed(self.exclude)) or self.year is not None

    def allowed(self, data: "Dataset") -> np.ndarray:
        """A mask of the movies of `data` that pass."""
        allowed = np.ones(len(data.movies), bool)
        if genres := listed(self.genre):
            allowed &= _in_genres(data, list(map(str, genres)))
        if self.year is not None:
            allowed &= _in_years(data, self.year)
        if excluded := listed(self.exclude):
            allowed[data.movies.positions(excluded)] = False
        return allowed


def _in_genres(data: "Dataset", genres: list[str]) -> np.ndarray:
    if "genre" not in data.links:
        raise InvalidInput("These movies have no genres to filter by.")
    links = data.links["genre"]
    known = [name.casefold() for name in links.names[:]]
    for genre in genres:
        if genre.casefold() not in known:
            choices = ", ".join(links.names[:])
            raise NotFound(f"There is no genre {genre!r}. Choose from: {choices}.")
    return links.matrix @ np.isin(known, [genre.casefold() for genre in genres]) > 0


def _in_years(data: "Dataset", year: Years) -> np.ndarray:
    ends = [year, year] if isinstance(year, Integral) else listed(year)
    if len(ends) != 2 or not all(end is None or isinstance(end, Integral) for end in ends):
        raise InvalidInput(f"A year is like 1994, (1990, 1999) or (1990, None), not {year!r}.")
    if np.isnan(data.years).all():
        raise InvalidInput("These movies have no years to filter by.")
    return (data.years >= (ends[0] or -np.inf)) & (data.years <= (ends[1] or np.inf))
