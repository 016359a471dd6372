"""What a Python user may pass, and how mistakes come back."""

import inspect

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec.errors import InvalidInput, NotFound
from neorec.evaluation import measure
from neorec.methods.bpr.plain import Bpr
from neorec.methods.shared import Shared
from tests.datasets import planted_tastes

DATA = planted_tastes(users=40, movies=40, per_user=8)
FRAME = DATA.to_frame()


@pytest.fixture(scope="module")
def model():
    return neorec.fit("lplus", DATA)


def test_a_dataframe_serves_wherever_a_dataset_does():
    test, data = FRAME.iloc[::8], neorec.read(FRAME)
    model = neorec.fit("lplus", FRAME.drop(test.index))
    assert neorec.fit("lplus", FRAME).recommend().equals(neorec.fit("lplus", data).recommend())
    assert model.fold_in(FRAME).recommend().equals(model.fold_in(data).recommend())
    assert measure(model, test).means == measure(model, neorec.read(test)).means
    by_frames = neorec.evaluate(FRAME, "lplus", test=test)
    assert by_frames["map"].equals(neorec.evaluate(data, "lplus", test=neorec.read(test))["map"])
    assert len(neorec.tune(FRAME, "rp3beta", test=test, trials=2).trials) == 2
    with pytest.raises(InvalidInput, match=r"not a str. `neorec\.read`"):
        neorec.fit("lplus", "ratings.csv")


@pytest.mark.parametrize("name", ["read", "evaluate", "tune"])
def test_every_keyword_is_spelled_out(name):
    parameters = inspect.signature(getattr(neorec, name)).parameters.values()
    assert [x.name for x in parameters if x.kind is x.VAR_KEYWORD] == []


@pytest.mark.parametrize("year", [[1950, 1959], np.array([1950, 1959]), (np.int64(1950), 1959)])
def test_a_range_of_years_is_any_pair(model, year):
    assert model.recommend(1, year=year).equals(model.recommend("1", year=(1950, 1959)))
    assert model.recommend(1, year=year)["movie"].astype(int).between(10, 19).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.recommend(1, year="nineties"), "`year` takes 1994"),
        (lambda model: model.recommend(1, year=[1950, 1960, 1970]), "A year is like"),
        (lambda model: model.similar([1, 2]), "Give one movie"),
        (lambda model: model.explain(["1"], "2"), "Give one user"),
        (lambda model: neorec.fit("lplus", DATA, min_rating=9), "at or above `min_rating`"),
        (lambda model: neorec.fit("bpr", DATA, factors=0), "bpr.factors should be greater"),
    ],
)
def test_a_mistake_is_named_in_pythons_words(model, call, message):
    with pytest.raises(InvalidInput, match=message):
        call(model)


def test_the_command_line_names_its_flags(cli):
    assert "above --min-rating." in cli("evaluate", "demo", "-m", "lplus", "--min-rating", 9).stderr


def test_an_unknown_user_does_not_fail_the_batch(model, caplog):
    table = model.recommend(["7", "nobody", 3], k=2)
    assert list(table["user"]) == ["7", "7", "nobody", "nobody", "3", "3"]
    assert list(table["method"][::2]) == ["lplus", "popular", "lplus"]
    pd.testing.assert_frame_equal(table[:2], model.recommend("7", k=2))
    assert "'nobody', get popular movies: 1 of 3" in caplog.text
    assert model.recommend([]).empty
    with pytest.raises(NotFound, match="no user 'nobody'"):
        model.recommend("nobody")


def test_fits_share_work_only_when_it_is_passed_to_them(monkeypatch):
    learn, fits, shared = Bpr.learned, [], Shared(DATA)
    monkeypatch.setattr(Bpr, "learned", lambda bpr, data: fits.append(bpr) or learn(bpr, data))
    for given in None, None, shared, shared:
        neorec.fit("bpr", DATA, epochs=1, shared=given)
    assert len(fits) == 3
    neorec.fit("bpr", DATA, epochs=1, shared=shared, min_rating=4)  # other edges
    assert len(fits) == 4
