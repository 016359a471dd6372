"""Several methods on the same folds, with confidence intervals and a paired test."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numba.core.event import install_timer
from scipy import special

from neorec import progress, sources
from neorec.arguments import checked_variety, listed
from neorec.data.dataset import Dataset
from neorec.errors import NeorecError
from neorec.evaluation import splits
from neorec.evaluation.metrics import Measurement, checked_cutoffs, measure, relevant_ratings
from neorec.recommenders import named
from neorec.recommenders.fitting import fit

T = TypeVar("T")

CONFIDENCE = 0.95


@dataclass(frozen=True, eq=False)
class _Run:
    """One method, at one variety, on one fold."""

    measurement: Measurement
    fit_seconds: float
    rank_seconds: float


def evaluate(
    data: Dataset | pd.DataFrame,
    methods: named.Choice | Iterable[named.Choice] | None = None,
    *,
    test: Dataset | pd.DataFrame | None = None,
    split: str = "random",
    relevant: str = "watched",
    cutoffs: int | Iterable[int] = (10,),
    seed: int = 0,
    variety: float | Iterable[float] = (),
    skip_refusals: bool = False,
    genres: bool | None = None,
    weight: bool | None = None,
    min_rating: float | None = None,
) -> pd.DataFrame:
    """Fit each method without the held-out ratings, and measure how well it ranks them.

    Args:
        data: The ratings, from `neorec.read`, `graph.export` or as a DataFrame.
        methods: One or several, each as `neorec.fit` takes it. None stands for the default ones.
        test: Ratings to test on, in place of a split.
        split: `random:10`, `latest:10`, `time:0.2`, `folds:5` or `cold:0.2`, chosen by `seed`.
        relevant: Which held-out movies are hits: the "watched" or only the "liked".
        cutoffs: The lengths of list to measure.
        variety: Values from 0 to 1, each of which adds a row per method.
        skip_refusals: Report and leave out a method that cannot run.
        genres, weight, min_rating: As for `neorec.fit`.

    Returns:
        A row per method. A column `X_ci` is half the width of X's 95% confidence interval over
        users. `gap` and `p_value` compare nDCG at the first cut-off with the best row's, user by
        user. `attrs` describes the experiment.

    >>> neorec.evaluate(neorec.read("demo"), ["lplus", "bpr"], split="latest:5")
    """
    chosen, cutoffs = _labelled(named.chosen(methods)), checked_cutoffs(listed(cutoffs))
    # Variety 0 is always measured, to compare the others with.
    varieties = sorted({0.0, *(float(checked_variety(value)) for value in listed(variety))})
    data = sources.as_dataset(data).with_options(genres, weight, min_rating)
    test = None if test is None else sources.as_dataset(test)
    runs: dict[str, list[list[_Run]]] = {label: [] for label in chosen}
    refused = {}
    if not skip_refusals:
        for recommender in chosen.values():
            recommender.create().require_room(data)
    for fold in splits.folds_of(data, split, seed, test):
        relevant_ratings(fold.held_out.ratings, relevant, fold.among)  # refuse before any fitting
        for label in list(runs):
            try:
                runs[label].append(list(_runs(chosen[label], fold, varieties, relevant, cutoffs)))
            except NeorecError as error:
                if not skip_refusals or len(runs) == 1:
                    raise
                progress.log.warning(f"{label} is left out. {error}")
                refused[label] = str(error)
                del runs[label]
    frame = _summary(runs, varieties, f"ndcg@{cutoffs[0]}")
    frame.attrs = {
        "data": {name: len(getattr(data, name)) for name in ("users", "movies", "ratings")},
        "split": splits.describe(split) if test is None else "the given test ratings",
        "relevant": relevant,
        "cutoffs": cutoffs,
        "seed": seed,
        "options": vars(data.options).copy(),
        "descriptions": {label: chosen[label].create().__doc__ or "" for label in runs},
        "parameters": {label: chosen[label].create().parameters for label in runs},
        "refused": refused,
    }
    return frame


def margin(values: pd.Series) -> float:
    """Half the width of the confidence interval of the mean, by Student's t."""
    return float(special.stdtrit(values.count() - 1, (1 + CONFIDENCE) / 2) * values.sem())


def paired(values: pd.Series, best: pd.Series) -> dict[str, float]:
    """The mean difference between two methods on the same users, and its two-sided t-test."""
    difference = values - best
    gap = np.float64(difference.mean())
    with np.errstate(divide="ignore"):
        statistic = abs(gap) / difference.sem() if gap else 0.0
    p_value = 2 * special.stdtr(difference.count() - 1, -statistic)
    return {"gap": gap, "gap_ci": margin(difference), "p_value": p_value}


def _runs(
    method: named.Recommender,
    fold: splits.Fold,
    varieties: list[float],
    relevant: str,
    cutoffs: list[int],
) -> Iterator[_Run]:
    with progress.task(f"Fitting {method.name}"):
        model, fit_seconds = _timed(fit, method, fold.train, shared=fold.shared)
    options = {"relevant": relevant, "cutoffs": cutoffs, "among": fold.among}
    for variety in varieties:
        varied = model.with_variety(variety)
        measurement, rank_seconds = _timed(measure, varied, fold.held_out, **options)
        yield _Run(measurement, fit_seconds, rank_seconds)


def _timed(work: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
    """The result and its seconds, less those spent on compiling, which happens only once."""
    compiling: list[float] = []
    started = time.perf_counter()
    with install_timer("numba:compiler_lock", compiling.append):
        result = work(*arguments, **options)
    return result, time.perf_counter() - started - sum(compiling)


def _labelled(recommenders: list[named.Recommender]) -> dict[str, named.Recommender]:
    """Each under its name. Those that share a name add the parameters in which they differ."""
    labelled = {}
    for each in recommenders:
        same_name = [other.create().parameters for other in recommenders if other.name == each.name]
        differences = [
            f"{key}={value}"
            for key, value in each.create().parameters.items()
            if any(other.get(key) != value for other in same_name)
        ]
        labelled[" ".join([each.name, *differences])] = each
    return labelled


def _summary(
    runs: dict[str, list[list[_Run]]], varieties: list[float], compared: str
) -> pd.DataFrame:
    rows, samples = [], []
    for label in runs:
        for variety, folds in zip(varieties, zip(*runs[label], strict=True), strict=True):
            # A user's folds are not independent, so each user counts once.
            per_user = pd.concat(run.measurement.per_user for run in folds).groupby(level=0).mean()
            rows.append({"method": label, "variety": variety} | _row(per_user, folds))
            samples.append(per_user[compared])
    best = max(samples, key=pd.Series.mean)
    frame = pd.DataFrame(rows).join(pd.DataFrame(paired(sample, best) for sample in samples))
    return frame if len(varieties) > 1 else frame.drop(columns="variety")


def _row(per_user: pd.DataFrame, folds: Sequence[_Run]) -> dict[str, Any]:
    return {
        **per_user.mean(),
        "coverage": np.mean([run.measurement.coverage for run in folds]),
        "fit_seconds": np.mean([run.fit_seconds for run in folds]),
        "rank_seconds": np.mean([run.rank_seconds for run in folds]),
        "users": len(per_user),
        **{f"{name}_ci": margin(values) for name, values in per_user.items()},
    }
