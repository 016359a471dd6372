"""Parallel SGD that gives one result on any number of threads.

Users are cut into B blocks and movies dealt into 2B groups, B depending on the data alone. Each
epoch pairs the groups at random. A cell is one block with one pair: it touches no other rows, so
cells that share neither run side by side, and the others always run in the same order.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from threading import Event
from typing import NamedTuple

import numpy as np
from scipy import sparse

from neorec import parallel
from neorec.data.events import offsets_of
from neorec.methods.bpr.sgd import advanced, below, draws_of, fraction
from neorec.parallel import kernel

RATINGS_PER_CELL = 50_000  # enough work to hide the cost of handing it to a thread
MOST_BLOCKS = 16


class Grid(NamedTuple):
    """The ratings by group and user, with movies renumbered so that each group's lie together.

    User u's ratings in group g are `offsets[g, u]:offsets[g, u + 1]`.
    """

    blocks: np.ndarray  # the first user of each block, and the end of the last
    group_size: int
    slot: np.ndarray  # each movie's new number
    occupied: np.ndarray  # which slots hold a movie
    offsets: np.ndarray
    movie: np.ndarray
    draws: np.ndarray

    @classmethod
    def of(cls, edges: sparse.csr_array) -> "Grid":
        count = min(max(math.isqrt(edges.nnz // RATINGS_PER_CELL), 1), MOST_BLOCKS)
        blocks = np.searchsorted(edges.indptr, np.arange(count + 1) * edges.nnz // count)
        groups, movies = 2 * count, edges.shape[1]
        size = -(-movies // groups)
        # Dealing by popularity gives every group about as many ratings.
        audience = np.bincount(edges.indices, minlength=movies)
        by_popularity = np.argsort(audience, kind="stable")
        slot = np.empty(movies, np.int32)
        slot[by_popularity] = np.arange(movies) % groups * size + np.arange(movies) // groups
        occupied = np.bincount(slot, minlength=groups * size) > 0
        group = slot // size
        starts = offsets_of(np.bincount(group, audience, groups).astype(np.int64))[:-1]
        arranged = _by_group(edges.indptr, edges.indices, draws_of(edges), slot, group, starts)
        return cls(blocks, size, slot, occupied, *arranged)


@kernel
def _by_group(
    starts: np.ndarray,
    movie: np.ndarray,
    draws: np.ndarray,
    slot: np.ndarray,
    group: np.ndarray,
    cursor: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`cursor` has the place of each group's first rating, and moves on with them."""
    offsets = np.empty((len(cursor), len(starts)), np.uint32)
    new_movie, new_draws = np.empty(len(movie), np.uint32), np.empty(len(movie), np.float32)
    for user in range(len(starts)):
        for g in range(len(cursor)):
            offsets[g, user] = cursor[g]
        for entry in range(starts[user], starts[min(user + 1, len(starts) - 1)]):
            g = group[movie[entry]]
            new_movie[cursor[g]], new_draws[cursor[g]] = slot[movie[entry]], draws[entry]
            cursor[g] += 1
    return offsets, new_movie, new_draws


@dataclass(frozen=True)
class Cell:
    epoch: int
    block: int
    pair: tuple[int, int]
    seed: int
    after: list[Event]
    done: Event = field(default_factory=Event)


def cells(grid: Grid, epochs: Iterable[int], rng: np.random.Generator) -> Iterator[Cell]:
    """Every cell of these epochs, each knowing which earlier ones last held its rows."""
    count = len(grid.blocks) - 1
    last: dict[tuple[str, int], Event] = {}
    for epoch in epochs:
        pairs = rng.permutation(2 * count).reshape(count, 2).tolist()
        for turn, seed in enumerate(rng.integers(2**63, size=count * count).tolist()):
            shift, block = divmod(turn, count)
            one, other = pairs[(block + shift) % count]
            rows = ("block", block), ("group", one), ("group", other)
            cell = Cell(epoch, block, (one, other), seed, [last[r] for r in rows if r in last])
            last.update(dict.fromkeys(rows, cell.done))
            yield cell


def run(work: Callable[[Cell], None], schedule: Iterable[Cell]) -> None:
    """Do `work` on all cores, with the result of doing it cell after cell."""
    ordered = list(schedule)
    waiting = iter(ordered)

    def next_cell(_: int) -> None:
        # Taken here and not handed out, so that an interrupt cancels no cell that is waited for.
        cell = next(waiting)
        try:
            for earlier in cell.after:
                earlier.wait()
            work(cell)
        finally:
            cell.done.set()

    parallel.run(next_cell, range(len(ordered)))


@kernel
def uniform_triples(grid: Grid, block: int, pair: tuple[int, int], seed: int) -> np.ndarray:
    """A cell's ratings, each with a random other movie, unless the user has watched that too.

    Of G groups, the other movie is in the rating's own with chance 1 / G and else in its partner.
    Over the random pairings, that gives every movie the same chance.
    """
    offsets, movie, draws, size = grid.offsets, grid.movie, grid.draws, grid.group_size
    first, end = grid.blocks[block], grid.blocks[block + 1]
    room = 2.0
    for group in pair:
        for entry in range(offsets[group, first], offsets[group, end]):
            room += draws[entry]
    triples, found = np.empty((int(room), 3), np.int32), np.uint64(0)
    watcher, occupied = np.full(len(grid.occupied), -1, np.int32), grid.occupied
    state = advanced(np.uint64(seed))
    due, state = fraction(state), advanced(state)
    start = below(state, end - first)
    for turn in range(start, start + end - first):
        user = first + turn if first + turn < end else 2 * first + turn - end
        for group in pair:
            for entry in range(offsets[group, user], offsets[group, user + 1]):
                watcher[movie[entry]] = user
        for group, partner in (pair, (pair[1], pair[0])):
            for entry in range(offsets[group, user], offsets[group, user + 1]):
                due += draws[entry]
                while due >= 1:
                    due -= 1
                    state = advanced(state)
                    own = below(state << np.uint64(20), len(offsets)) == 0
                    other = np.uint64((group if own else partner) * size + below(state, size))
                    triples[found, 0], triples[found, 1] = user, movie[entry]
                    triples[found, 2] = other
                    found += np.uint64(occupied[other] & (watcher[other] != user))
    return triples[:found]
