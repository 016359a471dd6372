"""`neorec recommend` and `neorec similar` on the demo graph."""

import csv
import io
import subprocess
import sys

import pandas as pd
import pytest

from neorec import InvalidInput, NeorecError
from tests.serving.rows import approximately, movies

SCIENCE_FICTION = ["23", "24", "25", "50"]


def genres_of(sample, rows):
    links = sample.links["genre"]
    found = links.matrix[sample.movies.positions(movies(rows))].toarray() > 0
    return [set(links.names[own]) for own in found]


def test_json_has_the_promised_columns_and_blends_list(demo, rows):
    found = rows("recommend", "42")
    expected = demo.saved_model("blend").recommend("42").to_dict("records")
    assert list(found[0]) == ["user", "movie", "title", "rank", "score", "method", "because"]
    assert found == approximately(expected)
    assert found == demo.recommend(42)


def test_a_table_names_reasons_by_title_and_says_when_they_are_evidence(demo, cli, sample):
    reason = demo.recommend("42", method="bpr")[0]["because"][0]
    table = cli("recommend", "42", "-m", "BPR").stdout
    assert sample.titles[sample.movies.positions([reason])[0]] in table
    assert "supporting evidence" in table
    assert "supporting evidence" not in cli("recommend", "42", "-m", "lplus").stdout
    as_csv = cli("recommend", "42", "-m", "bpr", "--format", "csv")
    assert len(list(csv.DictReader(io.StringIO(as_csv.stdout)))) == 10
    assert "supporting evidence" in as_csv.stderr


@pytest.mark.parametrize("arguments", [["recommend", "42"], ["similar", "Toy Story"]])
def test_plain_commands_import_neither_scipy_nor_the_compiler(demo, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "neorec", *arguments]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "neo4j" in imported
    assert not {name for name in imported if name.startswith(("scipy.", "numba."))}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nobody"], "There is no user 'nobody'"),
        (["42", "-m", "magic"], "There is no method 'magic'"),
        (["42", "-m", "katz"], "neorec score -m katz"),
        (["42", "--genre", "Drama", "--genre", "Opera"], "There is no genre 'Opera'"),
        (["42", "--year", "nineties"], "1990-1999"),
        (["42", "--year", "1999-1990"], "1990-1999"),
        (["42", "--exclude", "No Such Film"], "There is no movie"),
        (["42", "-k", "10000000000000000000000"], "whole number"),
        (["42", "--liked", "Alien"], "Give one of these"),
        ([], "Give one of these"),
    ],
)
def test_a_mistake_is_one_line(demo, cli, arguments, message):
    ended = cli("recommend", *arguments)
    assert (ended.returncode, ended.stdout, ended.stderr.count("\n")) == (1, "", 1)
    assert message in ended.stderr


def test_without_a_saved_model_a_rated_movie_gives_way_to_the_next(demo, no_model, rate):
    before = demo.recommend("42", 11)
    rate("42", [before[0]["movie"]])
    after = demo.recommend("42")
    assert movies(after) == movies(before[1:])
    assert [row["rank"] for row in after] == list(range(1, 11))


@pytest.mark.parametrize("method", ["blend", "lplus", "commute", "bpr"])
def test_a_longer_list_continues_the_stored_one(demo, method):
    longer = demo.recommend("42", 40, method)
    assert len(longer) == 40
    assert movies(longer[:20]) == movies(demo.recommend("42", 20, method))


def test_filters_apply_before_the_cut(demo, rows, sample):
    everything = demo.recommend("42", 1000)
    genres = dict(zip(movies(everything), genres_of(sample, everything), strict=True))
    years = sample.movie_table["year"]
    assert not any("Western" in genres[movie] for movie in movies(everything[:20]))
    cases = {
        ("--genre", "western"): lambda movie: "Western" in genres[movie],
        ("--genre", "Sci-Fi", "--genre", "War"): lambda movie: genres[movie] & {"Sci-Fi", "War"},
        ("--year", "1990-1999"): lambda movie: 1990 <= years[movie] <= 1999,
        ("--year=-1960",): lambda movie: years[movie] <= 1960,
        ("--year", "1994"): lambda movie: years[movie] == 1994,
        ("--exclude", everything[0]["title"]): lambda movie: movie != everything[0]["movie"],
    }
    for options, passes in cases.items():
        for k in (2, 6):
            expected = list(filter(passes, movies(everything)))[:k]
            assert movies(rows("recommend", "42", "-k", k, *options)) == expected, options


def test_variety_brings_less_popular_movies(demo, sample):
    def audience(variety):
        found = demo.recommend("42", variety=variety)
        return sample.popularity[sample.movies.positions(movies(found))].mean()

    assert audience(0.8) < audience(0)


