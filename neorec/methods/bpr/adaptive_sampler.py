"""Negatives that the model is likely to get wrong (Guo, Wu, Wang and Tan, 2015).

Each factor is read as a category. A rating picks a category that its user and movie share, and
its negative comes from the end of that category's ranking that the user leans towards.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from neorec import parallel
from neorec.methods.bpr.sgd import Factors, advanced, below, draws_of, fraction, inlined, margin_of
from neorec.methods.bpr.simd import WIDTH, load, padded, splat, store
from neorec.parallel import kernel

RATINGS_PER_PIECE = 16_384
LEAST_PIECES_PER_BATCH = 8
QUANTILES = 4096


def odds(values: np.ndarray) -> np.ndarray:
    """exp((value - mean) / standard deviation) down each column, kept from overflowing."""
    deviation = np.maximum(values.std(axis=0), 1e-12)
    return np.exp(np.clip((values - values.mean(axis=0)) / deviation, -20, 20))


class Rankings:
    """The movies in order under each category, re-ranked only when it is worth the sort."""

    def __init__(self, scores: np.ndarray, threshold: float, rng: np.random.Generator) -> None:
        self.scores = np.array(scores.T, np.float32, order="C")
        self.lists = np.argsort(-self.scores).astype(np.int32)
        self.popularity = rng.random(len(self.scores))
        self.threshold = threshold

    def refresh(self, movies: np.ndarray, rng: np.random.Generator) -> None:
        """Draw categories by popularity, and re-rank those whose 1 - cosine is over threshold."""
        chances = odds(self.popularity)
        drawn = np.unique(rng.choice(len(chances), len(chances), p=chances / chances.sum()))
        old, new = self.scores[drawn], movies.T[drawn]
        norms = np.linalg.norm(old, axis=1) * np.linalg.norm(new, axis=1)
        changed = (old * new).sum(axis=1) <= (1 - self.threshold) * norms
        self.scores[drawn[changed]] = new[changed]
        self.lists[drawn[changed]] = np.argsort(-new[changed])


class Categories(NamedTuple):
    users: np.ndarray  # in proportion to p(c | user), `padded`
    movies: np.ndarray  # in proportion to p(c | movie), `padded`
    lists: np.ndarray


class AdaptiveSampler:
    """Rank r of n is drawn in proportion to exp(-r / (spread * n)).

    Of `candidates` such draws, the unwatched one that the user scores highest is the negative.
    """

    def __init__(
        self, edges: sparse.csr_array, rankings: Rankings, spread: float, candidates: int
    ) -> None:
        self.ratings = edges.indptr, edges.indices, draws_of(edges)
        self.rankings, self.spread, self.candidates = rankings, spread, candidates
        # A batch must be long enough to pay for comparing the rankings once.
        self.batch = max(LEAST_PIECES_PER_BATCH, 16 * edges.shape[1] // RATINGS_PER_PIECE)

    def epoch(self, factors: Factors, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """One epoch's triples in batches, each drawn from the factors as they then stand."""
        rankings, count = self.rankings, len(self.rankings.lists)
        users, movies = factors.users[:, :count], factors.movies[:, :count]
        categories = Categories(padded(odds(users)), padded(odds(movies)), rankings.lists)
        pieces = self._pieces(rng)
        for batch in parallel.spans(len(pieces), self.batch):
            rankings.refresh(movies, rng)
            drawn = parallel.each(partial(self._draw, factors, categories), pieces[batch])
            triples, counts = zip(*drawn, strict=True)
            rankings.popularity += sum(counts)
            yield np.concatenate(triples)

    def _pieces(self, rng: np.random.Generator) -> list[tuple[np.ndarray, np.random.Generator]]:
        """The users in random order, cut into pieces for the threads, each with its generator."""
        counts = np.diff(self.ratings[0])
        order = rng.permutation(len(counts))
        piece = counts[order].cumsum() // RATINGS_PER_PIECE
        pieces = np.split(order, np.flatnonzero(np.diff(piece)) + 1)
        return list(zip(pieces, rng.spawn(len(pieces)), strict=True))

    def _draw(
        self,
        factors: Factors,
        categories: Categories,
        piece: tuple[np.ndarray, np.random.Generator],
    ) -> tuple[np.ndarray, np.ndarray]:
        # Quantiles at a random offset have the exact distribution, and spare each draw a logarithm.
        (users, rng), movies = piece, len(factors.movies)
        levels = (np.arange(QUANTILES) + rng.random()) / QUANTILES
        depths = -self.spread * np.log1p(levels * np.expm1(-1 / self.spread))
        ranks = np.minimum(depths * movies, movies - 1).astype(np.int32)
        seed = int(rng.integers(2**63))
        return _triples(users, self.ratings, factors, categories, ranks, self.candidates, seed)


