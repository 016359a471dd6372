"""Signals from who a user is. They need no history, so they reach new users too."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from neorec.data.histories import Histories
from neorec.linalg.matrices import reciprocal, scaled_rows
from neorec.linalg.movie_matrices import LowRank, Sparse
from neorec.linalg.products import rows_of
from neorec.methods.blend.past import Past
from neorec.methods.blend.signals.signal import Signal
from neorec.methods.blend.signals.training import Training
from neorec.methods.bpr import features

PENALTY = 20.0  # of the regression from attributes to factors


@dataclass(frozen=True, eq=False)
class Friends(Signal):
    """How many friends have a movie, what share of them, and how it suits their mean taste."""

    liked: Sparse  # the training set's users x movies
    sociable: np.ndarray  # how many friends each of those users has
    tastes: np.ndarray  # and their BPR factors, less the mean
    movies: LowRank

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        if (friends := training.data.histories.friends) is not None:
            liked = Sparse.of(training.matrix_of(training.events.where(~training.events.disliked)))
            sociable, prior = friends.sum(axis=0), (0.2, 0.2, 0.2, 0.2)
            yield cls("friends", prior, liked, sociable, _tastes(training), training.bpr_movies)

    def fill(self, past: Past, out: np.ndarray) -> None:
        if (friends := past.histories.friends) is None:
            return
        offsets, friend, ones = rows_of(friends, np.float32)
        share = np.repeat(reciprocal(np.diff(offsets) + 1.0), np.diff(offsets))
        closeness = (self.sociable[friend] + 1.0) ** -0.5  # A friend of everybody tells less.
        for column, weights in enumerate([ones, share, closeness * np.sqrt(share)]):
            self.liked.add_product((offsets, friend, weights.astype(np.float32)), out[column])
        mean = scaled_rows(friends, reciprocal(np.diff(offsets) + 1.0)) @ self.tastes
        self.movies.add_vectors(mean, out[-1])

    def knows(self, histories: Histories) -> np.ndarray | bool:
        return histories.friends is not None and np.diff(histories.friends.indptr) > 0

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        friends = past.histories.friends
        if friends is None:
            return ""
        friend = friends.indices[slice(*friends.indptr[user : user + 2])].astype(np.int32)
        count = np.count_nonzero(self.liked.cells(friend, np.full_like(friend, movie)))
        if count > 1:
            return f"{count} friends have it"
        return "a friend has it" if count else "your friends' taste"


@dataclass(frozen=True, eq=False)
class Attributes(Signal):
    """The taste that a user's age, country or occupation leads one to expect."""

    vocabulary: features.Vocabulary
    mapping: np.ndarray  # from features to BPR factors
    expected: np.ndarray  # those of the training set's users, whose attributes are not saved
    movies: LowRank

    telling = 0.05

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        table = training.data.user_table
        if vocabulary := features.vocabulary_of(table):
            described, active = features.of_table(table, vocabulary), _active(training)
            mapping = features.Ridge(described[active], PENALTY).mapping(_tastes(training)[active])
            mapping[0] = 0  # the constant's
            expected = (described @ mapping).astype(np.float32)
            yield cls("people like you", (0.5,), vocabulary, mapping, expected, training.bpr_movies)

    def fill(self, past: Past, out: np.ndarray) -> None:
        self.movies.add_vectors(self._factors(past.histories), out[0])

    def knows(self, histories: Histories) -> np.ndarray | bool:
        return np.count_nonzero(self._factors(histories), axis=1) > 0

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return f"people like you ({', '.join(self.vocabulary)}) choose it"

    def _factors(self, histories: Histories) -> np.ndarray:
        factors = self.expected[histories.row] * (histories.row >= 0)[:, None]
        if histories.attributes is not None and not histories.trained.all():
            described: sparse.csr_array = features.of_table(histories.attributes, self.vocabulary)
            given = np.diff(described.indptr) > 1
            factors[given] = (described @ self.mapping)[given]
        return factors


def _active(training: Training) -> np.ndarray:
    return np.diff(training.edges.indptr) > 0


def _tastes(training: Training) -> np.ndarray:
    factors, active = training.bpr.user_factors, _active(training)
    return (factors - factors[active].mean(axis=0)) * active[:, None]
