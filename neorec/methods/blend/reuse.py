"""Whether the heads of an earlier fit still suit the data, which saves most of a fit's time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from neorec.data.dataset import Dataset
from neorec.methods.blend.model import BlendModel
from neorec.methods.blend.signals import Signals

MOST_MOVED = 0.1  # the share of the data that may change, over all fits since the heads' own
FEWEST_USERS, MOST_USERS = 30, 256  # on whose new events the earlier model is tested
LEAST_PERCENTILE = 0.6  # of those events' movies in its rankings; chance gives 0.5


def moved_share(earlier: BlendModel, then: Dataset, now: Dataset) -> float | None:
    """How much of the data has changed since the heads were learned. None if they must be again.

    `earlier` was fitted on `then`. What a head has learned from someone leaves with them.
    """
    if not all(note["users"] for note in earlier.validation) or _meaning(then) != _meaning(now):
        return None
    if not _active(then).isin(_active(now)).all():
        return None
    shares, new = [], []
    for before, after in zip(_facts(then), _facts(now), strict=True):
        new.append(~after.isin(before).to_numpy())
        gone = len(before) - len(after) + new[-1].sum()
        shares.append(max(gone, new[-1].sum()) / max(len(before), 1))
    moved = earlier.validation[0].get("movedSince", 0) + float(max(shares))
    return moved if moved <= MOST_MOVED and _foresaw(earlier, then, now, new[0]) else None


def same_columns(one: Signals, other: Signals) -> bool:
    """Whether a head for one set of signals fits the other."""
    return one.names == other.names and np.array_equal(one.prior, other.prior)


def _meaning(data: Dataset) -> tuple:
    events = data.events
    content = sorted(data.links), sorted(data.vectors), data.friends is None, data.texts is None
    return data.options, data.repeats, str(events.scale), tuple(events.kinds), content


def _active(data: Dataset) -> pd.Index:
    return data.users.index[data.events.counts > 0]


def _facts(data: Dataset) -> Iterator[pd.Series]:
    """A hash of each event, and then of each link, friendship, text and vector, kind by kind."""

    def hashed(*columns: np.ndarray | None) -> pd.Series:
        table = pd.DataFrame({i: x for i, x in enumerate(columns) if x is not None}, copy=False)
        return pd.util.hash_pandas_object(table, index=False)

    events = data.events
    users, movies = (pd.util.hash_array(ids[:]) for ids in (data.users, data.movies))
    values = events.kind, events.rating, events.timestamp
    yield hashed(users[events.user], movies[events.movie], *values)
    links = [(movies, data.links[kind]) for kind in sorted(data.links)]
    for owners, each in links + ([(users, data.friends)] if data.friends else []):
        owner, name = each.matrix.nonzero()
        yield hashed(owners[owner], pd.util.hash_array(each.names[:])[name])
    if data.texts is not None:
        yield hashed(movies, data.texts.to_numpy(object))
    for name in sorted(data.vectors):
        yield hashed(movies, data.vectors[name].sum(axis=1))


def _foresaw(earlier: BlendModel, then: Dataset, now: Dataset, new: np.ndarray) -> bool:
    """Whether the earlier model ranks the `new` events' movies high, and not below popularity.

    It never saw them, so this tests it with no further fit. Too few of them are no evidence.
    """
    events = now.events.where(new & now.events.is_goal & now.events.interested)
    user = then.users.find(now.users.index)[events.user]
    movie = then.movies.find(now.movies.index)[events.movie]
    known = np.unique(user[(user >= 0) & (movie >= 0)])
    if len(known) < FEWEST_USERS:
        return True
    asked = np.sort(np.random.default_rng(0).permutation(known)[:MOST_USERS])
    popular = pd.Series(then.popularity).rank(pct=True).to_numpy()
    own, lead = [], []
    for each, scores in zip(asked, earlier.scores(then.histories[asked]), strict=True):
        chosen = movie[(user == each) & (movie >= 0)]
        own.append(np.searchsorted(np.sort(scores), scores[chosen]).mean() / len(scores))
        lead.append(own[-1] - popular[chosen].mean())
    chance = 2 * np.std(lead) / np.sqrt(len(lead))
    return bool(np.mean(own) >= LEAST_PERCENTILE and np.mean(lead) >= -chance)
