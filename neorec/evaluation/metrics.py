"""Ranking metrics of a fitted model over all unseen movies.

Each is its exact expectation over every order of tied movies, so ids give no advantage.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from neorec import parallel, progress, sources
from neorec.data.dataset import Dataset
from neorec.data.events import GOAL, Events
from neorec.errors import InvalidInput, option
from neorec.evaluation import ranks
from neorec.evaluation.splits import aligned
from neorec.recommenders.fitted import FittedModel

AT_CUTOFF = ("ndcg", "recall", "precision")


@dataclass(frozen=True, eq=False)
class Measurement:
    """`per_user` has a row for each user with a relevant movie, and a column for each metric."""

    per_user: pd.DataFrame
    coverage: float

    @property
    def means(self) -> dict[str, float]:
        return self.per_user.mean().to_dict() | {"coverage": self.coverage}


def measure(
    model: FittedModel,
    held_out: Dataset | pd.DataFrame,
    *,
    relevant: str = "watched",
    cutoffs: Iterable[int] = (10,),
    among: np.ndarray | None = None,
) -> Measurement:
    """How well `model` ranks ratings that it was not fitted on.

    Args:
        model: From `neorec.fit`.
        held_out: The ratings to find.
        relevant, cutoffs: As for `neorec.evaluate`. Coverage and popularity use the first cut-off.
        among: A mask of the movies to rank, in place of all.

    >>> fold = next(folds_of(data, "random"))
    >>> measure(neorec.fit("bpr", fold.train), fold.held_out).means
    """
    data, cutoffs = model.data, checked_cutoffs(cutoffs)
    among = np.ones(len(data.movies), bool) if among is None else among
    held = aligned(sources.as_dataset(held_out), data).of_kind(GOAL)
    wanted = relevant_ratings(held.latest(), relevant, among)
    if held.where(among[held.movie]).paired_in(data.targets, same_time=data.repeats).any():
        raise InvalidInput("The model was fitted on some of the held-out ratings. Take them out.")
    users = np.flatnonzero(wanted.counts)
    standings, unlisted, popularity = _rank(model, users, wanted, among, cutoffs[0])
    seen = data.ratings if among.all() else data.ratings.where(among[data.ratings.movie])
    candidates = among.sum() - seen.counts[users] * (not data.repeats)
    columns = _accuracy(standings, wanted.counts[users], candidates, cutoffs)
    per_user = pd.DataFrame(columns | {"popularity": popularity}, data.users.index[users])
    return Measurement(per_user, float(1 - unlisted[among].mean()))


def checked_cutoffs(cutoffs: Iterable[int]) -> list[int]:
    distinct = list(dict.fromkeys(cutoffs))
    if not distinct or not all(isinstance(k, int | np.integer) and k >= 1 for k in distinct):
        raise InvalidInput(f"Cut-offs must be whole numbers of at least 1, not {distinct}.")
    return distinct


def relevant_ratings(held_out: Events, relevant: str, among: np.ndarray | None) -> Events:
    """The held-out ratings that a good list should hold."""
    if relevant not in ("watched", "liked"):
        raise InvalidInput(f"A relevant movie is 'watched' or 'liked', not {relevant!r}.")
    keep = held_out.interested if among is None else held_out.interested & among[held_out.movie]
    if relevant == "liked":
        if held_out.rating is None or not held_out.scale.has_stars:
            raise InvalidInput(
                f"These ratings have no stars to show a like. Use {option('relevant', 'watched')}."
            )
        keep &= held_out.liked
    if not keep.any():
        raise InvalidInput(f"No {relevant} movie is held out to test on. Choose another split.")
    return held_out.where(keep)


def _rank(
    model: FittedModel, users: np.ndarray, wanted: Events, among: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`ranks.standings` and `ranks.exposure` for all users, a block at a time."""
    data = model.data
    rated_by = np.bincount(data.ratings.movie, minlength=len(data.movies)) / len(data.users)

    def rank(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        block = users[rows]
        scores = np.ascontiguousarray(model.scores(model.histories[block], among))
        if np.isnan(scores.max()):
            raise InvalidInput(f"{model.name} gave a score that is not a number.")
        standings = ranks.standings(scores, wanted.take(*wanted.entries_of(block)))
        return standings, *ranks.exposure(scores, min(k, len(among)), rated_by)

    standings, unlisted, popularity = [], np.ones(len(among)), []
    with progress.task(f"Ranking with {model.name}", len(users)) as advance:
        for counts, missed, means in parallel.each(rank, model.blocks(len(users))):
            standings.append(counts)
            unlisted *= missed
            popularity.append(means)
            advance(len(means))
    return np.hstack(standings), unlisted, np.concatenate(popularity)


def _accuracy(
    standings: np.ndarray, n_relevant: np.ndarray, candidates: np.ndarray, cutoffs: list[int]
) -> dict[str, np.ndarray]:
    """Each user's metrics. A relevant movie is equally likely at each rank in `(above, last]`."""
    above, tied, hits_above, hits_tied = standings
    owner = np.repeat(np.arange(len(n_relevant)), n_relevant)
    # Seen movies tie with unreachable ones at minus infinity, but have no rank.
    last = np.minimum(above + tied, candidates[owner])
    tied = last - above
    rank = np.arange(1, candidates.max() + 1)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values)

    def expected(gain: np.ndarray) -> np.ndarray:
        running = np.append(0, np.cumsum(gain))
        return (running[last] - running[above]) / tied

    misses = np.where(candidates > n_relevant, candidates - n_relevant, np.nan)
    inversions = above - hits_above + (tied - hits_tied) / 2
    # At rank r, the expected hits so far are hits_above + 1 + slope (r - above - 1).
    slope = (hits_tied - 1) / np.maximum(tied - 1, 1)
    precision = slope + (hits_above + 1 - slope * (above + 1)) * expected(1 / rank)
    columns = {
        "agreement": 1 - total(inversions) / (n_relevant * misses),
        "map": total(precision) / n_relevant,
    }
    for k in cutoffs:
        discount = (rank <= k) / np.log2(rank + 1)
        hits = total(expected(rank <= k))
        columns[f"ndcg@{k}"] = total(expected(discount)) / np.cumsum(discount)[n_relevant - 1]
        columns[f"recall@{k}"] = hits / n_relevant
        columns[f"precision@{k}"] = hits / k
    return columns
