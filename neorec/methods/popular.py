"""The baseline that every method must beat."""

from dataclasses import dataclass

import numpy as np

from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.methods.method import Method
from neorec.methods.model import Model
from neorec.methods.shared import Shared


@dataclass(frozen=True)
class Popular(Method):
    """How many users have rated the movie."""

    name = "popular"

    def fit(self, data: Dataset, shared: Shared) -> "PopularModel":
        return PopularModel(data.popularity.astype(np.float64))


@dataclass(frozen=True, eq=False)
class PopularModel(Model, stored_as="popularity"):
    counts: np.ndarray

    def scores(self, histories: Histories) -> np.ndarray:
        return np.tile(self.counts, (len(histories), 1))
