"""Letterboxd and IMDb exports."""

import shutil

import pandas as pd
import pytest

import neorec
from neorec import NeorecError
from neorec.sources.history import read_history
from tests.sources.views import rows

MOVIES = pd.DataFrame(
    [
        ("1", "Matrix, The (1999)", "0133093"),
        ("2", "Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)", None),
        ("3", "Dune (1984)", "0087182"),
        ("4", "Dune (2021)", None),
    ],
    columns=["movie", "title", "imdbId"],
)
LETTERBOXD = (
    "Date,Name,Year,Letterboxd URI,Rating\n"
    "2024-01-31,The Matrix,1999,https://boxd.it/a,4.5\n"
    "2024-01-31,Amélie,2001,https://boxd.it/b,\n"
    "2024-01-31,Dune,1984,https://boxd.it/c,1\n"
    "2024-01-31,Nowhere,2020,https://boxd.it/d,3\n"
)
IMDB = (
    "Const,Your Rating,Date Rated,Title,Original Title,Title Type,IMDb Rating,Year,Genres\n"
    'tt0133093,4,2024-01-31,Матрица,Матрица,Movie,8.7,1999,"Action, Sci-Fi"\n'
    "tt0211915,2,2024-01-31,Other,Le fabuleux destin d'Amélie Poulain,Movie,8.3,2001,Comedy\n"
    "tt9999999,5,2024-01-31,Dune,Dune,Video,6.0,1984,Short\n"
)


def catalogue(top):
    ratings = pd.DataFrame({"user": "a", "movie": ["1", "2"], "rating": [top, top - 1]})
    return neorec.read(ratings, movies=MOVIES)


@pytest.mark.parametrize("top", [5, 10])
def test_letterboxd_stars_move_to_the_scale_of_the_data(write, top):
    history = read_history(write("ratings.csv", LETTERBOXD), catalogue(top))
    assert rows(history.data) == [
        ("you", "1", 0.9 * top),
        ("you", "2", None),
        ("you", "3", top / 5),
    ]
    assert history.data.ratings.disliked.tolist() == [False, False, True]
    assert history.unmatched == ["Nowhere (2020)"]


def test_letterboxds_whole_archive(write):
    write("export/watchlist.csv", "Name,Year\nDune,2021\n")
    folder = write("export/ratings.csv", LETTERBOXD).parent
    history = read_history(shutil.make_archive(folder, "zip", folder), catalogue(5))
    assert len(history.data.ratings) == 3


def test_imdb_is_matched_by_id_first_and_is_out_of_ten_even_when_all_marks_are_low(write):
    history = read_history(write("imdb.csv", IMDB), catalogue(5))
    assert rows(history.data) == [("you", "1", 2), ("you", "2", 1)]
    assert history.unmatched == ["Dune (1984)"]


def test_movie_ids_that_are_imdbs(write):
    data = neorec.read(
        pd.DataFrame({"user": "a", "movie": ["0133093", "0000001"], "stars": [9, 7]})
    )
    assert rows(read_history(write("imdb.csv", IMDB), data).data) == [("you", "0133093", 4)]


def test_a_dislike_never_becomes_a_like_where_the_data_has_no_stars(write):
    data = neorec.read(pd.DataFrame({"user": ["a"], "movie": ["1"]}), movies=MOVIES)
    history = read_history(write("ratings.csv", LETTERBOXD), data)
    assert [movie for _, movie in rows(history.data)] == ["1", "2"]


def test_a_zero_is_not_rated_and_a_wish_is_not_watched(write):
    text = (
        "Title,My Rating,Exclusive Shelf\nThe Matrix,2,read\nAmelie,0,read\nDune (1984),0,to-read"
    )
    history = read_history(write("goodreads.csv", text), catalogue(10))
    assert rows(history.data) == [("you", "1", 4), ("you", "2", None)]
    assert history.data.ratings.liked.tolist() == [False, True]


@pytest.mark.parametrize(("bad", "good"), [(-1, 1), (0, 1), (-9.5, 8), (1, 5)])
@pytest.mark.parametrize("scale", ["1..5", "-1..1", "-10..10"])
def test_likes_and_dislikes_survive_any_change_of_scale(write, bad, good, scale):
    data = neorec.read(catalogue(5).to_frame().assign(rating=1), movies=MOVIES, scale=scale)
    text = f"Title,Rating\nThe Matrix,{bad}\nAmelie,{good}\n"
    ratings = read_history(write("h.csv", text), data).data.ratings
    assert (ratings.disliked.tolist(), ratings.liked.tolist()) == ([True, False], [False, True])


def test_a_match_in_another_year_is_shown_as_doubtful(write, caplog):
    text = "Name,Year\nMatrix,2000\nDune,1984\n"
    history = read_history(write("h.csv", text), catalogue(5))
    assert history.doubtful == ["Matrix (2000) is taken for Matrix, The (1999)"]
    assert history.doubtful[0] in caplog.text


def test_a_total_does_not_move_the_scale(write):
    history = read_history(
        write("h.csv", "Title,Rating\nThe Matrix,4\nAmelie,5\nTotal,9\n"), catalogue(5)
    )
    assert (rows(history.data), history.unmatched) == ([("you", "1", 4), ("you", "2", 5)], [])


def test_a_title_of_two_films_is_not_guessed(write):
    history = read_history(write("h.csv", "Title\nDune\nthe matrix\n"), catalogue(5))
    assert rows(history.data) == [("you", "1")]
    assert history.unmatched == ["Dune"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "not a Letterboxd or IMDb export"),
        ("Name,Year\nNowhere,2020\n", "names a known movie"),
        ("Title,Your Rating\nDune,11\n", "line 2, column Your Rating: '11'"),
    ],
)
def test_refusals(write, text, message):
    with pytest.raises(NeorecError, match=message):
        read_history(write("h.csv", text), catalogue(5))
