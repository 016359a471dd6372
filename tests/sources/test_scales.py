"""What values mean, and what that does to the lists."""

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec import sources
from neorec.data.scale import Scale
from neorec.errors import InvalidInput
from tests.sources.views import rows

STARS = {1: 6, 2: 11, 3: 27, 4: 34, 5: 22}
TENS = {1: 2, 2: 2, 4: 5, 6: 20, 7: 30, 8: 25, 10: 16}


def table(tally, name="rating"):
    values = np.repeat(list(tally), list(tally.values()))
    return pd.DataFrame({"user": "a", "movie": range(len(values)), name: values})


def scale_of(tally, name):
    return str(neorec.read(table(tally, name), columns={"rating": name}).events.scale)


@pytest.mark.parametrize(
    ("name", "tally", "expected"),
    [
        ("rating", STARS, "1..5"),
        ("score", STARS | {0.5: 3}, "0.5..5"),
        ("rating", TENS | {0: 1}, "0..10"),
        ("rating", TENS | {0: 60}, "1..10"),
        ("rating", TENS | {-1: 20}, "1..10"),
        ("rating", TENS | {99: 20}, "1..10"),
        ("rating", {0.5: 1, 2: 1, 3: 2, 3.5: 1, 4: 1}, "0.5..4"),
        ("rating", {1: 1, 3: 1, 4: 1}, "1..5"),
        ("rating", {1: 4, 4: 20, 6: 20, 7: 10}, "1..7"),
        ("rating", {20: 4, 65: 20, 80: 20, 97: 10}, "1..100"),
        ("rating", {0.1: 4, 0.7: 20, 0.95: 20}, "0..1"),
        ("rating", {-1: 70, 1: 30}, "-1..1"),
        ("rating", {-1: 1, 1: 300}, "-1..1"),
        ("rating", {-9.5: 4, -2: 10, 3: 20, 9.9: 8, 99: 30}, "-10..10"),
        ("rating", {0: 8, 1: 3}, "counts"),
        ("rating", {1: 80, 2: 12, 3: 5, 5: 1}, "counts"),
        ("rating", {3: 9, 700: 9, 13883: 1}, "counts"),
        ("plays", STARS, "counts"),
        ("Quantity", {-2: 1, 2: 1, 6: 2}, "counts"),
        ("weight", {1: 7, 3: 2, 5: 3}, "counts"),
        ("rating", {1: 30}, "none"),
    ],
)
def test_the_name_and_the_bulk_of_the_values_decide(name, tally, expected):
    assert scale_of(tally, name) == expected


@pytest.mark.parametrize("odd", [10, 45, 4000, -3, -1, 0])
@pytest.mark.parametrize("tally", [STARS, {1: 2, 3: 8, 4: 9, 5: 6}])
def test_one_odd_value_changes_no_other(tally, odd):
    plain, typed = (neorec.read(table(x)).to_frame() for x in (tally, tally | {odd: 1}))
    scale = neorec.read(typed).events.scale
    values = plain["rating"].to_numpy()
    np.testing.assert_array_equal(scale.shares(values), values / 5)


def test_the_odd_one_is_named_and_has_no_stars(caplog):
    data = neorec.read(table(STARS | {10: 1}))
    assert "User 'a' gives movie '100' 10, but the ratings are stars from 1 to 5" in caplog.text
    assert np.isnan(data.ratings.stars).sum() == 1


@pytest.mark.parametrize(
    ("name", "tally"),
    [
        ("weight", STARS),
        ("rating", {1: 45, 2: 20, 3: 15, 4: 10, 5: 10}),
        ("rating", TENS | {0: 24, 1: 10}),
    ],
)
def test_two_likely_readings_get_a_question(name, tally):
    with pytest.raises(InvalidInput, match=r"could be .* or .*`scale='\d\.\.\d+'` or `scale="):
        neorec.read(table(tally, name))
    assert str(neorec.read(table(tally, name), scale="counts").events.scale) == "counts"


@pytest.mark.parametrize("text", ["5", "5..1", "1-5", "stars", "-5..0", "1..inf"])
def test_what_is_no_scale_is_refused(text):
    with pytest.raises(InvalidInput, match="A scale is a range"):
        Scale.parse(text)


def clubs(ordinary, mine, name="rating"):
    """Twenty users rate a0..a11 and twenty b0..b11, and `me` has the rows in `mine`."""
    rng = np.random.default_rng(0)
    rated = [
        (f"{club}{user}", f"{club}{movie}", rng.choice(ordinary))
        for club in "ab"
        for user in range(20)
        for movie in rng.choice(12, 7, replace=False)
    ]
    rated += [("me", movie, value) for movie, value in mine.items()]
    return pd.DataFrame(rated, columns=["user", "movie", name])


def six(value):
    return {f"a{movie}": value for movie in range(6)}


@pytest.mark.parametrize(
    ("frame", "club"),
    [
        (clubs([7, 8, 9, 10], six(-1)), "a"),
        (clubs([7, 8, 9, 10], six(0)), "a"),
        (clubs([1, 1, 1, 2, 3, 4, 5], six(1), "plays"), "a"),
        (clubs([-1, 1, 1], six(-1) | {"b0": 1, "b1": 1}), "b"),
        (clubs([-7.5, -2, 4, 6, 9], six(-9.5) | {"b0": 9.5, "b1": 9}), "b"),
        (clubs([0, 1, 1, 1], six(0) | {"b0": 1, "b1": 1}), "b"),
    ],
    ids=["minus one", "zero", "plays", "thumbs", "signed", "not bought"],
)
def test_the_list_follows_the_meaning(frame, club):
    offered = neorec.fit("blend", frame).recommend("me", k=3)["movie"]
    assert {movie[0] for movie in offered} == {club}


def test_not_rated_is_watched_and_counted_and_weighs_as_a_usual_rating():
    reading = sources.inspect(table({-1: 2, 8: 2, 10: 2}))
    assert "stars from 1 to 10; 2 are marked as not rated" in reading.summary[0]["note"]
    data = reading.data.with_options(weight=True, min_rating=5)
    assert data.weights.tolist() == [9, 9, 8, 8, 10, 10]


def test_a_later_view_does_not_replace_a_purchase(write):
    text = "user,item,weight,timestamp\na,x,5,1\na,x,1,2\na,y,1,3\nb,x,1,4\nb,y,3,5\n"
    data = neorec.read(write("r.csv", text))
    assert rows(data)[0] == ("a", "x", 6, 2)
    assert data.ratings.liked.all()


def test_a_return_is_no_interest_and_takes_back_only_what_it_returns(write):
    text = "user,item,quantity,ts\na,x,2,1\na,x,-2,2\na,y,6,1\na,y,-2,2\na,z,-1,3\n"
    reading = sources.inspect(write("r.csv", text))
    assert reading.data.weights.tolist() == [0, 1, 0]
    assert reading.data.ratings.liked.tolist() == [False, True, False]
    assert "2 show no interest" in reading.summary[0]["note"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ml-100k", "1..5"),
        ("ml-latest-small", "0.5..5"),
        ("movietweetings-100k", "0..10"),
        ("lastfm-2k", "counts"),
    ],
)
def test_real_data(real_data, name, expected):
    assert str(neorec.read(real_data(name)).events.scale) == expected
