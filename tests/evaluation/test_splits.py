import logging

import numpy as np
import pandas as pd
import pytest

from neorec.data.dataset import Dataset
from neorec.errors import NeorecError
from neorec.evaluation import folds_of
from neorec.evaluation.splits import SPLITS
from tests.datasets import from_pairs, planted_tastes

DATA = planted_tastes(per_user=30)


def pairs(data):
    return set(data.to_frame()[["user", "movie"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("split", SPLITS)
def test_every_rating_is_on_exactly_one_side(split):
    for fold in folds_of(DATA, split):
        assert pairs(fold.held_out) and not pairs(fold.train) & pairs(fold.held_out)
        assert pairs(fold.train) | pairs(fold.held_out) == pairs(DATA)


@pytest.mark.parametrize("split", SPLITS)
def test_a_repeated_pair_stays_on_one_side_and_row_order_changes_nothing(split):
    frame = DATA.to_frame()
    doubled = pd.concat([frame, frame.assign(timestamp=frame["timestamp"] - 10**7)])
    shuffled = Dataset.from_tables(doubled.sample(frac=1, random_state=0))
    for ours, theirs in zip(folds_of(DATA, split), folds_of(shuffled, split), strict=True):
        assert pairs(ours.held_out) == pairs(theirs.held_out)


@pytest.mark.parametrize("split", ["random", "folds", "cold"])
def test_the_seed_chooses_the_split(split):
    first, second = (pairs(next(folds_of(DATA, split, seed)).held_out) for seed in (1, 2))
    assert first != second


def test_random_holds_out_the_number_asked_for():
    assert set(next(folds_of(DATA, "random")).held_out.ratings.counts) == {10}
    assert set(next(folds_of(DATA, "random:3")).held_out.ratings.counts) == {3}


def test_users_with_few_ratings_keep_a_history():
    fold = next(folds_of(from_pairs("a:x b:x b:y c:w c:x c:y c:z")))
    assert fold.train.ratings.counts.tolist() == [1, 1, 2]


def test_folds_test_each_rating_once_and_spread_each_user_evenly():
    held_out = [fold.held_out for fold in folds_of(DATA, "folds:4")]
    assert sorted(pair for part in held_out for pair in pairs(part)) == sorted(pairs(DATA))
    assert {count for part in held_out for count in part.ratings.counts} == {7, 8}


def test_latest_holds_out_the_end_of_each_history():
    fold = next(folds_of(DATA, "latest:4"))
    before, after = (x.to_frame().groupby("user")["timestamp"] for x in (fold.train, fold.held_out))
    assert (before.max() <= after.min()).all()


def test_time_cuts_everyone_at_one_moment():
    fold = next(folds_of(DATA, "time:0.25"))
    assert fold.train.ratings.timestamp.max() < fold.held_out.ratings.timestamp.min()
    assert len(fold.held_out.ratings) == len(DATA.ratings) / 4


def test_cold_movies_have_no_training_rating():
    fold = next(folds_of(DATA, "cold:0.25"))
    assert np.array_equal(fold.among, fold.train.popularity == 0)
    assert fold.among.sum() == 20


def test_a_test_file_leaves_training_and_its_strangers_are_reported(caplog):
    data = from_pairs("a:x:5 a:y:4 b:x:3 c:y:2", movies="z")
    test = from_pairs("a:y:4 b:z:1 c:y:2 nobody:x:5 a:new:5 b:new:5")
    with caplog.at_level(logging.INFO, "neorec"):
        [fold] = folds_of(data, test=test)
    assert pairs(fold.train) == {("a", "x"), ("b", "x")}
    assert fold.held_out.to_frame().to_numpy().tolist() == [["a", "y", 4], ["b", "z", 1]]
    assert caplog.messages == [
        "Test ratings left out because the user is unknown: 1.",
        "Test ratings left out because the movie is unknown: 2.",
        "Test ratings taken out of training: 2.",
        "Users left out because all their ratings are held out: 1.",
    ]


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ("sideways", "Choose from: random"),
        ("random:0", "whole number"),
        ("random:2.5", "whole number"),
        ("folds:1", "from 2 to 100"),
        ("time:1", "between 0 and 1"),
        ("cold:nan", "between 0 and 1"),
        ("time", "no timestamps"),
        ("latest", "no timestamps"),
        ("random", "both sides"),
    ],
)
def test_an_impossible_split_is_refused(split, message):
    with pytest.raises(NeorecError, match=message):
        list(folds_of(from_pairs("a:x b:y"), split))
