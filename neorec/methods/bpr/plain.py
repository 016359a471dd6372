"""Bayesian personalised ranking (Rendle, Freudenthaler, Gantner and Schmidt-Thieme, 2009).

score(u, i) = U[u] . V[i] + b[i], learned by SGD so that a user's watched movies outscore the
unwatched ones. Memory: (users + movies) x factors floats, and 8 bytes a rating.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from neorec import machine, parallel, progress
from neorec.data.dataset import Dataset
from neorec.errors import InvalidInput
from neorec.methods.bpr import schedule, sgd, simd
from neorec.methods.bpr.factor_model import FactorModel
from neorec.methods.method import Method, parameter
from neorec.methods.shared import Shared

RATINGS_BETWEEN_CHECKS = 10_000_000
DIVERGED = 1e3  # a margin of 20 is already a certainty


@dataclass(frozen=True)
class Bpr(Method):
    """Matrix factorisation that learns to rank watched movies above unwatched ones."""

    name = "bpr"

    factors: int = parameter(64, "Length of each vector.", least=1, most=2048, search=(16, 192))
    epochs: int = parameter(
        100, "Passes over the ratings.", least=1, most=100_000, search=(40, 300)
    )
    learning_rate: float = parameter(
        0.1, "Size of the first step; later ones shrink to zero.", least=1e-9, search=(0.02, 0.3)
    )
    regularization: float = parameter(0.015, "Pull towards zero.", search=(0.002, 0.06))
    seed: int = parameter(0, "Seed of the random draws.", most=2**63 - 1)

    def fit(self, data: Dataset, shared: Shared) -> FactorModel:
        factors = shared.once(self, lambda: self.learned(data.edges))
        return FactorModel(*factors, data.popularity > 0, self.regularization, self.seed)

    def learned(self, edges: sparse.csr_array) -> sgd.Factors:
        rng, grid = np.random.default_rng(self.seed), schedule.Grid.of(edges)
        factors = self.initial(edges.shape[0], len(grid.occupied), rng)

        def learn(cell: schedule.Cell) -> None:
            triples = schedule.uniform_triples(grid, cell.block, cell.pair, cell.seed)
            sgd.descend(factors, triples, self.rate(cell.epoch), self.regularization)

        stretch = max(1, RATINGS_BETWEEN_CHECKS // edges.nnz)
        with progress.task(f"Training {self.name}", self.epochs) as advance:
            for span in parallel.spans(self.epochs, stretch):
                schedule.run(learn, schedule.cells(grid, range(span.start, span.stop), rng))
                self.check(factors)
                advance(span.stop - span.start)
        users = factors.users[:, : self.factors].copy()
        movies = factors.movies[grid.slot, : self.factors]
        users[np.diff(edges.indptr) == 0] = 0
        return sgd.Factors(users, movies, factors.bias[grid.slot])

    def initial(self, users: int, movies: int, rng: np.random.Generator) -> sgd.Factors:
        """Factors uniform within sqrt(6) / k of zero, and no bias."""
        size = 3 * 4 * (users + movies) * (self.factors + simd.WIDTH)
        machine.require_memory(size, self.name, f"Lower {self.name}.factors.")
        width = np.float32(2 * np.sqrt(6) / self.factors)
        sides = (rng.random((rows, self.factors), np.float32) - 0.5 for rows in (users, movies))
        user_side, movie_side = (simd.padded(width * side) for side in sides)
        return sgd.Factors(user_side, movie_side, np.zeros(movies, np.float32))

    def rate(self, epoch: int) -> float:
        return self.learning_rate * (1 - epoch / self.epochs)

    def check(self, factors: sgd.Factors) -> None:
        """Refuse factors that have run away."""
        if not all(part.min() > -DIVERGED and part.max() < DIVERGED for part in factors):
            raise InvalidInput(
                f"{self.name} diverged at a learning rate of {self.learning_rate:g}. "
                f"Lower {self.name}.learning_rate."
            )
