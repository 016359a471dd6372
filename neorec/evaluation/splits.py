"""Ways to hide ratings from training. Both sides of a split keep every user and movie id."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from neorec.data import holdout
from neorec.data.dataset import Dataset
from neorec.data.events import Events
from neorec.errors import NeorecError
from neorec.progress import log

MOST_FOLDS = 100


@dataclass(frozen=True, eq=False)
class Fold:
    """Ratings to learn from, and ratings to find. `among` masks the movies to rank, if not all."""

    train: Dataset
    held_out: Dataset
    among: np.ndarray | None = None


def folds_of(
    data: Dataset, split: str = "random", seed: int = 0, test: Dataset | None = None
) -> Iterator[Fold]:
    """The folds of a split written as `NAME` or `NAME:SIZE`, or the one that `test` gives."""
    if not len(data.ratings):
        raise NeorecError("There are no ratings to evaluate on. Load some first.")
    if test is not None:
        return iter([_given(data, test)])
    name, size = parse(split)
    return SPLITS[name].make(data, size, seed)


def parse(split: str) -> tuple[str, float]:
    """A split's name, and its size as given or by default."""
    name, colon, text = split.partition(":")
    if name not in SPLITS:
        raise NeorecError(f"There is no split {name!r}. Choose from: {', '.join(SPLITS)}.")
    kind = SPLITS[name]
    try:
        size = type(kind.size)(text) if colon else kind.size
    except ValueError:
        size = np.nan
    if not kind.between[0] < size < kind.between[1]:
        raise NeorecError(f"The {name} split takes {kind.takes}, as in {name}:{kind.size}.")
    return name, size


def describe(split: str) -> str:
    name, size = parse(split)
    return SPLITS[name].description.format(size)


def aligned(other: Dataset, data: Dataset) -> Events:
    """The ratings of `other` at the positions of `data`, less those of ids that it lacks."""
    ratings = other.ratings
    if other.users is data.users and other.movies is data.movies:
        return ratings
    user = data.users.find(other.users.index)[ratings.user]
    movie = data.movies.find(other.movies.index)[ratings.movie]
    known = (user >= 0) & (movie >= 0)
    if not known.any():
        raise NeorecError("No test rating has a user and a movie that the data has. Check the ids.")
    for kind, position in (("user", user), ("movie", movie)):
        if unknown := (position < 0).sum():
            log.warning(f"Test ratings left out because the {kind} is unknown: {unknown:,}.")
    rating = None if ratings.rating is None else ratings.rating[known]
    found = Events.of(user[known], movie[known], len(data.users), rating)
    return replace(found, scale=data.ratings.scale or ratings.scale)


def _given(data: Dataset, test: Dataset) -> Fold:
    held_out = replace(data, events=aligned(test, data))
    overlap = data.ratings.paired_in(held_out.ratings)
    if overlap.any():
        log.info(f"Test ratings taken out of training: {overlap.sum():,}.")
    return _fold(data.where(~overlap), held_out)


def _hiding(data: Dataset, hidden: np.ndarray, among: np.ndarray | None = None) -> Fold:
    return _fold(data.where(~hidden), data.where(hidden), among)


def _fold(train: Dataset, held_out: Dataset, among: np.ndarray | None = None) -> Fold:
    """Test only users with a history: any other gets the popular movies, whatever the method."""
    strangers = (train.ratings.counts == 0) & (held_out.ratings.counts > 0)
    held_out = held_out.where(~strangers[held_out.ratings.user])
    if not len(held_out.ratings):
        raise NeorecError("No user has ratings on both sides of this split. Choose another split.")
    if strangers.any():
        log.info(f"Users left out because all their ratings are held out: {strangers.sum():,}.")
    return Fold(train, held_out, among)


def _random(data: Dataset, count: float, seed: int) -> Iterator[Fold]:
    yield _hiding(data, holdout.per_user(data.ratings, int(count), seed))


def _latest(data: Dataset, count: float, seed: int) -> Iterator[Fold]:
    _timestamps(data)
    yield _hiding(data, holdout.per_user(data.ratings, int(count), seed, latest=True))


def _folds(data: Dataset, count: float, seed: int) -> Iterator[Fold]:
    """Deal the ratings round, user after user, so that each is spread evenly over the folds."""
    ratings = data.ratings
    order = np.argsort(ratings.user + np.random.default_rng(seed).random(len(ratings)))
    dealt = np.empty(len(ratings), np.int8)
    dealt[order] = np.arange(len(ratings)) % count
    for fold in range(int(count)):
        yield _hiding(data, dealt == fold)


def _time(data: Dataset, share: float, seed: int) -> Iterator[Fold]:
    timestamp = _timestamps(data)
    yield _hiding(data, timestamp > np.nanquantile(timestamp, 1 - share))


def _cold(data: Dataset, share: float, seed: int) -> Iterator[Fold]:
    rated = np.random.default_rng(seed).permutation(np.unique(data.ratings.movie))
    cold = np.zeros(len(data.movies), bool)
    cold[rated[: round(share * len(rated))]] = True
    yield _hiding(data, cold[data.ratings.movie], cold)


def _timestamps(data: Dataset) -> np.ndarray:
    if data.ratings.timestamp is None:
        raise NeorecError("These ratings have no timestamps to split by. Use --split random.")
    return data.ratings.timestamp


@dataclass(frozen=True)
class _Split:
    make: Callable[[Dataset, float, int], Iterator[Fold]]
    description: str
    size: float
    takes: str
    between: tuple[float, float]


_COUNT = "a whole number of ratings per user", (0, 2**31)
_SHARE = "a share between 0 and 1", (0, 1)
_FOLDS = f"from 2 to {MOST_FOLDS} folds", (1, MOST_FOLDS + 1)
SPLITS = {
    "random": _Split(_random, "up to {} random ratings held out per user", 10, *_COUNT),
    "latest": _Split(_latest, "up to {} latest ratings held out per user", 10, *_COUNT),
    "folds": _Split(_folds, "{} folds", 5, *_FOLDS),
    "time": _Split(_time, "the latest {:.0%} of all ratings held out", 0.2, *_SHARE),
    "cold": _Split(
        _cold, "{:.0%} of the movies held out and ranked among themselves", 0.2, *_SHARE
    ),
}
