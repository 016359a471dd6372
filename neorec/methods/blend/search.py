"""Learning blend's recipe on ratings held out of the training data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from neorec import parallel
from neorec.data import holdout
from neorec.data.dataset import Dataset
from neorec.methods.blend import taste
from neorec.methods.blend.parts import Profile, by_taste, products
from neorec.methods.bpr.plain import Bpr
from neorec.methods.linear.ease import Ease
from neorec.methods.linear.models import LinearModel
from neorec.methods.linear.rp3beta import Rp3Beta
from neorec.methods.method import Method
from neorec.methods.shared import Shared
from neorec.ranking import top_k
from neorec.storable import Storable

HELD_OUT = 10  # ratings per validation user
USERS = 3000
SMALLER_SIDE = 4000  # a larger graph is tuned on this many of its most rated movies
STEPS, LEAST_EPOCHS = 25_000_000, 15  # of BPR, which needs fewer epochs on more ratings
CANDIDATES = 60  # per user and part
DEPTH = 30  # of the lists whose discounted gain is maximised

# Each ladder is climbed from its middle for as long as the lists get better.
EASE_LADDER = [Ease(regularization=value) for value in (8.0, 40.0, 200.0, 800.0, 3200.0)]
WALK_LADDER = [Rp3Beta(beta=value) for value in (0.0, 0.15, 0.35, 0.55, 0.75)]

# Each weight's least, first and greatest value, in units of its part's spread among a user's
# candidates. The search sees only the top of a list: the bounds leave the rest to BPR.
WEIGHTS = {
    "ease": (0.0, 1.0, 1.0),
    "rp3beta": (0.05, 0.125, 4.0),
    "bpr": (0.2, 0.375, 4.0),
    "ca-bpr": (0.4, 0.75, 4.0),
    "profile": (0.1, 0.375, 4.0),
    "popular": (0.0, 0.0, 4.0),
    "recency": (0.0, 0.25, 4.0),
}


@dataclass(frozen=True, eq=False)
class Recipe(Storable, stored_as="blend recipe"):
    linear: list[Method]
    weights: dict[str, float]
    recency: float


def learn(
    data: Dataset, factorisations: Sequence[Bpr], with_ease: bool, future: float, seed: int
) -> Recipe:
    """Tune each linear part alone, then the weights of the sum."""
    split = _Validation.of(data, future, seed)
    ladders: list[Sequence[Method]] = [EASE_LADDER, WALK_LADDER] if with_ease else [WALK_LADDER]
    train, histories = split.train, split.train.histories
    tastes = taste.taste(histories, taste.genres_of(train))
    plain, fresh = (
        histories.matrix(weigh(train.ratings, tastes)) for weigh in (taste.lasting, taste.recent)
    )
    linear = dict(_climb(ladder, split, plain) for ladder in ladders)
    epochs = max(LEAST_EPOCHS, STEPS // train.edges.nnz)
    quick = (replace(method, epochs=min(method.epochs, epochs)) for method in factorisations)
    factors = {m.name: by_taste(m.fit(train, Shared(train)), histories, tastes) for m in quick}
    last = factors[factorisations[-1].name]
    scorers = [_scorer(part, plain) for part in linear.values()]
    scorers.append(lambda users: last.scores(histories[users]))
    candidates, gains = split.candidates([split.top(score, CANDIDATES) for score in scorers])

    lasting, recent = (
        {method.name: split.at(_scorer(part, rows), candidates) for method, part in linear.items()}
        if rows.nnz or rows is plain
        else {}
        for rows in (plain, fresh)
    )
    for name, (left, right) in products(histories, tastes, factors, Profile.of(train)).items():
        lasting[name] = np.einsum("uf,ucf->uc", left[split.users], right[candidates])
    weights = _search(lasting, recent, gains)
    recency = weights.pop("recency") if recent else 0
    return Recipe(list(linear), weights, recency)


@dataclass(frozen=True, eq=False)
class _Validation:
    train: Dataset
    users: np.ndarray
    gains: Any  # sparse, a row per one of `users`

    @classmethod
    def of(cls, data: Dataset, future: float, seed: int) -> "_Validation":
        """A held-out movie gains 1 if it was liked, and half that if merely watched."""
        if min(data.edges.shape) > SMALLER_SIDE:
            data = data.only_movies(
                np.sort(np.argsort(-data.popularity, kind="stable")[:SMALLER_SIDE])
            )
        ratings, rng = data.ratings, np.random.default_rng(seed)
        able = np.flatnonzero(ratings.counts >= min(2, ratings.counts.max()))
        users = np.sort(rng.permutation(able)[:USERS])
        count = np.zeros(len(data.users), np.int64)
        count[users] = np.clip(ratings.counts[users] // 4, 1, HELD_OUT)
        by_time = (rng.random(len(count)) < future) & (ratings.timestamp is not None)
        held = holdout.per_user(ratings, count * ~by_time, seed)
        held |= holdout.per_user(ratings, count * by_time, seed, latest=True)
        gains = ratings.matrix(held * (1 + ratings.liked) / 2, len(data.movies))
        train = data.where(~held)
        return cls(train if train.edges.nnz else data, users, gains[users])

    @property
    def blocks(self) -> list[np.ndarray]:
        return top_k.blocks(len(self.users), len(self.train.movies), 1024)

    def top(self, score: Callable, k: int) -> np.ndarray:
        """Each validation user's k best movies, with -1 where there are too few."""

        def rank(rows: np.ndarray) -> top_k.Lists:
            seen = self.train.histories[self.users[rows]].ratings
            return top_k.best(top_k.hide(score(self.users[rows]), seen), k)

        lists = top_k.Lists.joined(list(parallel.each(rank, self.blocks)))
        rows = np.full((len(self.users), k), -1)
        rows[lists.owner, lists.rank - 1] = lists.movie
        return rows

    def gains_at(self, movies: np.ndarray) -> np.ndarray:
        rows = np.repeat(np.arange(len(movies)), movies.shape[1])
        return self.gains[rows, np.maximum(movies.ravel(), 0)].reshape(movies.shape) * (movies >= 0)

    def candidates(self, lists: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The union of each user's lists, and its gains: NaN where a cell is a repeat or empty."""
        movies = np.sort(np.hstack(lists), axis=1)
        real = np.diff(movies, axis=1, prepend=-1) > 0
        return movies, np.where(real, self.gains_at(movies), np.nan)

    def at(self, score: Callable, movies: np.ndarray) -> np.ndarray:
        """Each validation user's scores of their own row of `movies`."""

        def pick(rows: np.ndarray) -> np.ndarray:
            return np.take_along_axis(score(self.users[rows]), movies[rows], axis=1)

        return np.vstack(list(parallel.each(pick, self.blocks)))


def _scorer(model: LinearModel, rows: sparse.csr_array) -> Callable:
    return lambda users: model.times(rows[users])


def _climb(
    ladder: Sequence[Method], split: _Validation, rows: sparse.csr_array
) -> tuple[Method, LinearModel]:
    """The best of `ladder` for these histories, and its model."""

    def attempt(rung: int) -> tuple[np.ndarray, Any]:
        model: Any = ladder[rung].fit(split.train, Shared(split.train))
        gains = split.gains_at(split.top(_scorer(model, rows), DEPTH))
        return _discounted(gains), (ladder[rung], model)

    def walk(rungs: range) -> tuple[np.ndarray, Any]:
        best = start
        for tried in map(attempt, rungs):
            if not _better(tried[0], best[0]):
                break
            best = tried
        return best

    middle = len(ladder) // 2
    start = attempt(middle)
    above = walk(range(middle + 1, len(ladder)))
    return (walk(range(middle - 1, -1, -1)) if above is start else above)[1]


def _search(
    lasting: dict[str, np.ndarray], recent: dict[str, np.ndarray], gains: np.ndarray
) -> dict[str, float]:
    """Coordinate ascent on the weights, from each part's scores of the candidates."""
    unit = {name: 1 / (scores.std(axis=1).mean() or 1) for name, scores in lasting.items()}
    unit |= dict.fromkeys(("profile", "popular"), unit["bpr"] / 2)  # log odds, as BPR's scores are
    unit |= {"recency": 1} if recent else {}
    barred = np.where(np.isnan(gains), -np.inf, 0)

    def quality(weights: dict[str, float]) -> np.ndarray:
        total = barred.copy()
        for name, scores in lasting.items():
            fresh = weights["recency"] * recent[name] if name in recent else 0
            total += weights[name] * unit[name] * (scores + fresh)
        top = top_k.best(total, DEPTH)
        return np.bincount(top.owner, gains[top.owner, top.movie] / np.log2(top.rank + 1), len(top))

    weights = {name: WEIGHTS[name][1] for name in unit}
    best = quality(weights)
    for step in 0.5, 0.25, 0.125:
        for name in unit:
            least, _, greatest = WEIGHTS[name]
            for change in step, -step:
                while (value := min(max(weights[name] + change, least), greatest)) != weights[name]:
                    if not _better(tried := quality(weights | {name: value}), best):
                        break
                    weights[name], best = value, tried
    return {name: float(weights[name] * unit[name]) for name in unit}


def _discounted(gains: np.ndarray) -> np.ndarray:
    return gains @ (1 / np.log2(np.arange(gains.shape[1]) + 2))


def _better(tried: np.ndarray, best: np.ndarray) -> bool:
    """Whether users gain by more than a standard error. Little data leaves the start as it is."""
    gain = tried - best
    return bool(gain.mean() > gain.std() / np.sqrt(len(gain)))
