"""The classical collaborative filter: a similarity-weighted vote of the most similar users.

Nothing is learned beforehand, and no users x users matrix is held.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.linalg.matrices import reciprocal, scaled_rows
from neorec.linalg.similarity import sparse_times
from neorec.methods.method import Method, parameter
from neorec.methods.model import Model
from neorec.methods.shared import Shared
from neorec.ranking import top_k
from neorec.ranking.top_k import unreachable_at_zero


@dataclass(frozen=True)
class Vote(Method):
    similarity: ClassVar[str]

    neighbours: int = parameter(60, "How many similar users vote.", least=1, search=(10, 500))

    def fit(self, data: Dataset, shared: Shared) -> "VoteModel":
        return VoteModel(data.edges, self.neighbours, self.similarity)


@dataclass(frozen=True)
class Knn(Vote):
    """The vote of the users with the highest Jaccard similarity."""

    name = "knn"
    similarity = "jaccard"


@dataclass(frozen=True)
class Cosine(Vote):
    """The vote of the users with the highest cosine similarity."""

    name = "cosine"
    similarity = "cosine"


@dataclass(frozen=True, eq=False)
class VoteModel(Model, stored_as="vote"):
    voters: sparse.csr_array  # users x movies
    neighbours: int
    similarity: str

    users_per_block = 32

    def scores(self, histories: Histories) -> np.ndarray:
        audiences, squares = self._columns
        overlap = sparse_times(histories.edges, audiences)
        own = histories.edges.power(2).sum(axis=1)[:, None]
        jaccard = self.similarity == "jaccard"
        overlap /= np.maximum(
            own + squares - overlap if jaccard else np.sqrt(own * squares), 1e-300
        )
        (voting,) = np.nonzero(histories.row >= 0)
        overlap[voting, histories.row[voting]] = 0  # Nobody votes for themselves.
        nearest = top_k.best(overlap, self.neighbours).matrix(len(squares))
        votes = scaled_rows(nearest, reciprocal(nearest.sum(axis=1)))
        return unreachable_at_zero(sparse_times(votes, self.voters))

    @cached_property
    def _columns(self) -> tuple[sparse.csr_array, np.ndarray]:
        """Each movie's audience, and each voter's squared length."""
        return self.voters.T.tocsr(), self.voters.power(2).sum(axis=1)