@pytest.mark.parametrize("method", ["blend", "lplus", "commute", "bpr"])
def test_the_model_uses_the_current_ratings(demo, rate, method):
    westerns = movies(demo.recommend("42", 5, method, genre="Western"))
    rate("42", westerns[:3])
    after = demo.recommend("42", 30, method, genre="Western")
    assert not set(westerns[:3]) & set(movies(after))
    assert set(westerns[:3]) & set(after[0]["because"])


@pytest.mark.parametrize("method", ["blend", "lplus", "bpr"])
def test_a_late_user_and_a_newcomer_are_scored_by_the_model(demo, rate, rows, sample, method):
    rate("late", SCIENCE_FICTION)
    liked = ["Blade Runner", "the matrix", "Terminator, The (1984)", "50"]
    newcomer = rows("recommend", "-m", method, *(f"--liked={title}" for title in liked))
    for found in (demo.recommend("late", method=method), newcomer):
        assert [row["method"] for row in found] == [method] * 10
        assert not set(SCIENCE_FICTION) & set(movies(found))
        assert {id for row in found for id in row["because"]} <= set(SCIENCE_FICTION)
        assert sum("Sci-Fi" in genres for genres in genres_of(sample, found)) >= 5


@pytest.fixture
def letterboxd(tmp_path):
    file = tmp_path / "ratings.csv"
    file.write_text(
        "Date,Name,Year,Letterboxd URI,Rating\n"
        "2024-01-01,Toy Story,1995,a,5\n2024-01-01,Finding Nemo,2003,b,4.5\n"
        "2024-01-01,The Matrix,1999,c,0.5\n2024-01-01,Home Video,2021,d,5\n"
    )
    return file


def test_a_history_file_lists_what_it_could_not_match(demo, cli, rows, letterboxd):
    assert "Home Video (2021)" in cli("recommend", "--history", letterboxd).stderr
    found = rows("recommend", "--history", letterboxd, "-k", "20")
    assert not {"1", "2", "24"} & set(movies(found))
    assert {id for row in found for id in row["because"]} == {"1", "2"}


def test_a_user_with_no_history_gets_popular_movies(demo, rate, cli, sample):
    rate("silent")
    found = demo.recommend("silent", 3)
    assert {row["method"] for row in found} == {"popular"}
    assert [row["score"] for row in found] == sorted(sample.popularity)[:-4:-1]
    assert "Popular movies" in cli("recommend", "silent").stdout
    westerns = demo.recommend("silent", 3, genre="Western")
    assert ["Western" in genres for genres in genres_of(sample, westerns)] == [True] * 3


def test_without_a_saved_model_cypher_gives_what_it_can(demo, no_model, cli, rows):
    ended = cli("recommend", "42", "-k", "30")
    assert "no saved model" in ended.stderr
    assert "20 of the 30" in ended.stderr
    assert "no saved model" not in cli("recommend", "42").stderr
    assert len(rows("similar", "1", "-k", "30")) == 20


def test_without_a_saved_model_similar_movies_vote(demo, no_model, rate, rows, letterboxd):
    rate("late", ["1", "2"])
    rate("late", ["24"], stars=1)
    expected = movies(demo.query("new-user", movieIds=["1", "2"]))
    for who in (["late", "-m", "bpr"], ["--liked=1", "--liked=2"], ["--history", letterboxd]):
        found = rows("recommend", *who)
        assert movies(found) == expected
        assert {row["method"] for row in found} == {"similar"}


def test_similar_reads_the_graph_and_goes_on_with_the_model(demo, rows):
    stored = rows("similar", "Toy Story (1995)")
    assert movies(stored) == list(demo.saved_model("blend").similar("1")["movie"])
    assert movies(demo.similar("1", 25)[:10]) == movies(stored)
    assert len(demo.similar("1", 25)) == 25
    assert [row["method"] for row in demo.similar("1", 3, "bpr")] == ["bpr"] * 3


def test_a_title_that_fits_several_lists_them(demo):
    with pytest.raises(NeorecError, match="fits several") as raised:
        demo.similar("lord of the rings")
    assert str(raised.value).count("The Lord of the Rings") == 3


def test_python_takes_lists_of_years_and_dataframes_and_names_its_own_keywords(demo):
    assert demo.recommend(42, year=[1980, 1999]) == demo.recommend("42", year=(1980, 1999))
    history = pd.DataFrame({"user": "you", "movie": SCIENCE_FICTION})
    assert demo.recommend(history=history) == demo.recommend(liked=SCIENCE_FICTION)
    with pytest.raises(InvalidInput, match="Give one movie"):
        demo.similar([1, 2])
    with pytest.raises(InvalidInput, match="`liked` or `history`"):
        demo.recommend()
