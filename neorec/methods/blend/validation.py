"""Holding events out of the training data, in the manner of the question that is asked."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import log2

import numpy as np
from scipy import sparse

from neorec.data import holdout, sequences
from neorec.data.dataset import Dataset
from neorec.data.events import Events
from neorec.data.histories import Histories
from neorec.methods.question import Question

UNLIKED_GAIN = 0.7  # of a held-out movie that was watched but not liked
DEPTH = 10  # of the lists that are measured
_RUNNING = np.append(0, np.cumsum(1 / np.log2(np.arange(DEPTH) + 2)))
MOST_STEPS = 5  # times that one user is asked what comes next
NEWCOMERS, FEWEST_NEWCOMERS = 0.1, 100  # the share of users who are asked again as newcomers
SHORT_HISTORIES = (0, 0, 1, 2, 3, 5)  # the numbers of events that those are left with


def discounted(hits: np.ndarray | int) -> np.ndarray:
    """The discounted gain of a list that begins with so many hits."""
    return np.interp(hits, np.arange(DEPTH + 1), _RUNNING)


@dataclass(frozen=True, eq=False)
class Quiz:
    """Some histories, and the users x movies gains of what was held out of them."""

    histories: Histories
    gains: sparse.csr_array
    seen: Events | None  # what is no candidate, being neither right nor wrong


@dataclass(frozen=True, eq=False)
class Fold:
    """Signals are fitted on `train`. `among` masks the movies to rank, if not all."""

    train: Dataset
    quizzes: list[Quiz]
    among: np.ndarray | None = None

    def __len__(self) -> int:
        return sum(len(quiz.histories) for quiz in self.quizzes)

    @property
    def users(self) -> np.ndarray:
        """Those who are asked, once for each time."""
        return np.concatenate([quiz.histories.row for quiz in self.quizzes])

    def popular_ndcg(self, users: np.ndarray) -> np.ndarray:
        """What the most popular movies score, each time that one of these users is asked."""
        ranked, found = np.argsort(-self.train.popularity, kind="stable"), []
        ranked = ranked if self.among is None else ranked[self.among[ranked]]
        for quiz in self.quizzes:
            for row in np.flatnonzero(np.isin(quiz.histories.row, users)).tolist():
                seen = set() if quiz.seen is None else set(quiz.seen.movie[quiz.seen.entries(row)])
                held = set(quiz.gains.indices[slice(*quiz.gains.indptr[row : row + 2])])
                top = islice((movie for movie in ranked if movie not in seen), DEPTH)
                gain = sum(1 / log2(place + 2) for place, movie in enumerate(top) if movie in held)
                found.append(gain / discounted(len(held)))
        return np.array(found)


@dataclass(frozen=True, eq=False)
class Validation:
    """Up to `folds` folds of `data`, each with about `size` histories at most.

    `new_movies` is a share of the movies that each fold keeps from the signals altogether, so that
    the head learns what to make of a movie with no events.
    """

    data: Dataset
    folds: int
    size: int
    rng: np.random.Generator
    new_movies: float = 0.0

    def of(self, question: Question) -> Iterator[Fold]:
        make = {"next": self._next, "later": self._later, "any": self._any, "cold": self._cold}
        folds = (make[question.kind](question.size, number) for number in range(self.folds))
        folds = (self._with_new_movies(fold) if self.new_movies else fold for fold in folds)
        return (fold for fold in folds if fold.quizzes and fold.train.edges.nnz)

    def _with_new_movies(self, fold: Fold) -> Fold:
        nothing = np.zeros(len(fold.train.targets), bool)
        train, _ = holdout.split(fold.train, nothing, cold=self._movies(self.new_movies))
        return replace(fold, train=train)

    def _any(self, count: float, _: int) -> Fold:
        targets = self.data.targets
        counts = np.clip(targets.counts // 4, 1, int(count)) * self._some(targets.counts > 0)
        hidden = holdout.per_user(targets, counts, int(self.rng.integers(2**32)))
        train, held = holdout.split(self.data, hidden)
        return Fold(train, self._quizzes(train, held))

    def _cold(self, share: float, _: int) -> Fold:
        cold = self._movies(min(share, 0.5))
        train, held = holdout.split(self.data, cold[self.data.targets.movie], cold=cold)
        return Fold(train, self._quizzes(train, held), cold)

    def _later(self, share: float, number: int) -> Fold:
        """Each further fold is cut half a window earlier."""
        time, share = sequences.times(self.data.targets), min(share, 0.25)
        end = 1 - number * share / 2
        first, last = np.quantile(time, [end - share, end], method="lower")
        train, held = holdout.split(self.data, time > first, np.nextafter(first, np.inf))
        window = replace(held, events=held.events.where(sequences.times(held.events) <= last))
        return Fold(train, self._quizzes(train, window))

    def _next(self, count: float, number: int) -> Fold:
        """Users are asked at several steps near their ends. Each further fold is further back."""
        targets, count = self.data.targets, int(count)
        age, length = self._ages()
        steps = int(np.clip(self.size // max((length > 1).sum(), 1), 1, MOST_STEPS))
        stride = max(count // 2, 1)
        span = count + stride * (steps - 1)
        back = np.minimum(number * span, length // 2)
        hidden = np.minimum(span, np.maximum((length - back) // 3, length - back > 1))
        asked = self._some((hidden > 0) & (back == number * span))
        quizzes, trains = [], []
        for step in range(steps):
            ahead = (hidden - step * stride) * asked
            cut = np.where(ahead > 0, back + ahead, 0)[targets.user]
            since = holdout.first_times(targets.where(age < cut))
            trains.append(holdout.split(self.data, age < cut, since)[0])
            held = replace(self.data, events=targets.where((age < cut) & (age >= cut - count)))
            quizzes += self._quizzes(trains[-1], held)
        return Fold(trains[0], quizzes)

    def _ages(self) -> tuple[np.ndarray, np.ndarray]:
        """Each target's steps from its user's end, and each user's steps. A basket is one."""
        targets = self.data.targets
        if self.data.repeats:
            age = sequences.ages(targets)[2]
        else:
            order = np.argsort(targets.user + self.rng.random(len(targets)))
            order = order[np.lexsort((-sequences.times(targets)[order], targets.user))]
            age = np.empty(len(targets), np.int64)
            age[order] = np.arange(len(targets)) - targets.offsets[targets.user]
        length = np.zeros(len(targets.counts), np.int64)
        np.maximum.at(length, targets.user, age.astype(np.int64) + 1)
        return age, length

    def _quizzes(self, train: Dataset, held: Dataset) -> list[Quiz]:
        """One for the users who have both a history and something to find, and one for a few of
        them as newcomers."""
        wanted = held.ratings
        gains = held.histories.matrix(np.where(wanted.liked, 1, UNLIKED_GAIN) * (held.weights > 0))
        users = np.flatnonzero(self._some((np.diff(gains.indptr) > 0) & (train.events.counts > 0)))
        histories = train.histories[users]
        few = self.rng.random(len(users)) < np.clip(
            FEWEST_NEWCOMERS / (len(users) + 1), NEWCOMERS, 0.5
        )
        seen = None if train.repeats else histories.ratings
        quizzes = [Quiz(histories, gains[users], seen)]
        again = histories[np.flatnonzero(few)]
        quizzes += [
            Quiz(self._shortened(again), gains[users[few]], None if seen is None else again.ratings)
        ]
        return [quiz for quiz in quizzes if len(quiz.histories)]

    def _shortened(self, histories: Histories) -> Histories:
        """With only the last few events of each user, perhaps none."""
        events = histories.events
        order = np.lexsort((self.rng.random(len(events)), -sequences.times(events), events.user))
        kept = self.rng.choice(SHORT_HISTORIES, len(histories))
        keep = np.zeros(len(events), bool)
        keep[order] = np.arange(len(events)) < (events.offsets[:-1] + kept)[events.user]
        who = histories.row, True, histories.attributes, histories.friends
        return Histories.of(events.where(keep), histories.n_movies, self.data.options, *who)

    def _some(self, able: np.ndarray) -> np.ndarray:
        """A mask of up to `size` of the users in a mask."""
        chosen = np.zeros(len(able), bool)
        chosen[self.rng.permutation(np.flatnonzero(able))[: self.size]] = True
        return chosen

    def _movies(self, share: float) -> np.ndarray:
        return (self.rng.random(len(self.data.movies)) < share) & (self.data.popularity > 0)
