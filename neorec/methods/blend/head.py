"""The small network that turns a movie's signals into its score.

With z = squash(values / scale), the score is linear . z + outer . relu(inner @ z + bias). It is
cheap enough to run on every movie, so that no shortlist decides what a list or a filter can hold.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from neorec.linalg.movie_matrices import WIDTH, full_rows
from neorec.linalg.panels import new_panel
from neorec.linalg.products import Rows, times_panel
from neorec.parallel import kernel
from neorec.storable import Storable

ONE = 0x3F800000  # the bits of 1.0 as a float32


@dataclass(frozen=True, eq=False)
class Head(Storable, stored_as="head"):
    scale: np.ndarray
    linear: np.ndarray
    inner: np.ndarray  # hidden units x columns
    bias: np.ndarray
    outer: np.ndarray
    within_visit: bool  # it is asked at the time of the user's last event, not at the present

    @classmethod
    def weighted_sum(cls, scale: np.ndarray, weights: np.ndarray, within_visit: bool) -> Self:
        """A head with no hidden units."""
        none = np.empty(0, np.float32)
        return cls(scale, weights, none.reshape(0, len(scale)), none, none, within_visit)

    def scores(self, values: np.ndarray) -> np.ndarray:
        """From columns x users x movies to users x movies."""
        scores = np.empty(values.shape[1:], np.float32)
        _scores(values, 1 / self.scale, self._layer, self.bias, self.outer, scores)
        return scores

    def squashed(self, values: np.ndarray) -> np.ndarray:
        """z, for values whose last axis is the columns."""
        scaled = np.multiply(values, 1 / self.scale, dtype=np.float32, order="C")
        _squash_all(scaled.reshape(-1))
        return scaled

    def of_squashed(self, z: np.ndarray) -> np.ndarray:
        return z @ self.linear + np.maximum(z @ self.inner.T + self.bias, 0) @ self.outer

    def shares(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray:
        """Each column's exact share of what `values` score above the `reference` values.

        All three are columns x pairs. A hidden unit passes on its mean slope between the two.
        """
        start, end = (self.squashed(x.T).astype(np.float64) for x in (reference, values))
        before, rise = start @ self.inner.T + self.bias, (end - start) @ self.inner.T
        gain = np.maximum(before + rise, 0) - np.maximum(before, 0)
        slope = np.divide(gain, rise, out=(before > 0) * 1.0, where=np.abs(rise) > 1e-9)
        return ((self.linear + (slope * self.outer) @ self.inner) * (end - start)).T

    @cached_property
    def _layer(self) -> Rows:
        return full_rows(np.vstack([self.inner, self.linear]))


@kernel
def _squash(x: np.float32) -> np.float32:
    """About log2(1 + |x|), with x's sign. A float's bits are its logarithm, joined by lines."""
    bits = np.float32(np.float32(1) + abs(x)).view(np.int32)
    size = np.float32(np.int32(bits - ONE)) * np.float32(2.0**-23)
    return size if x > 0 else -size


@kernel
def _squash_all(values: np.ndarray) -> None:
    for i in range(len(values)):
        values[i] = _squash(values[i])


@kernel
def _scores(
    values: np.ndarray,
    gain: np.ndarray,
    layer: Rows,
    bias: np.ndarray,
    outer: np.ndarray,
    out: np.ndarray,
) -> None:
    """A panel of movies at a time. The layer's last row is the linear part."""
    z, hidden = new_panel(len(values), out), new_panel(len(bias) + 1, out)
    total = np.empty(WIDTH, np.float32)
    for user in range(len(out)):
        for first in range(0, out.shape[1], WIDTH):
            count, start = min(WIDTH, out.shape[1] - first), np.uint64(first)
            for column in range(len(values)):
                factor = gain[column]
                for i in range(count):
                    z[column, i] = _squash(factor * values[column, user, start + np.uint64(i)])
            times_panel(layer, z, hidden)
            for i in range(count):
                total[i] = hidden[len(bias), i]
            for unit in range(len(bias)):
                weight, offset = outer[unit], bias[unit]
                for i in range(count):
                    total[i] += weight * max(hidden[unit, i] + offset, np.float32(0))
            for i in range(count):
                out[user, start + np.uint64(i)] = total[i]
