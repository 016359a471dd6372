import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

import neorec
from neorec import NeorecError, analysis
from neorec.analysis import map_layout
from neorec.data.dataset import Dataset
from tests.datasets import from_pairs, planted_tastes


def content_of(html):
    return json.loads(re.search(r'application/json">(.*?)</script>', html)[1])


def movies_of(html):
    return pd.DataFrame(content_of(html)["movies"])


def share_beside_its_like(movies, kind):
    place = movies[["x", "y"]].to_numpy()
    return np.mean(kind[KDTree(place).query(place, 6)[1][:, 1:]] == kind[:, None])


@pytest.mark.parametrize(
    "options",
    [{}, {"toward": ["Comedy", "Drama", "Horror", "Western"]}, {"view": "correspondence"}],
)
def test_movies_of_one_taste_lie_together(options, monkeypatch):
    monkeypatch.setattr(map_layout, "LANDMARKS", 50)
    movies = movies_of(analysis.movie_map(planted_tastes(), **options))
    assert len(movies) == 80
    assert share_beside_its_like(movies, movies["id"].to_numpy(int) % 4) > 0.8  # chance is 0.25


@pytest.mark.parametrize("view", map_layout.VIEWS)
@pytest.mark.parametrize("pairs", ["a:x", "a:w a:x a:y a:z", "a:v a:w b:w b:x c:y c:z"])
def test_tiny_and_disconnected_graphs_have_a_map(pairs, view):
    shown = set(movies_of(analysis.movie_map(from_pairs(pairs, "unrated"), view=view))["id"])
    assert "x" in shown
    assert "unrated" not in shown


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"user": "nobody"}, "no user 'nobody'"),
        ({"view": "side"}, "Choose from"),
        ({"toward": ["Drama"]}, "at least two"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(NeorecError, match=message):
        analysis.movie_map(planted_tastes(), **options)


def test_the_map_of_movielens_is_not_taken_by_rare_movies(real_data, monkeypatch):
    monkeypatch.setattr(map_layout, "LANDMARKS", 700)
    movies = movies_of(analysis.movie_map(neorec.read(real_data("ml-100k"))))
    known = movies[movies["ratings"] >= 50]
    assert np.ptp(known["x"]) > 0.7 * np.ptp(movies["x"])
    place = known.set_index("title")[["x", "y"]]
    gap = np.hypot(*(place - place.loc["Cinderella (1950)"]).to_numpy().T)
    assert {"Dumbo (1941)", "Pinocchio (1940)"} <= set(place.index[gap.argsort()[:20]])


def test_rare_movies_do_not_shrink_the_commute_view_to_a_dot():
    data = planted_tastes()
    rare = pd.DataFrame({"user": ["0", "r", "r", "1", "s", "s"], "movie": list("aabccd")})
    ratings = pd.concat([data.to_frame()[["user", "movie"]], rare])
    movies = movies_of(analysis.movie_map(Dataset.from_tables(ratings), view="commute"))
    usual = movies[movies["id"].str.isdigit()]
    assert np.ptp(usual[["x", "y"]].to_numpy(), axis=0).min() > 0.1


def test_neighbours_are_other_movies_of_the_same_taste():
    movies = movies_of(analysis.movie_map(planted_tastes(), view="commute"))
    ids, neighbours = movies["id"].to_numpy(int), np.array(movies["neighbours"].tolist())
    assert (ids[neighbours] != ids[:, None]).all()
    assert np.mean(ids[neighbours] % 4 == ids[:, None] % 4) > 0.8  # chance is 0.25
