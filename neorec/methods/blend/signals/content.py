"""Signals from what movies are like. They need no events, so they reach new movies too."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.linalg import products
from neorec.linalg.matrices import reciprocal
from neorec.linalg.movie_matrices import LowRank, Overlap
from neorec.methods.blend.past import Past
from neorec.methods.blend.signals.audiences import TASTE
from neorec.methods.blend.signals.descriptions import descriptions
from neorec.methods.blend.signals.facts import POPULAR, Fact
from neorec.methods.blend.signals.signal import Product, Signal
from neorec.methods.blend.signals.training import Training

NAMED = 2  # shared features in one reason
EMBEDDING_AXES = 64
PENALTY, ITERATIONS = 5.0, 20  # of the regression from descriptions to audiences


@dataclass(frozen=True, eq=False)
class Alike(Product):
    """How much more a movie has in common with this history than with the usual one."""

    matrix: Overlap
    usual: np.ndarray
    phrase: str
    names: pd.Index
    least: float

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        priors = training.whole(0.25) | training.liking() | training.recent(0.6)
        watched = training.audience / training.audience.sum()
        for part, phrase, names, matrix, least in descriptions(training.data, training.shared):
            usual = (matrix @ (watched @ matrix)).astype(np.float32)
            yield cls.of(part, Overlap.of(matrix), priors, usual, phrase, names, least)

    def fill(self, past: Past, out: np.ndarray) -> None:
        np.multiply(-past.totals(self.readings)[:, :, None], self.usual, out=out)
        super().fill(past, out)

    def cells(self, sources: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return self.matrix.cells(sources, targets) - self.usual[targets]

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        features, overlap = ([], 0) if cited is None else self.matrix.shared(movie, cited)
        names = ", ".join(self._names[feature] for feature in features[:NAMED])
        return self.phrase.replace("{}", names) if overlap > self.least else ""

    @cached_property
    def _names(self) -> list[str]:
        return self.names.tolist()


class Embedding(Product):
    """The mean cosine between the vectors that the movies came with, along their main axes."""

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Self]:
        for name in sorted(training.data.vectors):
            axes = _embedding(training, name)
            priors = training.whole(0.3) | training.recent(0.6)
            yield cls.of("similar description", LowRank.of(axes, axes), priors)

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return "described much like"


class Expected(Product):
    """The audience that a movie's description leads one to expect, and the size of it."""

    @classmethod
    def fitted(cls, training: Training) -> Iterator[Signal]:  # type: ignore[override]
        data, question = training.data, training.shared.question
        is_rich = data.text or data.vectors or data.links.keys() - {"genre", "tag"}
        if not is_rich and not (question and question.kind == "cold"):
            return  # From genres and titles it learns little but the luck of a few new movies.
        blocks = [x.matrix for x in descriptions(training.data, training.shared)]
        blocks += [sparse.csr_array(_embedding(training, x)) for x in sorted(training.data.vectors)]
        if blocks:
            (left, right), audience = training.axes, training.audience
            known = [sparse.csr_array(np.diff(x.indptr)[:, None] > 0) for x in blocks]
            described = sparse.hstack([*blocks, *known], format="csr", dtype=np.float32)
            targets = np.column_stack([right, np.log1p(audience), np.sqrt(audience)])
            expected = _ridge(described, targets, audience > 0)
            priors = training.whole(0.2) | training.liking()
            yield cls.of(TASTE, LowRank.of(left, expected[:, :-2]), priors)
            for size in expected[:, -2:].T:
                yield Fact.of(POPULAR, size, ("of a rare kind", "of a popular kind"), prior=0.05)

    def words(self, past: Past, user: int, movie: int, cited: int | None) -> str:
        return "the kind of thing for people who like"


def _embedding(training: Training, name: str) -> np.ndarray:
    """Rows of length 1, or 0 for a movie with no vector."""

    def reduced() -> np.ndarray:
        vectors = training.data.vectors[name]
        given = vectors.any(axis=1, keepdims=True)
        centred = (vectors - vectors.sum(axis=0) / max(given.sum(), 1)) * given
        axes = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -EMBEDDING_AXES:]
        return axes * reciprocal(np.linalg.norm(axes, axis=1, keepdims=True))

    return training.shared.once(("embedding", name), reduced)


def _ridge(features: sparse.csr_array, targets: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Every row's prediction, by a ridge regression on the `known` rows: conjugate gradients."""
    rows, mean = features[known], targets[known].mean(axis=0)
    columns = rows.T.tocsr()
    residual = products.times(columns, np.array(targets[known] - mean, np.float32, order="C"))
    weights, direction = np.zeros_like(residual), residual.copy()
    error = np.einsum("ij,ij->j", residual, residual)
    for _ in range(ITERATIONS):
        image = products.times(columns, products.times(rows, direction)) + PENALTY * direction
        step = error / (np.einsum("ij,ij->j", direction, image) + 1e-20)
        weights += step * direction
        residual -= step * image
        before, error = error, np.einsum("ij,ij->j", residual, residual)
        direction = residual + error / (before + 1e-20) * direction
    return products.times(features, weights) + mean
