"""The data that signals are fitted on, and what several of them derive from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from neorec.data.dataset import Dataset
from neorec.data.events import Events
from neorec.data.sequences import Sequences
from neorec.linalg.movie_matrices import LowRank
from neorec.linalg.products import Rows, rows_of
from neorec.methods.blend.past import Reading
from neorec.methods.bpr.factor_model import FactorModel
from neorec.methods.bpr.plain import Bpr
from neorec.methods.linear.laplacian_filter import LaplacianFilter
from neorec.methods.shared import Shared

BPR_STEPS, FEWEST_EPOCHS, MOST_EPOCHS = 30_000_000, 10, 40

Priors = dict[Reading, float]  # a signal's readings, each with its weight in an untrained head


@dataclass(frozen=True, eq=False)
class Training:
    """`data` is all that `shared` is about, or the part of it that a validation fold leaves.

    Which signals and readings there are must depend only on what all folds have in common.
    """

    data: Dataset
    shared: Shared
    is_timed: bool
    factors: int
    seed: int

    @property
    def n_movies(self) -> int:
        return len(self.data.movies)

    @property
    def kinds(self) -> range:
        return range(max(len(self.data.events.kinds), 1))

    def whole(self, prior: float = 0) -> Priors:
        """A reading of the whole history for each kind of event."""
        return {Reading(kind): prior / len(self.kinds) for kind in self.kinds}

    def recent(self, *fades: float, prior: float = 0) -> Priors:
        """A reading for each rate of fading, if there are times."""
        return {Reading(None, fade): prior / len(fades) for fade in fades if self.is_timed}

    def liking(self, prior: float = 0) -> Priors:
        """A reading by stars or counts, if there are any."""
        return {} if self.data.events.scale.meaning == "none" else {Reading(liking=True): prior}

    @cached_property
    def events(self) -> Events:
        """The events that show interest, of all kinds."""
        data = self.data
        events, cut = data.events, data.ratings.interested & (data.weights == 0)
        keep = events.interested
        if cut.any():
            keep = keep & ~events.paired_in(data.ratings.where(cut))
        return events if keep.all() else events.where(keep)

    @cached_property
    def edges(self) -> sparse.csr_array:
        """Users x movies, with an edge for an event of any kind."""
        if self.data.events is self.data.ratings:
            return self.data.edges
        return self.matrix_of(self.events)

    def matrix_of(self, events: Events) -> sparse.csr_array:
        """Users x movies, with a 1 wherever there are `events`."""
        cells = np.ones(len(events), bool), (events.user, events.movie)
        return sparse.csr_array(cells, shape=self.data.edges.shape).astype(np.float64)

    @cached_property
    def audience(self) -> np.ndarray:
        """How many users have an edge to each movie."""
        return np.bincount(self.edges.indices, minlength=self.n_movies)

    @cached_property
    def genres(self) -> Rows:
        genres = self.data.walk_links.get("genre")
        matrix = genres.matrix if genres else sparse.csr_array((self.n_movies, 1))
        return rows_of(matrix, np.float32)

    @cached_property
    def sequences(self) -> Sequences:
        return Sequences.of(self.events, self.n_movies, self.seed)

    @cached_property
    def axes(self) -> tuple[np.ndarray, np.ndarray]:
        """The graph's smoothest directions, as the two sides of a projection onto them."""
        return LaplacianFilter().leading_axes(self.edges)

    @cached_property
    def bpr(self) -> FactorModel:
        epochs = np.clip(BPR_STEPS // len(self.shared.data.events), FEWEST_EPOCHS, MOST_EPOCHS)
        method = Bpr(factors=self.factors, epochs=int(epochs), seed=self.seed)
        learned = method.learned(self.edges)
        return FactorModel(*learned, self.audience > 0, method.regularization, self.seed)

    @cached_property
    def bpr_movies(self) -> LowRank:
        """The movies' factors, less their mean, on both sides."""
        centred = self.bpr.movie_factors - self.bpr.movie_factors.mean(axis=0)
        return LowRank.of(centred, centred)
