"""The baseline that every method must beat."""

from dataclasses import dataclass, replace

import numpy as np

from neorec.data.dataset import Dataset
from neorec.methods.method import Method
from neorec.methods.model import Model


@dataclass(frozen=True)
class Popular(Method):
    """How many users have rated the movie."""

    name = "popular"

    def fit(self, data: Dataset) -> "PopularModel":
        return PopularModel(self, data, data.popularity.astype(np.float64))


@dataclass(frozen=True, eq=False, repr=False)
class PopularModel(Model):
    counts: np.ndarray

    def scores(self, users: np.ndarray) -> np.ndarray:
        return np.tile(self.counts, (len(users), 1))

    def fold_in(self, newcomers: Dataset) -> "PopularModel":
        return replace(self, data=self.data.adopt(newcomers))
