"""What a signal is: a few numbers for each user and movie, for the head to weigh."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from neorec.data.events import offsets_of
from neorec.data.histories import Histories
from neorec.linalg.movie_matrices import MovieMatrix
from neorec.methods.blend.past import Past, Reading
from neorec.methods.blend.signals.training import Priors, Training
from neorec.parallel import kernel
from neorec.storable import Storable


class Pairs:
    """Some (user, movie) pairs of a `Past`. A term is one pair with one of its user's events."""

    def __init__(self, past: Past, users: np.ndarray, movies: np.ndarray) -> None:
        self.past, self.users, self.movies = past, users, movies.astype(np.int32)
        counts = past.events.counts[users]
        self.offsets = offsets_of(counts)
        self.pair = np.repeat(np.arange(len(users)), counts)
        shift = past.events.offsets[users] - self.offsets[:-1]
        self.event = np.arange(len(self.pair)) + shift[self.pair]
        self.source, self.target = past.events.movie[self.event], self.movies[self.pair]


class Terms(NamedTuple):
    """Term `at[i]` of some `Pairs` adds `table[column, its event] * cells[i]` to each column."""

    at: np.ndarray
    table: np.ndarray
    cells: np.ndarray

    def totals(self, pairs: Pairs) -> np.ndarray:
        """Columns x pairs."""
        totals = np.zeros((len(self.table), len(pairs.users)), np.float32)
        _add_up(*self, pairs.pair, pairs.event, totals)
        return totals

    def add_amounts(self, pairs: Pairs, slopes: np.ndarray, amounts: np.ndarray) -> None:
        """Add each term's share of its score, given the columns x pairs slopes of the scores."""
        _spread(*self, pairs.pair, pairs.event, slopes, amounts)


@dataclass(frozen=True, eq=False)
class Signal(Storable, ABC):
    """To add a signal, subclass this or `Product`, and list it in `SIGNALS`.

    `part` names, in plain words, the share of a score that it goes to. `prior` has a weight for
    each of its columns, from which the head starts.
    """

    part: str
    prior: tuple[float, ...]

    cites: ClassVar[bool] = False  # `at` gives `Terms`, and the movies behind them are reasons
    telling: ClassVar[float] = 1.0  # how much its words tell a person, when one line must do

    def __init_subclass__(cls) -> None:
        super().__init_subclass__(stored_as=f"signal {cls.__name__.lower()}")

    @classmethod
    @abstractmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        """The signals of this class that the data allows: none, one or several."""

    @abstractmethod
    def fill(self, past: Past, out: np.ndarray) -> None:
        """Write the values into `out`, which is columns x users x movies and all zeros."""

    def at(self, pairs: Pairs) -> np.ndarray | Terms:
        """The values of some pairs: columns x pairs, or their split over the users' events."""
        past = pairs.past
        if (values := past.filled.get(self)) is None:
            values = np.zeros((len(self.prior), len(past), past.histories.n_movies), np.float32)
            self.fill(past, values)
        return values[:, pairs.users, pairs.movies]

    def reference(self, past: Past) -> np.ndarray | float:
        """The columns x users values of an ordinary movie, from which shares are measured."""
        return 0.0

    def knows(self, histories: Histories) -> np.ndarray | bool:
        """A mask of the users about whom it can say something even with no history."""
        return False

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        """The evidence for a movie, or "" if there is none. A `cited` movie's title follows."""
        return self.part


@dataclass(frozen=True, eq=False)
class Product(Signal):
    """History x a movie-movie matrix, with a column for each reading of the history."""

    readings: tuple[Reading, ...]
    matrix: MovieMatrix

    norm: ClassVar[int] = 1  # in which each reading has length 1; 0 leaves it as it is
    cites = True

    @classmethod
    def of(cls, part: str, matrix: MovieMatrix, priors: Priors, *more: Any) -> Self:
        return cls(part, tuple(priors.values()), tuple(priors), matrix, *more)

    def fill(self, past: Past, out: np.ndarray) -> None:
        rows = past.rows(past.table(self.readings, self.norm))
        self.matrix.add_product(rows, out.reshape(-1, out.shape[2]))

    def at(self, pairs: Pairs) -> np.ndarray | Terms:
        table = pairs.past.table(self.readings, self.norm)
        if self._reads_everything:
            return Terms(np.arange(len(pairs.pair)), table, self.cells(pairs.source, pairs.target))
        at = np.flatnonzero(np.count_nonzero(table, axis=0)[pairs.event])
        return Terms(at, table, self.cells(pairs.source[at], pairs.target[at]))

    def cells(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.matrix.cells(sources, targets)

    @cached_property
    def _reads_everything(self) -> bool:
        return any(reading.fade == 1 for reading in self.readings)


@kernel
def _add_up(
    at: np.ndarray,
    table: np.ndarray,
    cells: np.ndarray,
    pair: np.ndarray,
    event: np.ndarray,
    totals: np.ndarray,
) -> None:
    for i, term in enumerate(at):
        if cells[i] != 0:
            for column in range(len(table)):
                totals[column, pair[term]] += table[column, event[term]] * cells[i]


@kernel
def _spread(
    at: np.ndarray,
    table: np.ndarray,
    cells: np.ndarray,
    pair: np.ndarray,
    event: np.ndarray,
    slopes: np.ndarray,
    amounts: np.ndarray,
) -> None:
    for i, term in enumerate(at):
        if cells[i] != 0:
            weight = 0.0
            for column in range(len(table)):
                weight += slopes[column, pair[term]] * table[column, event[term]]
            amounts[term] += weight * cells[i]
