"""Keeping a movie x movie matrix small: a dense core, or the largest cells of each row."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from neorec import parallel
from neorec.data.events import offsets_of
from neorec.linalg.movie_matrices import WIDTH, Sparse
from neorec.ranking import top_k

SMALL_CORE = 1024  # this many movies cost next to nothing, however few ratings they have


def core_of(audience: np.ndarray, least: int, most: int) -> np.ndarray:
    """Up to `most` of the most watched movies, in order of id: those with `least` users or more."""
    count = max((audience >= least).sum(), min((audience > 0).sum(), SMALL_CORE))
    return np.sort(np.argsort(-audience, kind="stable")[: min(count, most)])


def pruned(rows: Callable[[np.ndarray], np.ndarray], wanted: np.ndarray, kept: int) -> Sparse:
    """The `kept` cells of greatest magnitude off the diagonal, in each row that a mask wants.

    `rows(movies)` makes those rows of the whole matrix, which is never held.
    """

    def largest(movies: np.ndarray) -> top_k.Lists:
        block = rows(movies)
        block[np.arange(len(movies)), movies] = 0
        best = top_k.best(top_k.unreachable_at_zero(np.abs(block)), kept)
        return top_k.Lists(best.offsets, best.movie, block[best.owner, best.movie])

    movies, counts = np.flatnonzero(wanted), np.zeros(len(wanted), np.int64)
    blocks = [movies[span] for span in parallel.spans(len(movies), WIDTH)]
    lists = top_k.Lists.joined(list(parallel.each(largest, blocks)))
    counts[movies] = lists.counts
    cells = lists.value, lists.movie, offsets_of(counts)
    return Sparse.of(sparse.csr_array(cells, shape=(len(wanted),) * 2))
