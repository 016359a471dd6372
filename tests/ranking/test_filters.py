"""Conditions on the movies' properties, with no database."""

import datetime

import pandas as pd
import pytest

import neorec
from neorec import InvalidInput, NotFound
from neorec.data.dataset import Dataset
from neorec.ranking.catalogue import Catalogue
from neorec.ranking.filters import Filters

PRODUCTS = pd.DataFrame(
    {
        "movie": list("abcd"),
        "price": [5, 19.99, 20, None],
        "listed": ["18.00", "9.5", "100", "n/a"],  # as LOAD CSV leaves numbers
        "inStock": [True, False, True, None],
        "brand name": ["Acme", "a<b", "x' OR 1=1 //", None],
        "code": ["0123", "123", "124", "125"],
        "since": [datetime.date(2020, month, 1) for month in (1, 2, 10, 11)],
    }
)
DATA = Dataset.from_tables(pd.DataFrame({"user": list("uvvvv"), "movie": list("aabcd")}), PRODUCTS)


def passing(*where):
    return "".join(DATA.movies[Filters.of(where=where).allowed(Catalogue.of(DATA))])


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("price<20", "ab"),
        (" price <= 20 ", "abc"),
        ("price=20.0", "c"),
        ("price!=5", "bc"),
        ("price>-1e1", "abc"),
        ("listed>=10", "ac"),
        ("listed=18", "a"),
        ("inStock=true", "ac"),
        ("inStock!=True", "b"),
        ("brand name=acme", "a"),
        ("brand name='a<b'", "b"),
        ("""brand name="x' OR 1=1 //" """, "c"),
        ("code=0123", "a"),
        ("code=123", "b"),
        ("since>=2020-02-01", "bcd"),
    ],
)
def test_a_condition(condition, expected):
    assert passing(condition) == expected


def test_all_conditions_must_hold():
    assert passing("price<20", "inStock=true") == "a"


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("price", "one property"),
        ("price==5", "one property"),
        ("price<", "one property"),
        ("<5", "one property"),
        ("price<20 AND inStock=true", "one property"),
        ("price<cheap", "price is a number"),
        ("price=$5", "price is a number"),
        ("inStock=1", "true or false"),
        ("inStock>false", "true or false"),
    ],
)
def test_a_condition_that_cannot_be_meant_is_refused(condition, message):
    with pytest.raises(InvalidInput, match=message):
        passing(condition)


def test_an_unknown_property_is_refused_with_those_that_exist():
    with pytest.raises(NotFound, match=r"'Price'.*inStock, listed, price"):
        passing("Price<20")


def test_a_fitted_model_filters_before_the_cut():
    offers = neorec.fit("popular", DATA).recommend("u", k=1, where="inStock=true")
    assert offers["movie"].tolist() == ["c"]
