"""What a head learns from: for each history, the held-out movies and a sample of the others.

A pilot head ranks the catalogue. Its best movies are all taken, and of ever wider bands
below them one each, which stands for its whole band.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from neorec import parallel
from neorec.data.histories import Histories
from neorec.methods.blend.head import Head
from neorec.methods.blend.signals import Signals
from neorec.methods.blend.validation import DEPTH, Fold, Quiz, discounted
from neorec.ranking import top_k

BEST, BANDS = 48, 72
MOST_HELD_OUT = 10  # that one example holds; they stand for any more
SCALED_ON, SCALED_TOP = 128, 100  # users, and movies of each
USERS_PER_TASK = 128


@dataclass(frozen=True, eq=False)
class Examples:
    z: np.ndarray  # examples x movies x columns, squashed
    movie: np.ndarray  # examples x movies; the same movie has another number in another fold
    gain: np.ndarray
    count: np.ndarray  # how many movies each stands for; 0 marks an empty place
    pilot_ndcg: np.ndarray  # of each example's list, exactly, as the pilot ranked it

    @classmethod
    def of(
        cls,
        folds: list[tuple[Fold, Signals]],
        pilot: Head,
        asked: np.ndarray,
        rng: np.random.Generator,
    ) -> Self:
        """From the histories of the `asked` users in each fold, whose movies the `pilot` ranks."""

        def sample(task: tuple[int, Quiz, np.ndarray, np.random.Generator]) -> Examples:
            number, quiz, users, own_rng = task
            (fold, signals), found = folds[number], []
            for block, values in signals.values(quiz.histories[users], pilot.within_visit):
                scores, gains = pilot.scores(values), quiz.gains[users[block]].toarray()
                if quiz.seen is not None:
                    top_k.hide(scores, quiz.seen.take(*quiz.seen.entries_of(users[block])))
                if fold.among is not None:
                    scores[:, ~fold.among] = -np.inf
                ranked = np.argsort(-scores, axis=1)
                movies, gain, count = _sampled(scores, ranked, gains, own_rng)
                picked = values[:, np.arange(len(block))[:, None], movies].transpose(1, 2, 0)
                numbered = movies + number * scores.shape[1]
                ndcg = ndcg_of(ranked, gains > 0)
                found.append(Examples(pilot.squashed(picked), numbered, gain, count, ndcg))
            return cls.joined(found)

        tasks = [
            (number, quiz, users[span], rng.spawn(1)[0])
            for number, (fold, _) in enumerate(folds)
            for quiz in fold.quizzes
            for users in [np.flatnonzero(np.isin(quiz.histories.row, asked))]
            for span in parallel.spans(len(users), USERS_PER_TASK)
        ]
        return cls.joined(list(parallel.each(sample, tasks)))

    @classmethod
    def joined(cls, parts: list["Examples"]) -> Self:
        return cls(*(np.concatenate([getattr(x, f.name) for x in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.z)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(*(getattr(self, f.name)[rows] for f in fields(self)))

    def ndcg(self, scores: np.ndarray) -> float:
        """An estimate of the mean nDCG of the lists that these scores make, to compare them by."""
        best = np.argsort(np.where(self.count > 0, -scores, np.inf), axis=1)[:, :DEPTH]
        held = self.count * (self.gain > 0)
        hits, count = (np.take_along_axis(x, best, axis=1) for x in (held > 0, self.count))
        last = count.cumsum(axis=1)
        found = (hits * (discounted(last) - discounted(last - count))).sum(axis=1)
        return float(np.mean(found / discounted(held.sum(axis=1))))


def untrained_head(signals: Signals, histories: Histories, within_visit: bool) -> Head:
    """The signals' own weights. A column's unit is the size of its largest values for a user."""
    active = np.flatnonzero(histories.events.counts)
    sample = histories[active[:: -(-len(active) // SCALED_ON)]]
    top = min(SCALED_TOP, -(-histories.n_movies // 4))
    total = np.zeros(len(signals.prior))
    for users, values in signals.values(sample, within_visit):
        sizes = np.abs(values, out=values)
        if not signals.repeats:
            seen = sample[users].ratings
            sizes[:, seen.user, seen.movie] = 0
        sizes.partition(-top, axis=2)
        total += sizes[:, :, -top:].mean(axis=2).sum(axis=1)
    scale = np.where(total > 1e-9, total / len(sample), 1).astype(np.float32)
    return Head.weighted_sum(scale, signals.prior, within_visit)


def ndcg_of(ranked: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Each user's, from their movies in order of rank and a users x movies mask."""
    hits = np.take_along_axis(held_out, ranked[:, :DEPTH], axis=1)
    return hits @ np.diff(discounted(np.arange(hits.shape[1] + 1))) / discounted(held_out.sum(1))


def _sampled(
    scores: np.ndarray, ranked: np.ndarray, gains: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The movies of each example, their gains, and how many movies each stands for."""
    users, size = scores.shape
    edges = np.arange(min(size, BEST + BANDS) + 1)
    if size > BEST + BANDS:
        edges[BEST:] = np.maximum(edges[BEST:], np.geomspace(BEST, size, BANDS + 1).round())
    widths = np.diff(edges)
    ranks = edges[:-1] + rng.integers(widths, size=(users, len(widths)))
    others = np.take_along_axis(ranked, ranks, axis=1)
    wrong = np.take_along_axis(np.isfinite(scores) & (gains == 0), others, axis=1)
    held, counts = np.zeros((users, MOST_HELD_OUT), np.int64), np.zeros((users, MOST_HELD_OUT))
    for user in range(users):
        own = np.flatnonzero(gains[user] > 0)
        taken = rng.permutation(own)[:MOST_HELD_OUT]
        held[user, : len(taken)], counts[user, : len(taken)] = taken, len(own) / max(len(taken), 1)
    movies, count = np.hstack([held, others]), np.hstack([counts, widths * wrong], dtype=np.float32)
    gain = np.take_along_axis(gains, movies, axis=1) * (count > 0)
    return movies, gain.astype(np.float32), count
