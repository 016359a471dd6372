"""Ways to hide ratings from training. Both sides of a split keep every user and movie id."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from neorec.data import holdout, sequences
from neorec.data.dataset import Dataset
from neorec.data.events import GOAL, Events
from neorec.errors import InvalidInput, option
from neorec.methods.question import Question
from neorec.methods.shared import Shared
from neorec.progress import log

MOST_FOLDS = 100


@dataclass(frozen=True, eq=False)
class Fold:
    """Ratings to learn from, and ratings to find. `among` masks the movies to rank, if not all.

    `question` is all that a method is told of the test: its kind and its size.
    """

    train: Dataset
    held_out: Dataset
    among: np.ndarray | None = None
    question: Question | None = None

    @property
    def shared(self) -> Shared:
        """What to pass to a fit on `train`. It is new each time, so that fits share no work."""
        return Shared(self.train, self.question)


def folds_of(
    data: Dataset, split: str = "random", seed: int = 0, test: Dataset | None = None
) -> Iterator[Fold]:
    """The folds of a split written as `NAME` or `NAME:SIZE`, or the one that `test` gives."""
    if not len(data.ratings):
        raise InvalidInput("There are no ratings to evaluate on. Load some first.")
    if test is not None:
        return iter([_given(data, test)])
    name, size = parse(split)
    return SPLITS[name].make(data, size, seed)


def parse(split: str) -> tuple[str, float]:
    """A split's name, and its size as given or by default."""
    name, colon, text = split.partition(":")
    if name not in SPLITS:
        raise InvalidInput(f"There is no split {name!r}. Choose from: {', '.join(SPLITS)}.")
    kind = SPLITS[name]
    try:
        size = type(kind.default)(text) if colon else kind.default
    except ValueError:
        size = np.nan
    if not kind.bounds[0] < size < kind.bounds[1]:
        raise InvalidInput(f"The {name} split takes {kind.takes}, as in {name}:{kind.default}.")
    return name, size


def describe(split: str) -> str:
    name, size = parse(split)
    return SPLITS[name].description.format(size)


def aligned(other: Dataset, data: Dataset) -> Events:
    """The events of `other` at the positions of `data`, less those of ids that it lacks."""
    if other.users is data.users and other.movies is data.movies:
        return other.events
    events = other.events.with_kinds(data.events.kinds)
    user = data.users.find(other.users.index)[events.user]
    movie = data.movies.find(other.movies.index)[events.movie]
    known = (user >= 0) & (movie >= 0)
    if not known.any():
        raise InvalidInput(
            "No test rating has a user, a movie and a kind that the data has. Check the ids."
        )
    for kind, position in (("user", user), ("movie", movie)):
        if unknown := (position < 0).sum():
            log.warning(f"Test ratings left out because the {kind} is unknown: {unknown:,}.")
    events = events.where(known)
    scale = events.scale if data.events.rating is None else data.events.scale
    columns = events.rating, events.timestamp, events.kind, events.kinds
    return Events.of(user[known], movie[known], len(data.users), *columns, scale)


def _given(data: Dataset, test: Dataset) -> Fold:
    """Training loses the events that the test has too: of one kind, and with repeats one time."""
    events, tested = data.events, aligned(test, data)
    if data.repeats and (events.timestamp is None or tested.timestamp is None):
        log.warning("With no times to tell repeats apart, training loses each tested pair whole.")
    overlap = np.zeros(len(events), bool)
    for kind in range(max(len(events.kinds), 1)):
        of_kind = slice(None) if events.kind is None and kind == GOAL else events.kind == kind
        overlap[of_kind] = events.of_kind(kind).paired_in(tested.of_kind(kind), data.repeats)
    if overlap.any():
        log.info(f"Test ratings taken out of training: {overlap.sum():,}.")
    train, held = replace(data, events=events.where(~overlap)), tested.of_kind(GOAL)
    cold = np.zeros(len(data.movies), bool)
    cold[np.setdiff1d(held.movie, train.events.movie)] = True
    train = holdout.without_tags(train, held, _test_begins(train.ratings, held), cold)
    fold = _fold(train, replace(data, events=held), None)
    return replace(fold, question=_question_of(fold.train, fold.held_out.targets))


def _question_of(train: Dataset, held: Events) -> Question:
    """The kind of split that a given test resembles most, judged by its movies and times."""
    count, known = _median_per_user(held), train.targets
    if np.mean(np.isin(held.movie, known.movie)) < 1 / 2:
        return Question("cold", len(held) / (len(held) + len(known)))
    if held.timestamp is None or known.timestamp is None:
        return Question("any", count)
    first = holdout.first_times(held)
    if not (known.timestamp > first.min()).any():
        return Question("later", len(held) / (len(held) + len(known)))
    if (known.timestamp > first[known.user]).any():
        return Question("any", count)
    return Question("next", _median_per_user(held, by_moment=True) if train.repeats else count)


