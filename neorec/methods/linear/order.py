"""A ridge regression from what came before to what came after.

At each step t of each history, s = sum over k <= t of past^(t-k) e[k] is to predict
y = sum over k > t of future^(k-t-1) e[k]. With G = sum of s s' and C = sum of s y', the solution is
W = (G + diag(G) + regularization I)^-1 C. Both sums depend only on how many steps lie between
two movies, so they are counted in one pass over pairs at most `REACH` steps apart.

Memory: 4 bytes x the square of the core, and `KEPT` entries for each movie outside it.
"""

from dataclasses import dataclass

import numpy as np

from neorec import parallel, progress
from neorec.data.dataset import Dataset
from neorec.data.sequences import Sequences
from neorec.linalg import dense
from neorec.linalg.movie_matrices import Dense, Sparse
from neorec.methods.linear.models import SummedModel
from neorec.methods.linear.pruning import core_of, pruned
from neorec.methods.method import Method, parameter
from neorec.methods.shared import Shared

REACH = 40
LEAST_EVENTS, LARGEST_CORE = 10, 4096  # of the movies among which the regression is exact
KEPT = 100
LAGS = np.arange(-REACH, REACH + 1)


@dataclass(frozen=True)
class Order(Method):
    """What people watch next, by a regression from the past of each history to its future."""

    name = "order"
    reads_ratings = True

    past: float = parameter(
        0.6, "What a movie keeps of its weight with each step back.", most=0.99, search=(0.2, 0.95)
    )
    future: float = parameter(
        0.0, "The same for each step ahead; 0 aims at the very next.", most=0.99, search=(0.0, 0.95)
    )
    regularization: float = parameter(30.0, "Ridge penalty.", least=1e-3, search=(3.0, 1000.0))

    def fit(self, data: Dataset, shared: Shared) -> SummedModel:
        if data.ratings.timestamp is None:
            progress.log.warning(
                f"With no timestamps, {self.name} has no order to learn. Use ease."
            )
        sequences = Sequences.of(data.ratings.where(data.weights > 0), len(data.movies), seed=0)
        core = self.among_core(sequences)
        return SummedModel([core, self._beyond(core.core, sequences)], len(data.movies), self.past)

    def among_core(self, sequences: Sequences) -> Dense:
        """W, as if only the most watched movies existed."""
        counts = np.diff(sequences.offsets)
        core = core_of(counts, LEAST_EVENTS, LARGEST_CORE)

        def summed(weights: np.ndarray) -> np.ndarray:
            blocks = (core[span] for span in parallel.spans(len(core), 64))
            rows = parallel.each(lambda at: sequences.around(at, weights).take(core, 1), blocks)
            return np.vstack(list(rows))

        gram = summed(self.past ** np.abs(LAGS) / (1 - self.past**2))
        np.fill_diagonal(gram, 2 * gram.diagonal() + self.regularization)
        return Dense.of(dense.invert(gram) @ summed(self._forward), core, len(counts))

    def _beyond(self, core: np.ndarray, sequences: Sequences) -> Sparse:
        """The rest of W, for which G is taken to be diagonal: rare movies seldom meet."""
        counts = np.diff(sequences.offsets)
        diagonal = 2 * counts / (1 - self.past**2) + self.regularization

        def rows(movies: np.ndarray) -> np.ndarray:
            block = sequences.around(movies, self._forward) / diagonal[movies, None]
            block[np.ix_(np.isin(movies, core), core)] = 0
            return block

        return pruned(rows, counts > 0, KEPT)

    @property
    def _forward(self) -> np.ndarray:
        """What two movies add to C, by their lag: a term for each step t between them."""
        ahead = np.convolve(self.past ** np.arange(REACH), self.future ** np.arange(REACH))
        return np.append(np.zeros(REACH + 1), ahead[:REACH])
