"""Holding popular movies back: score - variety x spread x popularity share.

The spread is the gap between a user's first and `DEPTH`th movie, so the trade means the same
whatever a method's units.
"""

import numpy as np

from neorec.ranking.top_k import Lists

DEPTH = 200


def spread(top: Lists) -> np.ndarray:
    """The gap between the first and last score of each list."""
    values, first, last = np.append(top.value, 0), top.offsets[:-1], top.offsets[1:] - 1
    return np.where(top.counts > 0, values[first] - values[last], 0)


def popularity_share(popularity: np.ndarray) -> np.ndarray:
    """For each movie, the share of all ratings that went to less popular ones."""
    ascending = np.sort(popularity)
    below = np.append(0, np.cumsum(ascending))[np.searchsorted(ascending, popularity)]
    return below / popularity.sum()
