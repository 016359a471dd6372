import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.spatial import KDTree

import neorec
from neorec import NeorecError, analysis
from neorec.analysis import map_layout
from tests.datasets import from_pairs, planted_tastes

HOSTILE = "</script><img src=x onerror=document.title=1> Amélie $content <!--"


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


def test_the_page_in_a_browser(page, tmp_path):
    data = planted_tastes()
    data = replace(data, movie_table=data.movie_table.replace({"Film 6": HOSTILE}))
    file = tmp_path / "map.html"
    file.write_text(analysis.movie_map(data, user="2", recommended=["6", "9"], k=4), "utf-8")
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(file.as_uri())
    tooltip, legend = page.locator("#tooltip"), page.locator("#legend button")

    def picture():
        return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")

    expect(page.locator("#recommended button")).to_have_text([f"1. {HOSTILE}", "2. Film 9"])
    expect(page.locator("#watched")).to_have_text("14 movies")
    pictures = [picture()]
    page.uncheck("#highlight")
    pictures.append(picture())

    expect(legend).to_have_text(["Comedy", "Drama", "Horror", "Western"])
    legend.first.click()
    pictures.append(picture())
    page.select_option("#colour", "cluster")
    expect(legend.first).to_contain_text("1. ")

    page.fill("#search", "AMELIE")
    expect(page.locator("#matches button")).to_have_text([HOSTILE])
    pictures.append(picture())
    page.press("#search", "Enter")
    expect(tooltip).to_contain_text(HOSTILE)

    box = page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + 1, 1)
    expect(tooltip).to_be_hidden()
    page.mouse.move(box["x"] + box["width"] / 2, box["height"] / 2)  # the search centred it
    expect(tooltip).to_contain_text("Recommendation 1 for user 2")

    assert len(set(pictures)) == len(pictures)
    assert page.title() == "Map of the movies"
    assert (requests, errors) == ([file.as_uri()], [])
