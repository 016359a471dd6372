import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest

import neorec
from neorec.evaluation import folds_of
from neorec.evaluation.tuning import search, validation_fold
from neorec.methods import create
from neorec.methods.method import Method, parameter
from tests.datasets import planted_tastes

DATA = planted_tastes(per_user=24)


@dataclass(frozen=True)
class Dials(Method):
    name = "dials"
    taught: ClassVar[list] = []

    rate: float = parameter(1.0, "", search=(1e-4, 10.0))
    size: int = parameter(2, "", search=(1, 6))
    switch: bool = parameter(False, "", search=(False, True))
    seed: int = parameter(0, "")

    def fit(self, data, shared):
        self.taught.append(data.ratings)
        return create("popular").fit(data, shared)


def hill(dials):
    return dials.switch - math.log10(dials.rate / 0.01) ** 2 - abs(dials.size - 4)


def test_the_search_starts_from_the_defaults_and_finds_the_top():
    tuning = search(Dials(size=5, seed=7), hill, 60, trials=80)
    assert tuning.trials[["rate", "size"]].head(2).to_numpy().tolist() == [[1, 2], [1, 5]]
    assert tuning.method == Dials(pytest.approx(0.01, rel=0.3), 4, True, 7)
    assert tuning.trials["rate"].between(1e-4, 10).all()


def test_the_seed_decides_the_trials():
    first, again, other = (
        search(Dials(), hill, 60, trials=9, seed=seed).trials["rate"].tolist() for seed in (1, 1, 2)
    )
    assert first == again != other


def test_a_small_space_is_tried_once_and_fixed_parameters_stay():
    tuning = search(Dials(rate=3.0), hill, 3600, fixed=["rate"])
    assert len(tuning.trials) == 6 * 2
    assert tuning.method == Dials(3.0, 4, True)


def test_a_spent_budget_leaves_the_defaults():
    assert search(Dials(), hill, 1e-9).method == Dials()


def test_a_trial_that_fails_is_passed_over():
    def fragile(dials):
        if dials.rate > 0.1:
            raise neorec.NeorecError("It diverged.")
        return hill(dials)

    tuning = search(Dials(), fragile, 60, trials=20)
    assert np.isnan(tuning.trials["score"][0])
    assert tuning.method.rate <= 0.1
    with pytest.raises(neorec.NeorecError, match="diverged"):
        search(Dials(), fragile, 60, trials=1)


@pytest.mark.parametrize("split", ["random:3", "latest:3", "time", "cold"])
def test_tuning_never_sees_what_evaluate_tests_on(split):
    [outer] = folds_of(DATA, split, 5)
    neorec.tune(DATA, Dials(), trials=1, split=split, seed=5)
    for ratings in Dials.taught.pop(), validation_fold(DATA, split, 5).held_out.ratings:
        assert len(ratings) and not ratings.paired_in(outer.held_out.ratings).any()


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("dijkstra", {}, "no parameter left to tune"),
        (Dials(), {"metric": "ndcg@0"}, "no metric"),
        (Dials(), {"seconds": math.nan}, "needs a budget"),
        (Dials(), {"split": "folds"}, "none is left to tune on"),
    ],
)
def test_what_cannot_be_tuned_is_refused(method, options, message):
    with pytest.raises(neorec.NeorecError, match=message):
        neorec.tune(DATA, method, **options)
