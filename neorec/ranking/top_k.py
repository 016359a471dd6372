"""Scores become lists here, and only here: masking, the cut and tie-breaking."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from neorec import machine, parallel
from neorec.data.events import Events, offsets_of
from neorec.parallel import kernel

FEWEST_CELLS, MOST_CELLS = 1 << 20, 1 << 25  # in a block of scores
BYTES_PER_CELL = 100  # of free memory: a few copies of a float, and room to spare


@dataclass(frozen=True, eq=False)
class Lists:
    """Lists of movies with a value each, best first. List i is `offsets[i]:offsets[i + 1]`."""

    offsets: np.ndarray
    movie: np.ndarray
    value: np.ndarray

    @classmethod
    def from_rows(cls, counts: np.ndarray, movie: np.ndarray, value: np.ndarray) -> "Lists":
        """From the first `counts[i]` cells of each row."""
        filled = np.arange(movie.shape[1]) < counts[:, None]
        return cls(offsets_of(counts), movie[filled], value[filled])

    @classmethod
    def joined(cls, parts: Sequence["Lists"]) -> "Lists":
        if len(parts) == 1:
            return parts[0]
        return cls(
            offsets_of(np.concatenate([np.empty(0, np.int64), *(part.counts for part in parts)])),
            np.concatenate([np.empty(0, np.int32), *(part.movie for part in parts)]),
            np.concatenate([np.empty(0), *(part.value for part in parts)]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def counts(self) -> np.ndarray:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owner(self) -> np.ndarray:
        """The list that each entry belongs to."""
        return np.repeat(np.arange(len(self)), self.counts)

    @property
    def rank(self) -> np.ndarray:
        """Each entry's place in its list, from 1."""
        return np.arange(1, len(self.movie) + 1) - np.repeat(self.offsets[:-1], self.counts)

    def after(self, count: int) -> "Lists":
        """Each list without its first `count` entries."""
        if not count:
            return self
        kept = self.rank > count
        return Lists(offsets_of(kept)[self.offsets], self.movie[kept], self.value[kept])

    def matrix(self, width: int) -> sparse.csr_array:
        """The values as a sparse matrix with a row per list."""
        return sparse.csr_array((self.value, self.movie, self.offsets), shape=(len(self), width))

    def split(self, values: np.ndarray) -> list[list]:
        """One value per entry, as a Python list per list."""
        flat, offsets = values.tolist(), self.offsets.tolist()
        return [flat[start:stop] for start, stop in pairwise(offsets)]


def blocks(count: int, width: int, most: int) -> list[np.ndarray]:
    """The positions of `count` rows of scores, in blocks that every core can hold at once."""
    cells = FEWEST_CELLS
    if count * width > cells:
        affordable = machine.available_memory() / BYTES_PER_CELL / parallel.threads()
        cells = int(min(max(affordable, FEWEST_CELLS), MOST_CELLS))
    size = min(most, max(1, cells // max(1, width)))
    return [np.arange(span.start, span.stop) for span in parallel.spans(count, size)]


def hide(scores: np.ndarray, seen: Events) -> np.ndarray:
    """Set each user's seen movies to minus infinity, which no list takes. In place."""
    _hide(scores, seen.offsets, seen.movie)
    return scores


@kernel
def _hide(scores: np.ndarray, offsets: np.ndarray, movie: np.ndarray) -> None:
    for user in range(len(scores)):
        for entry in range(offsets[user], offsets[user + 1]):
            scores[user, movie[entry]] = -np.inf


def unreachable_at_zero(scores: np.ndarray) -> np.ndarray:
    """Where a score counts paths, zero means that there is none. In place."""
    np.putmask(scores, scores <= 0, -np.inf)
    return scores


def best(scores: np.ndarray, k: int) -> Lists:
    """The k highest finite scores of each row. Of equal scores, the first id wins."""
    k = min(k, scores.shape[1])
    column, value = np.empty((len(scores), k), np.int32), np.empty((len(scores), k))
    counts = np.zeros(len(scores), np.int64)
    if k:
        _best_of_rows(np.ascontiguousarray(scores), counts, column, value)
    return Lists.from_rows(counts, column, value)


@kernel
def _best_of_rows(
    scores: np.ndarray, counts: np.ndarray, column: np.ndarray, value: np.ndarray
) -> None:
    for row in range(len(scores)):
        counts[row] = select(scores[row], column[row], value[row])


@kernel
def select(scores: np.ndarray, place: np.ndarray, value: np.ndarray) -> int:
    """Fill `place` and `value` with the highest scores, in order. Returns how many were found."""
    k, found = len(place), 0
    bar = -np.inf
    for candidate in range(len(scores)):
        score = scores[np.uint64(candidate)]
        if score > bar:
            slot = min(found, k - 1)
            while slot > 0 and value[slot - 1] < score:
                place[slot], value[slot] = place[slot - 1], value[slot - 1]
                slot -= 1
            place[slot], value[slot] = candidate, score
            found = min(found + 1, k)
            if found == k:
                bar = value[k - 1]
    return found
