"""What a method learns: something that takes histories and gives scores."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from neorec.data.histories import Histories
from neorec.ranking.reasons import Explainer
from neorec.storable import Storable


class Model(Storable, ABC):
    """Subclass this as a frozen dataclass of what was learned, and define `scores`.

    Users and movies are positions. Ranking, filters, variety and ids are `FittedModel`'s work.
    """

    exact: ClassVar[bool] = False  # its explanations are shares of the score, not mere evidence
    takes_histories: ClassVar[bool] = True  # it can score users whom it was not fitted on
    remembers_attributes: ClassVar[bool] = False  # it need not be told those of its own users
    keeps_memo: ClassVar[bool] = False  # it explains a block best right after it has scored it

    @abstractmethod
    def scores(self, histories: Histories) -> np.ndarray:
        """A new users x movies array. Higher is better; minus infinity is out of reach."""

    def scores_among(self, histories: Histories, allowed: np.ndarray) -> np.ndarray:
        """`scores` for the candidates in a mask of movies, and minus infinity for the rest."""
        scores = self.scores(histories)
        scores[:, ~allowed] = -np.inf
        return scores

    def knows(self, histories: Histories) -> np.ndarray:
        """A mask of the users about whom the model has anything to go on."""
        return np.diff(histories.edges.indptr) > 0

    def explanations(self, histories: Histories) -> Explainer | None:
        """How these users' scores split up. With None, movies with like audiences are cited."""
        return None

    def likeness(self, movies: np.ndarray) -> np.ndarray | None:
        """A new array of how much each given movie resembles every movie; 0 is not at all.

        With None, the cosine between the movies' audiences serves.
        """
        return None

    @property
    def users_per_block(self) -> int:
        """How many users it scores most quickly at once."""
        return 128

    @property
    def within_visit(self) -> "Model":
        """This model as it answers someone who is active right now, and wants what comes next."""
        return self

    @property
    def parts(self) -> list[str]:
        """The names of the parts of a model that is a sum of several."""
        return []

    @property
    def notes(self) -> dict[str, Any]:
        """Facts about the fit that a run records, such as the solver."""
        return {}
