"""Where given movies stand in rows of scores."""

import numpy as np

from neorec.data.events import Events
from neorec.parallel import kernel
from neorec.ranking import top_k

FEW = 64  # up to this many movies, a vectorised count for each beats sorting the row


def standings(scores: np.ndarray, listed: Events) -> np.ndarray:
    """Four counts for each of the users' listed movies, a user's best movie first.

    They are: the movies that score higher, those that score the same (itself included), and the
    same two among the user's listed movies alone.
    """
    user = listed.user
    own = scores[user, listed.movie]
    counts = np.empty((4, len(own)), np.int64)
    _count_few(scores, listed.offsets, own, counts)
    for row in np.flatnonzero(listed.counts > FEW).tolist():
        span = listed.entries(row)
        counts[:2, span] = _above_and_tied(scores[row], own[span])
        counts[2:, span] = _above_and_tied(own[span], own[span])
    return counts[:, np.argsort(listed.offsets[user] + counts[2])]


def exposure(scores: np.ndarray, k: int, popularity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each movie's chance of being in no row's top k, and the mean popularity of each top k.

    Movies tied at rank k share the remaining places. One that scores minus infinity is in no list.
    """
    top, first_out = top_k.best(scores, k + 1), np.full(len(scores), -np.inf)
    first_out[top.counts > k] = top.value[top.rank > k]
    is_sure = top.value > first_out[top.owner]
    user, movie = top.owner[is_sure], top.movie[is_sure]
    length = np.minimum(top.counts, k)
    places_left = length - np.bincount(user, minlength=len(scores))
    total = np.bincount(user, popularity[movie], len(scores)).astype(np.float64)

    shared = np.flatnonzero(places_left)
    tied = scores[shared] == first_out[shared, None]
    chances = tied * (places_left[shared] / tied.sum(axis=1))[:, None]
    total[shared] += chances @ popularity
    unlisted = np.prod(1 - chances, axis=0)
    unlisted[movie] = 0
    return unlisted, total / np.where(length > 0, length, np.nan)


def _above_and_tied(scores: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    ordered = np.sort(scores)
    below, up_to = ordered.searchsorted(thresholds), ordered.searchsorted(thresholds, "right")
    return len(scores) - up_to, up_to - below


@kernel
def _count_few(
    scores: np.ndarray, offsets: np.ndarray, own: np.ndarray, counts: np.ndarray
) -> None:
    for row in range(len(scores)):
        first, last = offsets[row], offsets[row + 1]
        for entry in range(first, last if last - first <= FEW else first):
            counts[0, entry], counts[1, entry] = _count(scores[row], own[entry])
            counts[2, entry], counts[3, entry] = _count(own[first:last], own[entry])


@kernel
def _count(scores: np.ndarray, threshold: float) -> tuple[np.int32, np.int32]:
    above = tied = np.int32(0)
    for column in range(len(scores)):
        above = np.int32(above + (scores[column] > threshold))
        tied = np.int32(tied + (scores[column] == threshold))
    return above, tied
