import numpy as np
import pandas as pd
import pytest

import neorec
from neorec import Dataset
from neorec.ranking.catalogue import Catalogue
from neorec.ranking.filters import Filters
from tests.datasets import from_pairs, planted_tastes


def with_ratings(data, rows):
    """`data` and some more (user, movie, rating) rows."""
    more = pd.DataFrame(rows, columns=["user", "movie", "rating"])
    genres = data.links["genre"].matrix.tocoo()
    pairs = {"movie": data.movies[genres.row], "name": data.links["genre"].names[genres.col]}
    movies = data.movie_table.rename_axis("movie").reset_index()
    ratings = pd.concat([data.to_frame(), more])
    return Dataset.from_tables(ratings, movies, links={"genre": pd.DataFrame(pairs)})


def horror(data):
    return Filters.of("Horror").allowed(Catalogue.of(data))


def horror_in_lists(model, users):
    lists = model.recommend(users, k=10)
    return horror(model.data)[model.data.movies.positions(lists["movie"])].sum()


@pytest.mark.parametrize("retrain", [True, False])
@pytest.mark.parametrize("others", [[], [("hater", "0", 5), ("hater", "4", 4)]])
def test_one_star_for_ten_horror_films_brings_no_horror(retrain, others):
    before = planted_tastes()
    horror = [str(movie) for movie in range(2, 42, 4)]
    rows = [("hater", m, 1) for m in horror] + [("fan", m, 5) for m in horror] + others
    after = with_ratings(before, rows)
    model = neorec.fit("blend", after) if retrain else neorec.fit("blend", before).fold_in(after)
    assert horror_in_lists(model, "hater") == 0
    assert horror_in_lists(model, "fan") >= 7


def test_real_users_who_pan_ten_horror_films_get_no_more_of_them(real_data):
    before = neorec.read(real_data("ml-100k"))
    model, users = neorec.fit("blend", before), list(before.users[::10])
    by_fame = np.argsort(-before.popularity * horror(before))
    rows = [(user, movie, 1) for user in users for movie in before.movies[by_fame[5:15]]]
    after = model.fold_in(with_ratings(before, rows))
    assert horror_in_lists(after, users) < horror_in_lists(model, users)


def test_a_disliked_film_is_never_the_reason():
    data = planted_tastes()
    model, ratings = neorec.fit("blend", data), data.to_frame()
    disliked = set(
        ratings[ratings["rating"] <= 2][["user", "movie"]].itertuples(index=False, name=None)
    )
    assert disliked
    assert not disliked & {
        (row.user, j) for row in model.recommend().itertuples() for j in row.because
    }
    user = min(disliked)[0]
    table = model.explain(user, model.recommend(user)["movie"][0])
    assert not disliked & {(user, j) for j in table["movie"]}


@pytest.mark.parametrize("variety", [0, 0.5])
def test_the_parts_shares_are_those_of_the_explanation(variety):
    data, users = planted_tastes(), np.arange(5)
    model = neorec.fit("blend", data).with_variety(variety)
    top, _, shares, _ = model.offers(data.histories[users], 3)
    assert {"goes with your history", "comes next", "same genre"} <= set(model.parts)
    for user, movie, found in zip(top.owner, top.movie, shares, strict=True):
        table = model.explain(data.users[user], data.movies[movie])
        expected = table.groupby("part")["contribution"].sum().reindex(model.parts, fill_value=0)
        assert found == pytest.approx(expected.to_numpy(), abs=1e-4)


@pytest.mark.parametrize("pairs", ["a:1", "a:1 b:2", "a:1:1 a:2:5 b:1:5"])
def test_a_handful_of_ratings_is_enough(pairs):
    lists = neorec.fit("blend", from_pairs(pairs, movies="9")).recommend("a")
    assert "9" in set(lists["movie"])
