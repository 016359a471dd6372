"""Signals from who has what, in whatever order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from neorec.data.events import GOAL
from neorec.linalg import dense
from neorec.linalg.matrices import reciprocal
from neorec.linalg.movie_matrices import Dense, LowRank, Sparse
from neorec.methods.blend.past import Past, Reading
from neorec.methods.blend.signals.signal import Pairs, Product, Signal
from neorec.methods.blend.signals.training import Training
from neorec.methods.bpr import simd
from neorec.methods.bpr.factor_model import PULL_TO_ZERO
from neorec.methods.bpr.fold_in import fit_user
from neorec.methods.bpr.sgd import Factors
from neorec.methods.linear.ease import Ease
from neorec.methods.linear.laplacian_filter import LaplacianFilter
from neorec.methods.linear.pruning import core_of
from neorec.methods.linear.rp3beta import Rp3Beta

TOGETHER, TASTE = "goes with your history", "your taste"
USUAL_CORE, LARGEST_CORE = 4096, 10_000
FILTER_WORK = 1e11  # movies x events; past this the filter would take longer than all the rest
PHRASES = {  # for a kind of event, by its name
    "cart|basket": "in your cart",
    "wish|fav|sav": "on your list",
    "(?<!re)view|click|pv": "you looked at it",
}
UNDOING = r"remov|delet|cancel|\bun"  # in a name such as remove_from_cart


class Together(Product):
    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return "often goes with"


class Regression(Together):
    """EASE among the most watched movies."""

    norm = 2

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        audience, ease = training.audience, Ease()
        size = np.clip((audience >= 100).sum(), USUAL_CORE, LARGEST_CORE)
        core = core_of(audience, 3, size)
        edges = training.edges[:, core]
        gram = dense.gram(edges, edges.T.tocsr(), ease.user_weights(training.edges), np.float32)
        np.fill_diagonal(gram, gram.diagonal() / (1 - ease.dropout) + ease.regularization)
        matrix = dense.invert(gram)
        matrix /= -matrix.diagonal()
        np.fill_diagonal(matrix, 0)
        priors = training.whole(2) | training.liking(0.2) | training.recent(0.5, 0.85, 0.96)
        yield cls.of(TOGETHER, Dense.of(matrix, core, training.n_movies), priors)


class Walk(Together):
    """RP3beta, which reaches rare movies too. With several kinds, also along the goal's alone."""

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        priors = training.whole(0.5) | training.recent(0.5, 0.85, prior=0.3)
        yield cls.of(TOGETHER, Sparse.of(Rp3Beta().chances(training.edges)), priors)
        if len(training.kinds) > 1:
            matrix = Sparse.of(Rp3Beta().chances(training.data.edges))
            yield cls.of(TOGETHER, matrix, {Reading(GOAL): 0.2})


class Filter(Together):
    """The Laplacian filter's polynomial, for catalogues that reach well past EASE's core."""

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        work = training.n_movies * len(training.shared.data.events)
        if training.n_movies > 2 * USUAL_CORE and work < FILTER_WORK:
            matrix = LaplacianFilter().polynomial(training.edges)
            yield cls.of(TOGETHER, matrix, training.whole(1.5) | training.recent(0.7))


class Taste(Product):
    telling = 0.3

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return "appeals to the same taste as"


class Axes(Taste):
    """The history's projection on the graph's smoothest directions."""

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        priors = training.whole(0.5) | training.recent(0.85)
        yield cls.of(TASTE, LowRank.of(*training.axes), priors)


class Cosine(Taste):
    """The mean cosine between the BPR factors of a movie and of the history's movies."""

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        factors = training.bpr_movies.left * (training.audience > 0)[:, None]
        unit = factors * reciprocal(np.linalg.norm(factors, axis=1, keepdims=True))
        yield cls.of(TASTE, LowRank.of(unit, unit), training.whole(0.3) | training.recent(0.6))


@dataclass(frozen=True, eq=False)
class Factorisation(Signal):
    """BPR, which orders the whole catalogue soundly. A user's factors are fitted to the history."""

    movies: LowRank
    padded: np.ndarray  # the movies' factors, as BPR's kernels take them
    bias: np.ndarray
    regularization: float

    telling = 0.01

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        bpr, movies = training.bpr, training.bpr_movies
        bias = bpr.bias - bpr.bias.mean()
        yield cls(TASTE, (1.0,), movies, simd.padded(movies.left), bias, bpr.regularization)

    def fill(self, past: Past, out: np.ndarray) -> None:
        out[0] = self.bias
        self.movies.add_vectors(past.once(self._factors), out[0])

    def at(self, pairs: Pairs) -> np.ndarray:
        factors = pairs.past.once(self._factors)[pairs.users]
        products = np.einsum("ij,ij->i", factors, self.movies.left[pairs.movies])
        return (products + self.bias[pairs.movies])[None]

    def _factors(self, past: Past) -> np.ndarray:
        offsets, movies, weights = past.rows(np.maximum(past.weights(Reading(None)), 0)[None])
        users = np.zeros((len(past), self.padded.shape[1]), np.float32)
        factors = Factors(users, self.padded, self.bias)
        for user in np.flatnonzero(offsets[1:] > offsets[:-1]).tolist():
            own = slice(offsets[user], offsets[user + 1])
            history = movies[own], weights[own].astype(np.float64)
            fit_user(factors, user, *history, self.regularization, PULL_TO_ZERO, seed=0)
        return users[:, : self.movies.left.shape[1]]

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return "people with your taste choose it"


@dataclass(frozen=True, eq=False)
class Own(Product):
    """What the user has already done with the movie itself: viewed it, or bought it before."""

    kind: int

    norm = 0
    cites = False

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        identity = Sparse.of(sparse.eye_array(training.n_movies, format="csr"))
        names = training.data.events.kinds or ("had",)
        for kind in training.kinds[0 if training.data.repeats else 1 :]:
            fades = (0.0, 0.5, 0.8, 0.95) if training.is_timed else ()
            priors = {Reading(kind): 0.7} | {Reading(kind, x, by_moment=True): 0.1 for x in fades}
            yield cls.of(_phrase(names[kind], kind), identity, priors, kind)

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        own = past.events.entries(user)
        weights = past.weights(Reading(self.kind))[own]
        times = np.count_nonzero(weights[past.events.movie[own] == movie] > 0)
        return f"{self.part} ({times} times)" if times > 1 else self.part * times


def _phrase(name: str, kind: int) -> str:
    if kind == GOAL:
        return "you had it before"
    name = name.lower().replace("_", " ")
    known = [text for pattern, text in PHRASES.items() if re.search(pattern, name)]
    return known[0] if known and not re.search(UNDOING, name) else f"your own {name}"
