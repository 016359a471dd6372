"""Holding events out of training, together with whatever would leak them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neorec.data.dataset import Dataset
from neorec.data.events import Events, pairs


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


def first_times(events: Events) -> np.ndarray:
    """Each user's earliest time, or infinity."""
    first = np.full(len(events.counts), np.inf)
    if events.timestamp is not None:
        np.fmin.at(first, events.user, events.timestamp)
    return first


def split(
    data: Dataset,
    hidden: np.ndarray,
    since: float | np.ndarray | None = None,
    cold: np.ndarray | None = None,
) -> tuple[Dataset, Dataset]:
    """The data to train on, and the held-out part, which is `data.targets` under a mask.

    Training also loses what a user did with a held-out movie at that time or later, such as
    looking at it again, and the tags that they gave it.

    Args:
        hidden: A mask of `data.targets`.
        since: A time, or one per user, from which events of other kinds and tags are hidden too.
        cold: A mask of the movies that are to have no event or tag at all.
    """
    events, held = data.events, data.targets.where(hidden)
    if events is data.targets:
        gone = hidden
    else:
        gone = events.paired_in(held, same_time=data.repeats)
        if events.kind is not None:
            gone = np.where(events.is_goal, gone, _leaking(events, held, since))
    if cold is not None:
        gone = gone | cold[events.movie]
    train = replace(data, events=events.where(~gone))
    return without_tags(train, held, since, cold), replace(data, events=held)


def without_tags(
    data: Dataset,
    held: Events,
    since: float | np.ndarray | None = None,
    cold: np.ndarray | None = None,
) -> Dataset:
    """Less the tags that users gave to their `held` movies, from a time on, or to `cold` movies."""
    if (tags := data.links.get("tag")) is None or (tags.origins is None and cold is None):
        return data
    if (origins := tags.origins) is None:
        movie, name = tags.matrix.nonzero()
        origins = pd.DataFrame({"movie": movie, "name": name, "user": -1, "timestamp": np.nan})
    user, movie, time = (origins[name].to_numpy() for name in ("user", "movie", "timestamp"))
    gone = np.isin(pairs(user, movie), pairs(held.user, held.movie))
    if since is not None:  # A tag with a user and no time may be from any time.
        limit = np.append(since, np.inf)[user] if np.ndim(since) else since
        gone |= (time >= limit) | (np.isnan(time) & (user >= 0) & np.isfinite(limit))
    if cold is not None:
        gone |= cold[movie]
    return replace(data, links={**data.links, "tag": tags.from_origins(origins[~gone])})


def _leaking(events: Events, held: Events, since: float | np.ndarray | None) -> np.ndarray:
    """A mask of the events that are no earlier than `since`, or than their pair's held event."""
    if events.timestamp is None or held.timestamp is None:
        return np.zeros(len(events), bool)
    first = pd.Series(held.timestamp).groupby(pairs(held.user, held.movie)).min()
    limit = first.reindex(pairs(events.user, events.movie)).to_numpy()
    if since is not None:
        limit = np.fmin(limit, np.broadcast_to(since, len(events.counts))[events.user])
    return events.timestamp >= limit
