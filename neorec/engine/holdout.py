"""Holding some of each user's ratings out of training."""

import numpy as np

from neorec.engine.ratings import Ratings


def per_user(
    ratings: Ratings, count: int | np.ndarray, seed: int, latest: bool = False
) -> np.ndarray:
    """A mask of `count` entries per user: random ones, or the latest.

    Nobody loses more than half of their ratings. Equal times are ordered at random.
    """
    user = ratings.user
    order = np.argsort(user + np.random.default_rng(seed).random(len(ratings)))
    if latest and ratings.timestamp is not None:
        order = order[np.lexsort((-ratings.timestamp[order], user))]
    place = np.arange(len(ratings)) - ratings.offsets[user]
    held = np.zeros(len(ratings), bool)
    held[order] = place < np.minimum(count, ratings.counts // 2)[user]
    return held