def _median_per_user(events: Events, by_moment: bool = False) -> int:
    """The median number of events, or of moments, among the users who have any."""
    counts = np.bincount(events.user, 1 / sequences.ages(events)[1] if by_moment else None)
    return round(np.median(counts[counts > 0]))


def _test_begins(train: Events, held: Events) -> np.ndarray | float | None:
    """When the test begins: one time if it follows all of training, or else a time per user.

    A user whose test ratings are mixed in time with their training ratings gets infinity.
    """
    if train.timestamp is None or held.timestamp is None:
        return None
    first = holdout.first_times(held)
    if not (train.timestamp > first.min()).any():
        return first.min()
    first[train.user[train.timestamp > first[train.user]]] = np.inf
    return first


def _fold(
    train: Dataset, held_out: Dataset, question: Question | None, among: np.ndarray | None = None
) -> Fold:
    """Test only users with a history or friends: others get the popular movies from any method."""
    known = train.events.counts > 0
    if train.friends:
        known |= np.diff(train.friends.matrix.indptr) > 0
    no_history = ~known & (held_out.ratings.counts > 0)
    held_out = held_out.where(~no_history[held_out.ratings.user])
    if not len(held_out.ratings):
        raise InvalidInput("No user has ratings on both sides of this split. Choose another split.")
    if no_history.any():
        log.info(f"Users left out because all their ratings are held out: {no_history.sum():,}.")
    return Fold(train, held_out, among, question)


def _random(data: Dataset, count: float, seed: int) -> Iterator[Fold]:
    hidden = holdout.per_user(data.targets, int(count), seed)
    yield _fold(*holdout.split(data, hidden), Question("any", count))


def _latest(data: Dataset, count: float, seed: int) -> Iterator[Fold]:
    _timestamps(data)
    hidden = holdout.per_user(data.targets, int(count), seed, latest=True)
    since = holdout.first_times(data.targets.where(hidden))
    yield _fold(*holdout.split(data, hidden, since), Question("next", count))


def _folds(data: Dataset, count: float, seed: int) -> Iterator[Fold]:
    """Deal the ratings round, user after user, so that each is spread evenly over the folds."""
    ratings = data.targets
    order = np.argsort(ratings.user + np.random.default_rng(seed).random(len(ratings)))
    dealt = np.empty(len(ratings), np.int8)
    dealt[order] = np.arange(len(ratings)) % count
    question = Question("any", max(_median_per_user(ratings) // count, 1))
    for fold in range(int(count)):
        yield _fold(*holdout.split(data, dealt == fold), question)


def _time(data: Dataset, share: float, seed: int) -> Iterator[Fold]:
    timestamp = _timestamps(data)
    cut = np.nanquantile(timestamp, 1 - share)
    since = np.nextafter(cut, np.inf)
    yield _fold(*holdout.split(data, timestamp > cut, since), Question("later", share))


def _cold(data: Dataset, share: float, seed: int) -> Iterator[Fold]:
    rated = np.random.default_rng(seed).permutation(np.unique(data.targets.movie))
    cold = np.zeros(len(data.movies), bool)
    cold[rated[: round(share * len(rated))]] = True
    yield _fold(
        *holdout.split(data, cold[data.targets.movie], cold=cold), Question("cold", share), cold
    )


def _timestamps(data: Dataset) -> np.ndarray:
    if data.targets.timestamp is None:
        remedy = option("split", "random")
        raise InvalidInput(f"These ratings have no timestamps to split by. Use {remedy}.")
    return data.targets.timestamp


@dataclass(frozen=True)
class _Split:
    """A kind of split. Its size has the type of `default`, and lies strictly between `bounds`."""

    make: Callable[[Dataset, float, int], Iterator[Fold]]
    description: str
    default: float
    takes: str
    bounds: tuple[float, float]


_COUNT = "a whole number of ratings per user", (0, 2**31)
_SHARE = "a share between 0 and 1", (0, 1)
SPLITS = {
    "random": _Split(_random, "up to {} random ratings held out per user", 10, *_COUNT),
    "latest": _Split(_latest, "up to {} latest ratings held out per user", 10, *_COUNT),
    "folds": _Split(_folds, "{} folds", 5, f"from 2 to {MOST_FOLDS} folds", (1, MOST_FOLDS + 1)),
    "time": _Split(_time, "the latest {:.0%} of all ratings held out", 0.2, *_SHARE),
    "cold": _Split(
        _cold, "{:.0%} of the movies held out and ranked among themselves", 0.2, *_SHARE
    ),
}
