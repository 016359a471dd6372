from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import neorec
from neorec.evaluation import folds_of, measure
from neorec.methods import Method, create
from tests.datasets import planted_tastes

DATA = planted_tastes()


@dataclass(frozen=True)
class Greedy(Method):
    name = "greedy"

    def fit(self, data, shared):
        raise neorec.NeorecError("It needs more memory than there is.")


def test_intervals_and_the_paired_test_match_scipy():
    results = neorec.evaluate(DATA, ["popular", "lplus"]).set_index("method")
    [fold] = folds_of(DATA)
    popular, lplus = (
        measure(neorec.fit(name, fold.train), fold.held_out).per_user["ndcg@10"]
        for name in results.index
    )
    row, test = results.loc["popular"], stats.ttest_rel(popular, lplus)
    interval = stats.ttest_1samp(popular, 0).confidence_interval()
    assert row["ndcg@10"] + np.array([-1, 1]) * row["ndcg@10_ci"] == pytest.approx(interval)
    assert row["gap"] + np.array([-1, 1]) * row["gap_ci"] == pytest.approx(
        test.confidence_interval()
    )
    assert row["p_value"] == pytest.approx(test.pvalue, abs=0, rel=1e-6)
    assert results.loc["lplus", ["gap", "p_value"]].tolist() == [0, 1]


def test_a_user_counts_once_over_all_folds():
    [row] = neorec.evaluate(DATA, "popular", split="folds:2").to_dict("records")
    folds = [measure(neorec.fit("popular", f.train), f.held_out) for f in folds_of(DATA, "folds:2")]
    assert row["users"] == len(DATA.users)
    assert row["map"] == pytest.approx(np.mean([fold.means["map"] for fold in folds]))


def test_the_same_seed_gives_the_same_figures():
    first, second = (neorec.evaluate(DATA, "bpr", seed=3).filter(regex="@") for _ in range(2))
    pd.testing.assert_frame_equal(first, second)


def test_no_method_profits_from_work_done_for_another():
    factorisations = []

    @dataclass(frozen=True)
    class Sharing(Method):
        name = "sharing"
        copy: int = 0

        @classmethod
        def configured(cls, values):
            return cls(**values)

        def fit(self, data, shared):
            shared.once("factorisation", lambda: factorisations.append(self.copy))
            return create("popular").fit(data, shared)

    results = neorec.evaluate(DATA, [Sharing(1), Sharing(2)])
    assert factorisations == [1, 2]
    assert results["method"].tolist() == ["sharing copy=1", "sharing copy=2"]


def test_a_refusal_stops_the_run_unless_it_may_be_skipped(caplog):
    with pytest.raises(neorec.NeorecError, match="more memory"):
        neorec.evaluate(DATA, [Greedy(), "popular"])
    results = neorec.evaluate(DATA, [Greedy(), "popular"], split="folds:2", skip_refusals=True)
    assert results["method"].tolist() == ["popular"]
    assert caplog.messages == ["greedy is left out. It needs more memory than there is."]
    with pytest.raises(neorec.NeorecError, match="more memory"):
        neorec.evaluate(DATA, Greedy(), skip_refusals=True)


def test_variety_shows_its_trade_beside_the_plain_lists():
    results = neorec.evaluate(DATA, "knn", variety=[1, 0.5])
    assert results["variety"].tolist() == [0, 0.5, 1]
    assert (results["popularity"].diff().dropna() < 0).all()
    assert results["ndcg@10"].iloc[-1] < results["ndcg@10"].iloc[0]


def test_a_cold_movie_is_found_through_its_genre_and_only_so():
    with_genres, without = (
        neorec.evaluate(DATA, "lplus", split="cold", genres=genres)["agreement"].item()
        for genres in (True, False)
    )
    assert without == 0.5
    assert with_genres > 0.7