@inlined
def _pick(weights: np.ndarray, chance: float) -> int:
    """A place in proportion to its weight. Overwrites the weights."""
    running = np.float32(0)
    for place in range(len(weights)):
        running += weights[place]
        weights[place] = running
    bar, picked = np.float32(chance) * running, 0
    for place in range(len(weights) - 1):
        picked += weights[place] < bar
    return picked


@inlined
def _category(
    categories: Categories, user: int, movie: int, scratch: np.ndarray, state: np.uint64
) -> int:
    """A draw from p(c | user) p(c | movie): first c modulo the line's width, then its line."""
    users, movies, _ = categories
    lines, sums = users.shape[1] // WIDTH, splat(0)
    for line in range(lines):
        sums = sums + load(users, user, line * WIDTH) * load(movies, movie, line * WIDTH)
    store(scratch, 0, 0, sums)
    lane = _pick(scratch[0, :WIDTH], fraction(state))
    for line in range(lines):
        c = np.uint64(line * WIDTH + lane)
        scratch[0, line] = users[np.uint64(user), c] * movies[np.uint64(movie), c]
    return _pick(scratch[0, :lines], fraction(advanced(state))) * WIDTH + lane


@kernel
def _triples(
    users: np.ndarray,
    ratings: tuple[np.ndarray, np.ndarray, np.ndarray],
    factors: Factors,
    categories: Categories,
    ranks: np.ndarray,
    candidates: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    """These users' triples, and how many ratings fell in each category."""
    (offsets, movie, draws), lists, taste = ratings, categories.lists, factors.users
    count, movies = lists.shape
    room = 2.0
    for user in users:
        for entry in range(offsets[user], offsets[user + 1]):
            room += draws[entry]
    triples, found = np.empty((int(room), 3), np.int32), 0
    counts, scratch = np.zeros(count, np.int64), np.empty((1, taste.shape[1]), np.float32)
    barred = np.zeros(movies, np.float32)  # added to a margin: infinity for a watched movie
    state = advanced(np.uint64(seed))
    due = fraction(state)
    for user in users:
        barred[movie[offsets[user] : offsets[user + 1]]] = np.inf
        for entry in range(offsets[user], offsets[user + 1]):
            watched, due = movie[entry], due + draws[entry]
            while due >= 1:
                due, state = due - 1, advanced(advanced(state))
                c = _category(categories, user, watched, scratch, state)
                counts[c] += 1
                end, way = (0, 1) if taste[user, c] > 0 else (movies - 1, -1)
                state, hardest, least = advanced(state), -1, np.float32(np.inf)
                for _ in range(candidates):
                    state = advanced(state)
                    other = lists[c, np.uint64(end + way * ranks[below(state, len(ranks))])]
                    margin = margin_of(factors, user, watched, other) + barred[np.uint32(other)]
                    hardest += (margin < least) * (other - hardest)  # a branch would be guessed ill
                    least = min(margin, least)
                triples[found, 0], triples[found, 1], triples[found, 2] = user, watched, hardest
                found += hardest >= 0
        barred[movie[offsets[user] : offsets[user + 1]]] = 0
    return triples[:found], counts
