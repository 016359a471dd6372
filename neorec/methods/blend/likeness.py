"""Which movies are alike: those that the same people choose, the more so if their content agrees.

A movie with no audience yet has neighbours by its content alone.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from neorec.linalg.movie_matrices import MovieMatrix
from neorec.methods.blend.signals import Signals, audiences, content
from neorec.methods.blend.signals.signal import Product
from neorec.storable import Storable

DISCOUNT = 0.65  # the power of its audience by which a movie's likeness to others is divided
FEW_USERS = 3  # with this many, a movie's audience is half believed
WALK, CONTENT_ALONE, CONTENT_GAIN = 0.25, 0.04, 3.0  # against EASE's 1


@dataclass(frozen=True, eq=False)
class Likeness(Storable, stored_as="likeness"):
    """It holds matrices of blend's signals, and adds none."""

    regression: MovieMatrix
    walk: MovieMatrix
    contents: list[MovieMatrix]
    audience: np.ndarray

    @classmethod
    def of(cls, signals: Signals, audience: np.ndarray) -> Self:
        def matrices(*kinds: type[Product]) -> list[MovieMatrix]:
            return [signal.matrix for signal in signals.each if isinstance(signal, kinds)]

        regression, walk, *_ = matrices(audiences.Regression, audiences.Walk)
        contents = matrices(content.Alike, content.Embedding)
        return cls(regression, walk, contents, audience.astype(np.float32))

    def rows(self, movies: np.ndarray) -> np.ndarray:
        """How much each given movie resembles every movie."""
        belief = self.audience / (self.audience + FEW_USERS)
        regression = self._sum([self.regression], movies) * (self.audience + 5) ** -DISCOUNT
        walk = self._sum([self.walk], movies) * belief
        shared = _relative((_relative(regression) + WALK * _relative(walk)) * belief)
        alike = self._sum(self.contents, movies)
        likeness = shared * belief[movies, None] + CONTENT_ALONE * alike * (1 + 3 * belief) / 4
        return _relative(likeness * (1 + CONTENT_GAIN * alike))

    def _sum(self, matrices: list[MovieMatrix], movies: np.ndarray) -> np.ndarray:
        """The positive cells off the diagonal."""
        total = np.zeros((len(movies), len(self.audience)), np.float32)
        picked = np.arange(len(movies) + 1), movies.astype(np.int32), np.ones_like(total[:, 0])
        for matrix in matrices:
            matrix.add_product(picked, total)
        total[np.arange(len(movies)), movies] = 0
        return np.maximum(total, 0, out=total)


def _relative(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(rows.max(axis=1, keepdims=True), 1e-30)
