"""What every registered method promises."""

import json
import os
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec import Dataset, NeorecError
from neorec.methods import METHODS, method_class
from tests.datasets import all_scores, from_pairs, planted_tastes

DATA = planted_tastes()
every_method = pytest.mark.parametrize("name", METHODS)


@cache
def fitted(name):
    return neorec.fit(name, DATA)


@every_method
def test_lists_are_ranked_finite_and_unseen(name):
    table = fitted(name).recommend(k=5)
    seen = set(DATA.to_frame()[["user", "movie"]].itertuples(index=False, name=None))
    assert list(table) == ["user", "movie", "title", "rank", "score", "method", "because"]
    assert list(table["rank"]) == [1, 2, 3, 4, 5] * len(DATA.users)
    assert np.isfinite(table["score"]).all()
    assert (table.groupby("user")["score"].diff().dropna() <= 0).all()
    assert not seen & set(zip(table["user"], table["movie"], strict=True))
    assert all(row.because for row in table.itertuples())
    assert {(row.user, j) for row in table.itertuples() for j in row.because} <= seen


@every_method
def test_an_explanation_adds_up_or_says_that_it_is_evidence(name):
    model = fitted(name)
    best = model.recommend("7", k=1).iloc[0]
    table = model.explain("7", best.movie)
    assert table.attrs["score"] == pytest.approx(best.score, rel=1e-5)
    if model.model.exact:
        parts = table[table["kind"] != "evidence"]
        assert parts["contribution"].sum() == pytest.approx(best.score, rel=1e-5)
    else:
        assert set(table["kind"]) == {"evidence"}
    assert best.because[0] in set(table["movie"])


@pytest.mark.parametrize("name", ["katz", "ease", "rp3beta"])
@pytest.mark.parametrize("shape", [{}, {"users": 40}])
def test_a_linear_score_is_nothing_but_its_contributions(name, shape):
    model = neorec.fit(name, planted_tastes(**shape))
    table = model.explain("7", model.recommend("7")["movie"][0])
    assert table["contribution"].iloc[:-1].sum() == pytest.approx(table.attrs["score"], rel=1e-4)


@pytest.mark.parametrize(
    "name",
    sorted(METHODS.keys() - {"popular", "dijkstra", "commute", "pca-commute", "one-way", "return"}),
)
def test_planted_tastes_are_found(name):
    table = fitted(name).recommend(k=3)
    assert (table["user"].astype(int) % 4 == table["movie"].astype(int) % 4).mean() > 0.7


@every_method
def test_the_order_of_rows_changes_nothing(name):
    shuffled = Dataset.from_tables(DATA.to_frame().sample(frac=1, random_state=1))
    plain = Dataset.from_tables(DATA.to_frame())
    assert neorec.fit(name, shuffled).recommend().equals(neorec.fit(name, plain).recommend())


@every_method
def test_a_score_depends_on_neither_the_other_users_nor_the_candidates(name):
    model, users, allowed = fitted(name), np.array([9, 2, 70]), np.arange(80) % 3 == 0
    expected = np.where(allowed, all_scores(model)[users], -np.inf)
    found = model.model.scores_among(DATA.histories[users], allowed)
    assert found == pytest.approx(expected, rel=1e-4, abs=1e-5)


@every_method
def test_short_lists_are_not_padded(name):
    data = from_pairs("a:1 a:2 a:3 b:1 b:2 b:3 b:4 c:1 c:4")
    table = neorec.fit(name, data).recommend(["a", "b"], k=3)
    assert list(zip(table["user"], table["movie"], strict=True)) == [("a", "4")]


@every_method
def test_filters_apply_before_the_cut(name):
    first = fitted(name).recommend("0", k=1, genre="horror", year=(1950, None))["movie"][0]
    table = fitted(name).recommend("0", k=4, genre="horror", year=(1950, None), exclude=[first])
    movies = table["movie"].astype(int)
    assert len(table) == 4
    assert ((movies % 4 == 2) & (movies >= 10) & (movies != int(first))).all()


@every_method
def test_similar_movies_leave_out_the_movie_itself(name):
    table = fitted(name).similar("2", k=5)
    assert list(table["rank"]) == [1, 2, 3, 4, 5]
    assert "2" not in set(table["movie"])
    assert (table["movie"].astype(int) % 4 == 2).mean() > 0.5


@pytest.mark.parametrize(
    "name", sorted(METHODS.keys() - {"bpr", "ca-bpr", "blend", "dijkstra", "pca-commute"})
)
@pytest.mark.parametrize("shape", [{}, {"users": 40}])
def test_a_history_alone_gives_the_users_own_scores(name, shape):
    data = planted_tastes(**shape)
    model = neorec.fit(name, data)
    assert all_scores(model.fold_in(data)) == pytest.approx(all_scores(model), rel=1e-4, abs=1e-6)


def test_a_user_with_no_history_gets_popular_movies_labelled_as_such():
    newcomers = Dataset.from_tables(
        pd.DataFrame({"user": ["fan"], "movie": ["2"]}), users=pd.DataFrame({"user": ["blank"]})
    )
    table = fitted("lplus").fold_in(newcomers).recommend(["blank", "fan"], k=2)
    assert list(table["method"]) == ["popular", "popular", "lplus", "lplus"]
    assert table["movie"][0] == DATA.movies[DATA.popularity.argmax()]


@pytest.mark.parametrize("name", ["blend", "lplus", "bpr"])
def test_variety_brings_less_popular_movies(name):
    def audience(variety):
        return DATA.popularity[
            fitted(name).with_variety(variety).top(DATA.histories, 5).movie
        ].mean()

    assert audience(0) > audience(0.3) > audience(1)


def test_saved_models_answer_alike_in_a_new_process_on_one_thread(tmp_path):
    for name in METHODS:
        neorec.save_model(fitted(name), tmp_path / name)
    script = """
import json, pathlib, sys, neorec
models = {p.name: neorec.load_model(p) for p in pathlib.Path(sys.argv[1]).iterdir()}
print(json.dumps({name: m.recommend(k=3).to_dict("list") for name, m in models.items()}))
"""
    environment = os.environ | {"NUMBA_NUM_THREADS": "1"}
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path], env=environment)
    assert json.loads(output) == {
        name: fitted(name).recommend(k=3).to_dict("list") for name in METHODS
    }


@every_method
def test_parameters_are_described_and_checked(name):
    method = method_class(name)
    assert method.name == name
    assert method.__doc__.splitlines()[0].endswith(".")
    for parameter, declared in method.declared().items():
        assert declared.metadata["help"]
        with pytest.raises(NeorecError, match=parameter):
            method.configured({parameter: "many"})
    with pytest.raises(NeorecError, match="has no parameter 'colour'"):
        method.configured({"colour": 1})


def test_unknown_names_are_refused():
    with pytest.raises(NeorecError, match="no method 'magic'"):
        neorec.fit("magic", DATA)
    with pytest.raises(NeorecError, match="no user 'nobody'"):
        fitted("lplus").recommend(["nobody"])
    with pytest.raises(NeorecError, match="no genre 'Opera'"):
        fitted("lplus").recommend(["1"], genre="Opera")


@every_method
def test_only_liked_movies_are_given_as_reasons(name):
    liked = set(DATA.to_frame().query("rating >= 4")[["user", "movie"]].itertuples(False, None))
    table = fitted(name).recommend(k=20)
    assert {(row.user, j) for row in table.itertuples() for j in row.because} <= liked
