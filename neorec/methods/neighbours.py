"""The classical collaborative filter: a similarity-weighted vote of the most similar users.

Nothing is learned beforehand, and no users x users matrix is held.
"""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.linalg.matrices import reciprocal, scaled_rows
from neorec.linalg.similarity import sparse_times
from neorec.methods.linear.models import unreachable_at_zero
from neorec.methods.method import Method, parameter
from neorec.methods.model import Model
from neorec.ranking import top_k


@dataclass(frozen=True)
class Vote(Method):
    neighbours: int = parameter(60, "How many similar users vote.", least=1, search=(10, 500))

    @abstractmethod
    def divisor(self, overlap: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        """What turns two users' overlap into a similarity, given their squared lengths."""

    def fit(self, data: Dataset) -> "VoteModel":
        return VoteModel(self, data)


@dataclass(frozen=True)
class Knn(Vote):
    """The vote of the users with the highest Jaccard similarity."""

    name = "knn"

    def divisor(self, overlap: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return own + other - overlap


@dataclass(frozen=True)
class Cosine(Vote):
    """The vote of the users with the highest cosine similarity."""

    name = "cosine"

    def divisor(self, overlap: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.ndarray:
        return np.sqrt(own * other)


@dataclass(frozen=True, eq=False, repr=False)
class VoteModel(Model):
    method: Vote

    users_per_block = 32

    def scores(self, users: np.ndarray) -> np.ndarray:
        voters, audiences, squares = self._voters
        histories = self.data.edges[users]
        similarity = sparse_times(histories, audiences)
        own = histories.power(2).sum(axis=1)[:, None]
        similarity /= np.maximum(self.method.divisor(similarity, own, squares), 1e-300)
        itself = self._as_voter[users]
        similarity[np.flatnonzero(itself >= 0), itself[itself >= 0]] = 0
        nearest = top_k.best(similarity, self.method.neighbours).matrix(len(squares))
        votes = scaled_rows(nearest, reciprocal(nearest.sum(axis=1)))
        return unreachable_at_zero(sparse_times(votes, voters))

    def fold_in(self, newcomers: Dataset) -> "VoteModel":
        return replace(self, data=self.data.adopt(newcomers))

    @cached_property
    def _voters(self) -> tuple[sparse.csr_array, sparse.csr_array, np.ndarray]:
        edges = self.data.trained_on.edges
        return edges, edges.T.tocsr(), edges.power(2).sum(axis=1)

    @cached_property
    def _as_voter(self) -> np.ndarray:
        """Each user's place among the voters, if any: nobody votes for themselves."""
        return self.data.trained_on.users.find(self.data.users.index)
