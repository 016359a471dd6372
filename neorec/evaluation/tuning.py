"""A seeded search of a method's declared ranges: at random first, then ever closer to the best."""

import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.errors import NeorecError
from neorec.evaluation import splits
from neorec.evaluation.comparison import fit_alone
from neorec.evaluation.metrics import AT_CUTOFF, measure, relevant_ratings
from neorec.methods import Method, create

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
    data: Dataset,
    method: str | Method,
    *,
    seconds: float = 60,
    trials: int | None = None,
    metric: str = "ndcg@10",
    fixed: Iterable[str] = (),
    test: Dataset | None = None,
    split: str = "random",
    relevant: str = "watched",
    seed: int = 0,
    **graph_options: Any,
) -> Tuning:
    """Search for the parameters that score best on a validation split, leaving `fixed` ones alone.

    What `evaluate` would test on, given the same `test`, `split` and `seed`, is set aside unseen.
    The rest is split again, into training and validation.
    """
    cutoff = _cutoff(metric)
    fold = validation_fold(data.with_options(**graph_options), split, seed, test)
    relevant_ratings(fold.held_out.ratings, relevant, fold.among)  # refuse before any fitting

    def objective(candidate: Method) -> float:
        model = fit_alone(candidate, fold.train)
        found = measure(model, fold.held_out, relevant=relevant, cutoffs=[cutoff], among=fold.among)
        return found.means[metric]

    return search(create(method), objective, seconds, trials=trials, fixed=fixed, seed=seed)


def validation_fold(
    data: Dataset, split: str, seed: int, test: Dataset | None = None
) -> splits.Fold:
    """A split of the training ratings, made in the same way as the split that left them."""
    if splits.parse(split)[0] == "folds":
        raise NeorecError("Folds test on every rating, so none is left to tune on. Use random.")
    outer = next(splits.folds_of(data, split, seed, test))
    return next(splits.folds_of(outer.train, split, seed + 1))


def searched(method: Method, fixed: Iterable[str] = ()) -> dict[str, tuple[Any, Any]]:
    """The range of each parameter that tuning may change."""
    held = set(fixed)
    ranges = {name: field.metadata["search"] for name, field in method.declared().items()}
    return {name: bounds for name, bounds in ranges.items() if bounds and name not in held}


def require_tunable(method: Method, fixed: Iterable[str]) -> dict[str, tuple[Any, Any]]:
    if not (ranges := searched(method, fixed)):
        raise NeorecError(f"{method.name} has no parameter left to tune. See `neorec methods`.")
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
        raise NeorecError("Tuning needs a budget: a positive number of seconds, and of trials.")
    scores: dict[Method, float] = {}
    rows, refusals = [], []
    deadline = time.perf_counter() + seconds
    with progress.task(f"Tuning {method.name}", math.ceil(1000 * seconds)) as advance:
        for candidate in _candidates(method, ranges, scores, np.random.default_rng(seed)):
            started = time.perf_counter()
            try:
                scores[candidate] = score = objective(candidate)
            except NeorecError as error:  # such as a learning rate that diverges
                refusals.append(error)
                score = math.nan
            ended = time.perf_counter()
            tried = {name: candidate.parameters[name] for name in ranges}
            rows.append(tried | {"score": score, "seconds": ended - started})
            advance(round(1000 * (ended - started)))
            if len(rows) == trials or ended >= deadline:
                break
    if not scores:
        raise refusals[0]
    return Tuning(max(scores, key=scores.__getitem__), pd.DataFrame(rows))


def _cutoff(metric: str) -> int:
    if metric in ("agreement", "map"):
        return 10
    if match := re.fullmatch(rf"(?:{'|'.join(AT_CUTOFF)})@([1-9][0-9]{{0,8}})", metric):
        return int(match[1])
    choices = ", ".join(f"{name}@K" for name in AT_CUTOFF)
    raise NeorecError(f"There is no metric {metric!r}. Choose from: agreement, map, {choices}.")


def _candidates(
    method: Method,
    ranges: Mapping[str, tuple[Any, Any]],
    scores: Mapping[Method, float],
    rng: np.random.Generator,
) -> Iterator[Method]:
    """The defaults, `method` as configured, and then draws guided by the `scores` so far."""
    defaults = create(method, **{name: method.declared()[name].default for name in ranges})
    tried = dict.fromkeys([defaults, method])
    yield from list(tried)
    repeats = 0
    for step in count():
        best = max(scores, key=scores.__getitem__, default=method)
        # Every fourth draw is blind, so that the search can leave a local optimum.
        spread = math.inf if step % 4 == 0 else 0.25 / (1 + len(tried) / len(ranges) / 4)
        values = {name: _draw(best.parameters[name], *ranges[name], spread, rng) for name in ranges}
        if (candidate := create(method, **values)) not in tried:
            tried[candidate], repeats = None, 0
            yield candidate
        elif (repeats := repeats + 1) == MOST_REPEATS:
            return


def _draw(centre: Any, low: Any, high: Any, spread: float, rng: np.random.Generator) -> Any:
    """A value near `centre`, with `spread` as a share of the range. Positive ranges are in logs."""
    if isinstance(centre, bool):
        return centre != (rng.random() < min(spread, 0.5))
    forth, back = (math.log, math.exp) if low > 0 else (float, float)
    start, stop, near = forth(low), forth(high), forth(min(max(centre, low), high))
    blind = spread == math.inf
    value = back(rng.uniform(start, stop) if blind else rng.normal(near, spread * (stop - start)))
    rounded = round(value) if isinstance(centre, int) else float(f"{value:.3g}")
    return min(max(rounded, low), high)
