"""What filters need to know of the movies, whether it comes from a graph or from a data set."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from neorec.errors import InvalidInput, NotFound
from neorec.ranking.conditions import COMPARISONS, Condition

if TYPE_CHECKING:
    from neorec.data.dataset import Dataset

# With a leading zero, or more digits than a float holds, it is a code and no number.
NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]{0,14})(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]{1,3})?")
BOOLEANS = ("true", "false")


class Column:
    """One property of every movie. It holds numbers if most of its values spell one.

    Text is compared without regard to case, and dates as their ISO text.
    """

    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values
        texts = ["" if value is None else str(value).casefold() for value in values]
        self.texts = np.array(texts, np.dtypes.StringDType())
        self.numbers = np.array([_number(text) for text in texts])
        self.present = np.array([value is not None for value in values], bool)
        self.is_numeric = 2 * np.isfinite(self.numbers).sum() > np.count_nonzero(self.texts != "")
        self.is_boolean = set(texts) <= {"", *BOOLEANS}

    def updated(self, values: Sequence[Any]) -> "Column":
        """A column of these values, which is this one if they are the same."""
        return self if values == self.values else Column(values)

    def meeting(self, condition: Condition) -> np.ndarray:
        """A mask of the movies that meet a condition. One without the property meets none."""
        text, compare = condition.value.casefold(), COMPARISONS[condition.comparison]
        number, is_order = _number(text), condition.comparison not in ("=", "!=")
        if self.is_boolean and (is_order or text not in BOOLEANS):
            raise InvalidInput(f"{condition.name} is true or false, so {condition} cannot hold.")
        if self.is_numeric and not np.isnan(number):
            return compare(self.numbers, number) & self.present
        if self.is_numeric and (is_order or text not in self.texts):
            raise InvalidInput(f"{condition.name} is a number, and {condition.value!r} is none.")
        return compare(self.texts, text) & self.present


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Movies in a fixed order, and each genre's positions in it.

    `read(name)` gives a property's values, or raises `no_property`. It is called on first use.
    """

    ids: Sequence[str]
    titles: Sequence[str]
    years: np.ndarray  # NaN where a movie has none
    genres: dict[str, np.ndarray]
    read: Callable[[str], Sequence[Any]]
    columns: dict[str, Column] = field(default_factory=dict)

    @classmethod
    def of(cls, data: "Dataset") -> Self:
        """The movies of a data set, with the columns of its movie table as their properties."""

        def read(name: str) -> list[Any]:
            if name not in data.movie_table:
                raise no_property(name, map(str, data.movie_table))
            column = data.movie_table[name]
            return column.astype(object).where(column.notna(), None).tolist()

        genres = {}
        if links := data.links.get("genre"):
            movie, genre = links.matrix.nonzero()
            genres = {name: movie[genre == i] for i, name in enumerate(links.names[:])}
        return cls(data.movies[:].tolist(), data.titles.tolist(), data.years, genres, read)

    @cached_property
    def position(self) -> dict[str, int]:
        """Of each movie, by id."""
        return {id: position for position, id in enumerate(self.ids)}

    def positions(self, ids: Iterable[str]) -> np.ndarray:
        """The position of each id, or -1 for one that is not here."""
        return np.array([self.position.get(id, -1) for id in ids], np.intp)

    def mask_of(self, ids: Iterable[str]) -> np.ndarray:
        mask = np.zeros(len(self.ids) + 1, bool)
        mask[self.positions(ids)] = True
        return mask[:-1]

    def in_genres(self, genres: Iterable[str]) -> np.ndarray:
        """A mask of the movies in any of these."""
        if not self.genres:
            raise InvalidInput("These movies have no genres to filter by.")
        mask = np.zeros(len(self.ids), bool)
        for genre in genres:
            if not (names := [x for x in self.genres if x.casefold() == genre.casefold()]):
                choices = ", ".join(self.genres)
                raise NotFound(f"There is no genre {genre!r}. Choose from: {choices}.")
            for name in names:
                mask[self.genres[name]] = True
        return mask

    def in_years(self, first: int | None, last: int | None) -> np.ndarray:
        if np.isnan(self.years).all():
            raise InvalidInput("These movies have no years to filter by.")
        return (self.years >= (first or -np.inf)) & (self.years <= (last or np.inf))

    def meeting(self, condition: Condition) -> np.ndarray:
        if condition.name not in self.columns:
            self.columns[condition.name] = Column(self.read(condition.name))
        return self.columns[condition.name].meeting(condition)


def no_property(name: str, names: Iterable[str]) -> NotFound:
    choices = ", ".join(sorted(names)) or "none"
    return NotFound(f"No movie has a property {name!r} to compare. They have: {choices}.")


def _number(text: str) -> float:
    return float(text) if NUMBER.fullmatch(text) else np.nan
