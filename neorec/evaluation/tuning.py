"""A seeded search of a method's declared ranges, by Optuna's tree-structured Parzen estimator."""

import math
import re
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import lazy_loader
import numpy as np
import pandas as pd

from neorec import progress, sources
from neorec.data.dataset import Dataset
from neorec.errors import InvalidInput, NeorecError
from neorec.evaluation import splits
from neorec.evaluation.metrics import AT_CUTOFF, measure, relevant_ratings
from neorec.methods import Method, create
from neorec.recommenders import named
from neorec.recommenders.fitting import fit

optuna = lazy_loader.load("optuna")  # slow to import, and `evaluate` does not need it

RANDOM_TRIALS = 6  # before the search follows the scores
MOST_REPEATS = 200  # this many draws in a row with nothing new mean that all has been tried


@dataclass(frozen=True, eq=False)
class Tuning:
    """The best configuration found, and every trial in order: parameters, `score` and `seconds`."""

    method: Method
    trials: pd.DataFrame

    @property
    def parameters(self) -> dict[str, Any]:
        """Those worth saving: the searched ones, and any other that is not at its default."""
        declared = self.method.declared()
        return {
            name: value
            for name, value in self.method.parameters.items()
            if name in self.trials or value != declared[name].default
        }


def tune(
    data: Dataset | pd.DataFrame,
    method: named.Choice,
    *,
    seconds: float = 60,
    trials: int | None = None,
    metric: str = "ndcg@10",
    fixed: Iterable[str] = (),
    test: Dataset | pd.DataFrame | None = None,
    split: str = "random",
    relevant: str = "watched",
    seed: int = 0,
    genres: bool | None = None,
    weight: bool | None = None,
    min_rating: float | None = None,
) -> Tuning:
    """Search for the parameters that score best on a validation split.

    Args:
        data, method, genres, weight, min_rating: As for `neorec.fit`.
        seconds, trials: The budget. No trial starts once either is spent.
        metric: agreement, map, ndcg@K, recall@K or precision@K.
        fixed: The names of parameters to leave alone.
        test, split, relevant, seed: As for `neorec.evaluate`. What that would test on is set
            aside unseen, and the rest is split again into training and validation.

    >>> neorec.fit(neorec.tune(data, "bpr", seconds=30).method, data)
    """
    cutoff, start = _cutoff(metric), named.find(method).create()
    data = sources.as_dataset(data).with_options(genres, weight, min_rating)
    fold = validation_fold(data, split, seed, None if test is None else sources.as_dataset(test))
    relevant_ratings(fold.held_out.ratings, relevant, fold.among)  # refuse before any fitting

    def objective(candidate: Method) -> float:
        model = fit(candidate, fold.train, shared=fold.shared)
        found = measure(model, fold.held_out, relevant=relevant, cutoffs=[cutoff], among=fold.among)
        return found.means[metric]

    return search(start, objective, seconds, trials=trials, fixed=fixed, seed=seed)


def validation_fold(
    data: Dataset, split: str, seed: int, test: Dataset | None = None
) -> splits.Fold:
    """A split of the training ratings, made in the same way as the split that left them."""
    if splits.parse(split)[0] == "folds":
        raise InvalidInput("Folds test on every rating, so none is left to tune on. Use random.")
    outer = next(splits.folds_of(data, split, seed, test))
    return next(splits.folds_of(outer.train, split, seed + 1))


def searched(method: Method, fixed: Iterable[str] = ()) -> dict[str, tuple[Any, Any]]:
    """The range of each parameter that tuning may change."""
    held = set(fixed)
    ranges = {name: field.metadata["search"] for name, field in method.declared().items()}
    return {name: bounds for name, bounds in ranges.items() if bounds and name not in held}


def require_tunable(method: Method, fixed: Iterable[str]) -> dict[str, tuple[Any, Any]]:
    """As `searched`, but it raises if there is no such parameter."""
    if not (ranges := searched(method, fixed)):
        raise InvalidInput(f"{method.name} has no parameter left to tune. See `neorec methods`.")
    return ranges


def search(
    method: Method,
    objective: Callable[[Method], float],
    seconds: float,
    *,
    trials: int | None = None,
    fixed: Iterable[str] = (),
    seed: int = 0,
) -> Tuning:
    """Maximise `objective`. The defaults are always tried; no trial starts after `seconds`."""
    ranges = require_tunable(method, fixed)
    if not 0 < seconds < math.inf or (trials is not None and trials < 1):
        raise InvalidInput("Tuning needs a budget: a positive number of seconds, and of trials.")
    defaults = create(method, **{name: method.declared()[name].default for name in ranges})
    starts = [defaults, method]
    study, space = _study(ranges, starts, seed)
    scores: dict[Method, float] = {}
    rows: list[dict[str, Any]] = []
    refusals, repeats, deadline = [], 0, time.perf_counter() + seconds
    with progress.task(f"Tuning {method.name}", math.ceil(1000 * seconds)) as advance:
        while repeats < MOST_REPEATS and len(rows) != trials:
            started, trial = time.perf_counter(), study.ask(space)
            if rows and started >= deadline:
                break
            values = trial.params if trial.number < len(starts) else _rounded(trial.params)
            candidate = create(method, **values)
            repeats = repeats + 1 if candidate in scores else 0
            if not repeats:
                try:
                    scores[candidate] = objective(candidate)
                except NeorecError as error:  # such as a learning rate that diverges
                    refusals.append(error)
                    scores[candidate] = -math.inf
                spent = time.perf_counter() - started
                rows.append(values | {"score": scores[candidate], "seconds": spent})
                advance(round(1000 * spent))
            study.tell(trial, -math.inf if repeats else scores[candidate])  # Discourage repeats.
    if len(refusals) == len(rows):
        raise refusals[0]
    return Tuning(max(scores, key=scores.__getitem__), pd.DataFrame(rows).replace(-np.inf, np.nan))


def _cutoff(metric: str) -> int:
    if metric in ("agreement", "map"):
        return 10
    if match := re.fullmatch(rf"(?:{'|'.join(AT_CUTOFF)})@([1-9][0-9]{{0,8}})", metric):
        return int(match[1])
    choices = ", ".join(f"{name}@K" for name in AT_CUTOFF)
    raise InvalidInput(f"There is no metric {metric!r}. Choose from: agreement, map, {choices}.")


def _study(ranges: Mapping[str, Any], starts: list[Method], seed: int) -> tuple[Any, dict]:
    """A study that tries `starts` first, and its ranges, widened to hold them."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(n_startup_trials=RANDOM_TRIALS, seed=seed % 2**32)
    study, space = optuna.create_study(direction="maximize", sampler=sampler), {}
    for start in starts:
        study.enqueue_trial({name: start.parameters[name] for name in ranges})
    for name, bounds in ranges.items():
        values = [*bounds, *(start.parameters[name] for start in starts)]
        default, kinds = starts[0].parameters[name], optuna.distributions
        if isinstance(default, bool):
            space[name] = kinds.CategoricalDistribution([False, True])
        else:
            numbers = kinds.IntDistribution if isinstance(default, int) else kinds.FloatDistribution
            space[name] = numbers(min(values), max(values), log=min(values) > 0)
    return study, space


def _rounded(values: Mapping[str, Any]) -> dict[str, Any]:
    """To three digits, as a person would write them in `neorec.toml`."""
    return {name: float(f"{x:.3g}") if isinstance(x, float) else x for name, x in values.items()}
