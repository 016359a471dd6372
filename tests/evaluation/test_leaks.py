"""No split lets a model see what users did in its held-out part."""

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec.evaluation import folds_of
from neorec.evaluation.splits import SPLITS
from tests.datasets import planted_tastes
from tests.sources.test_events import log
from tests.sources.views import linked, rows

RATINGS = planted_tastes(users=30, movies=20, per_user=8).to_frame()
# Each rating has a tag that names it, a view just before it and a view just after.
TAGS = RATINGS.assign(tag=RATINGS["user"] + " " + RATINGS["movie"])
EVENTS = pd.concat(
    RATINGS.assign(event=event, timestamp=RATINGS["timestamp"] + shift)
    for event, shift in [("buy", 0), ("view", -0.5), ("review", 0.5)]
)


def pairs(data, event="buy"):
    frame = data.to_frame()
    frame = frame[frame["event"] == event]
    return set(frame["user"] + " " + frame["movie"])


def assert_no_leak(fold):
    tags, trained = {name for _, name in linked(fold.train, "tag")}, pairs(fold.train)
    assert tags == trained and not trained & pairs(fold.held_out)


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("split", SPLITS)
def test_tags_and_later_events_go_with_what_is_held_out(split, repeats):
    for fold in folds_of(neorec.read(EVENTS, tags=TAGS, repeats=repeats), split):
        assert_no_leak(fold)
        assert pairs(fold.train, "review") == pairs(fold.train)
        earlier_views = pairs(fold.train, "view") & pairs(fold.held_out)
        assert (earlier_views == pairs(fold.held_out)) == (split in ("random", "folds"))


def test_a_test_file_takes_its_tags_along_and_leaves_other_kinds():
    [fold] = folds_of(neorec.read(EVENTS, tags=TAGS), test=neorec.read(RATINGS[::4]))
    assert_no_leak(fold)
    assert pairs(fold.train, "view") >= pairs(fold.held_out)


@pytest.mark.parametrize("given", [False, True])
def test_a_strangers_tag_from_after_the_cut_is_hidden(given):
    times = RATINGS["timestamp"]
    tags = pd.DataFrame({"user": "?", "movie": "0", "tag": ["old", "new"], "ts": [0, times.max()]})
    test = neorec.read(RATINGS[times > times.quantile(0.8)]) if given else None
    [fold] = folds_of(neorec.read(RATINGS, tags=tags), "time", test=test)
    assert linked(fold.train, "tag") == [("0", "old")]


def test_cold_movies_lose_even_tags_of_unknown_origin():
    [fold] = folds_of(neorec.read(RATINGS, tags=TAGS[["movie", "tag"]]), "cold")
    assert np.array_equal(fold.train.links["tag"].matrix.sum(axis=1) == 0, fold.among)


BASKETS = log("a:milk:buy:1 a:milk:buy:2 a:tea:buy:2 a:milk:buy:3 a:milk:buy:3 b:tea:buy:1")


@pytest.mark.parametrize(
    "how", [{"split": "latest:1"}, {"split": "time:0.2"}, {"test": BASKETS[4:5]}]
)
def test_with_repeats_earlier_purchases_stay_and_can_be_hits(how):
    data = neorec.read(BASKETS, repeats=True)
    how = how | ({"test": neorec.read(how["test"])} if "test" in how else {})
    [fold] = folds_of(data, **how)
    assert rows(fold.held_out) == [("a", "milk", 3, "buy")]
    assert [row[2] for row in rows(fold.train)] == [1, 2, 2, 1]
    results = neorec.evaluate(data, ["popular"], cutoffs=[1, 2], **how)
    assert results[["recall@1", "recall@2"]].to_numpy().tolist() == [[0, 1]]


def test_a_user_who_only_looked_is_tested_and_a_return_is_no_hit():
    frame = log("a:x:view b:x:buy b:y:buy c:x:buy").assign(quantity=1)
    test = neorec.read(log("a:x:buy a:y:buy").assign(quantity=[1, -1]))
    results = neorec.evaluate(neorec.read(frame), ["popular"], test=test, cutoffs=[1])
    assert results["recall@1"].tolist() == [1]
