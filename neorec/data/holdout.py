"""Holding some of each user's ratings out of training."""

import numpy as np

from neorec.data.events import Events


def per_user(
    ratings: Events, count: int | np.ndarray, seed: int, latest: bool = False
) -> np.ndarray:
    """A mask of `count` entries per user: random ones, or the latest.

    Nobody loses more than half of their ratings. Equal times are ordered at random.
    """
    wanted = np.minimum(count, ratings.counts // 2)
    entries = np.flatnonzero(np.repeat(wanted > 0, ratings.counts))
    user = ratings.user[entries]
    order = entries[np.argsort(user + np.random.default_rng(seed).random(len(entries)))]
    if latest and ratings.timestamp is not None:
        order = order[np.lexsort((-ratings.timestamp[order], user))]
    held = np.zeros(len(ratings), bool)
    held[order] = entries - ratings.offsets[user] < wanted[user]
    return held
