"""EASE (Steck, 2019): each movie is a ridge regression on all the others, in closed form.

With P = (X.T X + diag(penalty))^-1, W[j, m] = -P[j, m] / P[m, m] and W[m, m] = 0. Part of the
penalty grows with a movie's audience, which is what dropout comes to on average (Steck, 2020).

Memory: 4 bytes x the square of the smaller side.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from neorec.engine.dataset import Dataset
from neorec.engine.resolvent import Resolvent
from neorec.methods.linear import ResolventModel
from neorec.methods.method import Method, parameter


@dataclass(frozen=True)
class Ease(Method):
    """A linear autoencoder: how well the rest of a history predicts each movie."""

    name = "ease"

    regularization: float = parameter(
        100.0, "Ridge penalty on every movie.", least=1e-3, search=(3.0, 3000.0)
    )
    dropout: float = parameter(
        0.5, "Further penalty on popular movies.", most=0.99, search=(0.0, 0.9)
    )

    def fit(self, data: Dataset) -> ResolventModel:
        squares = data.edges.power(2).sum(axis=0)
        before = (self.regularization + self.dropout / (1 - self.dropout) * squares) ** -0.5
        scaled = data.edges @ sparse.diags_array(before)
        resolvent = Resolvent.of(scaled, +1, np.float32, self.name)
        return ResolventModel(
            self, data, resolvent, before, -1 / (before * resolvent.diagonal()), 1
        )
