"""Content-aware BPR (Guo, Wu, Wang and Tan, 2015): BPR's score and step, with two additions.

An adaptive sampler picks hard negatives. And the loss gains |A W - Y|^2 on each side, where A holds
features and Y factors, so that A W stands in for the factors of whatever has no ratings.
Memory: three times BPR's factors, and (features)^2 floats.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.methods.bpr import features, schedule, sgd
from neorec.methods.bpr.adaptive_sampler import AdaptiveSampler, Rankings
from neorec.methods.bpr.factor_model import FactorModel
from neorec.methods.bpr.features import Ridge, Vocabulary
from neorec.methods.bpr.plain import Bpr
from neorec.methods.method import parameter
from neorec.methods.shared import Shared

Sampler = Callable[[sgd.Factors, np.random.Generator], Iterator[np.ndarray]]


@dataclass(frozen=True, eq=False)
class ContentModel(FactorModel, stored_as="content factors"):
    """Factors, and the mapping from a new user's attributes to factors."""

    vocabulary: Vocabulary
    user_mapping: np.ndarray  # its first row is the constant
    content_weight: float | None  # None where attributes are not to be used

    def knows(self, histories: Histories) -> np.ndarray:
        """A history will do, and so will attributes that move the factors off the constant."""
        moved = (self.known_factors(histories) != self.user_mapping[0]).any(axis=1)
        return super().knows(histories) | (moved & bool(self.vocabulary))

    def prior(self, histories: Histories) -> np.ndarray:
        if self.content_weight is None:
            return super().prior(histories)
        table = histories.attributes
        table = pd.DataFrame(index=range(len(histories))) if table is None else table
        return (features.of_table(table, self.vocabulary) @ self.user_mapping).astype(np.float32)

    @property
    def pull(self) -> float:
        return super().pull if self.content_weight is None else self.content_weight


@dataclass(frozen=True)
class CaBpr(Bpr):
    """BPR with hard negatives, which also learns from genres, years, tags and users' attributes."""

    name = "ca-bpr"

    epochs: int = parameter(60, "Passes over the ratings.", least=1, most=100_000, search=(30, 150))
    regularization: float = parameter(0.02, "Pull towards zero.", search=(0.004, 0.06))
    sampler: bool = parameter(True, "Draw negatives adaptively, not uniformly.")
    spread: float = parameter(
        1.0,
        "The share of a ranking over which the chance of a draw falls by e.",
        least=1e-6,
        most=1e3,
        search=(0.15, 2.0),
    )
    candidates: int = parameter(
        4,
        "Adaptive draws for each negative; the hardest is used.",
        least=1,
        most=100,
        search=(2, 10),
    )
    rerank: float = parameter(0.01, "The change, as 1 - cosine, that re-ranks a category.", most=2)
    movie_content: bool = parameter(True, "Map movies' links and years to factors.")
    user_content: bool = parameter(True, "Map users' attributes to factors.")
    content_weight: float = parameter(0.7, "Pull towards the mapped factors.", search=(0.2, 2.5))
    mapping_regularization: float = parameter(5.0, "Ridge penalty of the mappings.", least=1e-3)

    def fit(self, data: Dataset, shared: Shared) -> ContentModel:
        # As a negative only, a movie with no ratings would learn that nobody wants it.
        rated, active = data.popularity > 0, np.diff(data.edges.indptr) > 0
        edges = data.edges[active][:, rated]
        vocabulary = features.vocabulary_of(data.user_table) if self.user_content else {}
        user_features = features.of_table(data.user_table, vocabulary)
        movie_features = self._movie_features(data)
        of_users = Ridge(user_features[active], self.mapping_regularization)
        of_movies = Ridge(movie_features[rated], self.mapping_regularization)
        users, movies, bias = self._train(edges, of_users, of_movies)
        return ContentModel(
            of_users.extended(users, active, user_features),
            of_movies.extended(movies, rated, movie_features),
            of_movies.extended(bias, rated, movie_features),
            rated,
            self.regularization,
            self.seed,
            vocabulary,
            of_users.mapping(users),
            self.content_weight if self.user_content else None,
        )

    def _movie_features(self, data: Dataset) -> sparse.csr_array:
        years = data.movie_table.filter(["year"] if self.movie_content else [])
        links = [each.matrix for each in data.used_links.values() if self.movie_content]
        return features.with_links(features.of_table(years, features.vocabulary_of(years)), links)

    @np.errstate(over="ignore", invalid="ignore")  # `check` reports a divergence
    def _train(self, edges: sparse.csr_array, of_users: Ridge, of_movies: Ridge) -> sgd.Factors:
        rng = np.random.default_rng(self.seed)
        factors = self.initial(edges.shape[0], edges.shape[1], rng)
        users, movies = factors.users[:, : self.factors], factors.movies[:, : self.factors]
        mapped = [(users, of_users)] if self.user_content else []
        mapped += [(movies, of_movies), (factors.bias, of_movies)] if self.movie_content else []
        if self.sampler:
            start = of_movies.predicted(movies) if self.movie_content else movies
            rankings = Rankings(start, self.rerank, rng)
            sample: Sampler = AdaptiveSampler(edges, rankings, self.spread, self.candidates).epoch
        else:
            sample = _uniform_sampler(edges)
        with progress.task(f"Training {self.name}", self.epochs) as advance:
            for epoch in range(self.epochs):
                for triples in sample(factors, rng):
                    sgd.descend(factors, triples, self.rate(epoch), self.regularization)
                self.check(factors)
                # The content term's step, taken implicitly so that no weight can overshoot.
                pull = self.rate(epoch) * self.content_weight
                for part, ridge in mapped:
                    part += pull / (1 + pull) * (ridge.predicted(part) - part)
                advance(1)
        return sgd.Factors(users, movies, factors.bias)


def _uniform_sampler(edges: sparse.csr_array) -> Sampler:
    """BPR's own triples, in the movies' first numbering."""
    grid = schedule.Grid.of(edges)
    movie_in = np.zeros(len(grid.occupied), np.int32)
    movie_in[grid.slot] = np.arange(len(grid.slot))

    def sample(factors: sgd.Factors, rng: np.random.Generator) -> Iterator[np.ndarray]:
        for cell in schedule.cells(grid, [0], rng):
            triples = schedule.uniform_triples(grid, cell.block, cell.pair, cell.seed)
            triples[:, 1:] = movie_in[triples[:, 1:]]
            yield triples

    return sample
