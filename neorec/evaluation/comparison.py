"""Several methods on the same folds, with confidence intervals and a paired test."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numba.core.event import install_timer
from scipy import special

from neorec import progress
from neorec.arguments import checked_variety, listed
from neorec.data.dataset import Dataset
from neorec.errors import NeorecError
from neorec.evaluation import splits
from neorec.evaluation.metrics import Measurement, checked_cutoffs, measure, relevant_ratings
from neorec.methods import DEFAULT_METHODS, Method, create, fit
from neorec.methods.model import Model

T = TypeVar("T")

CONFIDENCE = 0.95


@dataclass(frozen=True, eq=False)
class _Run:
    """One method, at one variety, on one fold."""

    measurement: Measurement
    fit_seconds: float
    rank_seconds: float


def evaluate(
    data: Dataset,
    methods: str | Method | Iterable[str | Method] = DEFAULT_METHODS,
    *,
    test: Dataset | None = None,
    split: str = "random",
    relevant: str = "watched",
    cutoffs: Iterable[int] = (10,),
    seed: int = 0,
    variety: float | Iterable[float] = (),
    skip_refusals: bool = False,
    **graph_options: Any,
) -> pd.DataFrame:
    """Fit each method without the held-out ratings, and measure how well it ranks them.

    There is a row per method, and one more for each `variety`. A column `X_ci` is half the width
    of X's 95% confidence interval over users. `gap` and `p_value` compare nDCG at the first
    cut-off with the best row's, user by user. `seed` chooses the split; `genres`, `weight` and
    `min_rating` choose the edges. With `skip_refusals`, a method that cannot run is reported and
    left out. `attrs` describes the experiment.
    """
    chosen = [create(method) for method in listed(methods)]
    if not chosen:
        raise NeorecError("Name at least one method to evaluate.")
    cutoffs = checked_cutoffs(cutoffs)
    # The trade that variety makes shows only beside the plain lists.
    varieties = sorted({0.0, *(float(checked_variety(value)) for value in listed(variety))})
    data = data.with_options(**graph_options)
    runs: dict[Method, list[list[_Run]]] = {method: [] for method in chosen}
    refused = {}
    if not skip_refusals:
        for method in chosen:
            method.require_room(data)
    for fold in splits.folds_of(data, split, seed, test):
        relevant_ratings(fold.held_out.ratings, relevant, fold.among)  # refuse before any fitting
        for method in list(runs):
            try:
                runs[method].append(list(_runs(method, fold, varieties, relevant, cutoffs)))
            except NeorecError as error:
                if not skip_refusals or len(runs) == 1:
                    raise
                progress.log.warning(f"{method.name} is left out. {error}")
                refused[method.name] = str(error)
                del runs[method]
    frame = _summary(runs, varieties, f"ndcg@{cutoffs[0]}")
    frame.attrs = {
        "data": {name: len(getattr(data, name)) for name in ("users", "movies", "ratings")},
        "split": splits.describe(split) if test is None else "the given test ratings",
        "relevant": relevant,
        "cutoffs": cutoffs,
        "seed": seed,
        "options": vars(data.options).copy(),
        "parameters": {label: method.parameters for method, label in _labels(runs).items()},
        "descriptions": {label: method.__doc__ or "" for method, label in _labels(runs).items()},
        "refused": refused,
    }
    return frame


def fit_alone(method: Method, train: Dataset) -> Model:
    """Fit on a copy that shares no cached work, so that the method pays for all that it needs."""
    return fit(method, replace(train))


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
    method: Method, fold: splits.Fold, varieties: list[float], relevant: str, cutoffs: list[int]
) -> Iterator[_Run]:
    with progress.task(f"Fitting {method.name}"):
        model, fit_seconds = _timed(fit_alone, method, fold.train)
    options = {"relevant": relevant, "cutoffs": cutoffs, "among": fold.among}
    for variety in varieties:
        varied = model.with_variety(variety) if variety else model
        measurement, rank_seconds = _timed(measure, varied, fold.held_out, **options)
        yield _Run(measurement, fit_seconds, rank_seconds)


def _timed(work: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
    """The result and its seconds, less those spent on compiling, which happens only once."""
    compiling: list[float] = []
    started = time.perf_counter()
    with install_timer("numba:compiler_lock", compiling.append):
        result = work(*arguments, **options)
    return result, time.perf_counter() - started - sum(compiling)


def _labels(methods: Iterable[Method]) -> dict[Method, str]:
    """Each method's name, followed by the parameters that tell it from its namesakes."""
    methods, labels = list(methods), {}
    for method in methods:
        namesakes = [other.parameters for other in methods if other.name == method.name]
        own = method.parameters.items()
        marks = [f"{key}={value}" for key, value in own if any(p[key] != value for p in namesakes)]
        labels[method] = " ".join([method.name, *marks])
    return labels


def _summary(
    runs: dict[Method, list[list[_Run]]], varieties: list[float], compared: str
) -> pd.DataFrame:
    rows, samples = [], []
    for method, label in _labels(runs).items():
        for variety, folds in zip(varieties, zip(*runs[method], strict=True), strict=True):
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
