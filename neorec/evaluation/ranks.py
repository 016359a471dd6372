"""Where given movies stand in rows of scores, found by counting: no row is ever sorted."""

import numpy as np

from neorec.parallel import kernel
from neorec.ranking.top_k import select

FEW = 64  # up to this many, a vectorised count per movie beats a binary search per score


@kernel
def standings(
    scores: np.ndarray, users: np.ndarray, offsets: np.ndarray, movie: np.ndarray
) -> np.ndarray:
    """Four counts for each of these users' listed movies, a user's best movie first.

    They are: the movies that score higher, those that score the same (itself included), and the
    same two among the user's listed movies alone.
    """
    counts = np.empty((4, (offsets[users + 1] - offsets[users]).sum()), np.int64)
    start = 0
    for row, user in enumerate(users):
        own = np.sort(scores[row][movie[offsets[user] : offsets[user + 1]]])
        span = slice(start, start + len(own))
        _count(scores[row], own, counts[0, span][::-1], counts[1, span][::-1])
        _count(own, own, counts[2, span][::-1], counts[3, span][::-1])
        start += len(own)
    return counts


@kernel
def _count(scores: np.ndarray, thresholds: np.ndarray, above: np.ndarray, tied: np.ndarray) -> None:
    """For each of the ascending `thresholds`, how many scores exceed it and how many equal it."""
    if len(thresholds) <= FEW:
        for index, threshold in enumerate(thresholds):
            higher = equal = np.int32(0)
            for column in range(len(scores)):
                higher = np.int32(higher + (scores[column] > threshold))
                equal = np.int32(equal + (scores[column] == threshold))
            above[index], tied[index] = higher, equal
        return
    histogram = np.zeros(len(thresholds) + 1, np.int64)  # of the thresholds that a score exceeds
    equal_to = np.zeros(len(thresholds), np.int64)
    for score in scores:
        exceeded = np.searchsorted(thresholds, score)
        histogram[exceeded] += 1
        if exceeded < len(thresholds) and thresholds[exceeded] == score:
            equal_to[exceeded] += 1
    above[:] = len(scores) - np.cumsum(histogram)[:-1]
    tied[:] = equal_to[np.searchsorted(thresholds, thresholds)]


@kernel
def exposure(scores: np.ndarray, k: int, popularity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each movie's chance of being in no row's top k, and the mean popularity of each top k.

    Movies tied at rank k share the remaining places. One that scores minus infinity is in no list.
    """
    unlisted, mean_popularity = np.ones(scores.shape[1]), np.full(len(scores), np.nan)
    place, value = np.empty(k + 1, np.int32), np.empty(k + 1)
    for row in range(len(scores)):
        found = select(scores[row], place, value)
        length = min(found, k)
        sure = (value[:k] > value[k]).sum() if found > k else found
        unlisted[place[:sure]] = 0
        total = popularity[place[:sure]].sum()
        if sure < length:
            tied = np.flatnonzero(scores[row] == value[k])
            chance = (length - sure) / len(tied)
            unlisted[tied] *= 1 - chance
            total += chance * popularity[tied].sum()
        if length:
            mean_popularity[row] = total / length
    return unlisted, mean_popularity
