"""What a reader gets from the tour's files in Browser: hints, titles and short numbers."""

import re

import pytest

from neorec.database import tour
from tests.serving.test_tour import PER_USER


@pytest.fixture
def paste(demo):
    """Run a file whole, with some examples of its first WITH line edited."""

    def run(name, **edits):
        text = tour.find(name).pasteable
        for key, value in edits.items():
            example = rf"('[^']*'|\[[^]]*]|[\d.]+|null) AS {key}\b"
            text = re.sub(example, f"{value!r} AS {key}", text, count=1)
        return demo.session.run(text)

    return run


@pytest.mark.parametrize(
    ("name", "edits", "hint"),
    [
        ("top", {"userId": "late"}, "10-late-user"),
        ("top", {"userId": 4242}, "No user"),
        ("top", {"method": "katz"}, "neorec score -m katz"),
        ("top-in-genre", {"genre": "Opera"}, "has this genre"),
        ("why", {"movieId": "No such film"}, "13-find-movie"),
        ("why", {"userId": "late"}, "10-late-user"),
        ("why-paths", {"movieId": "24"}, "neorec explain"),
        ("methods", {"userId": "nobody"}, "No user"),
        ("disagree", {"userId": "late"}, "10-late-user"),
        ("more-like-this", {"movieId": "Toy"}, "13-find-movie"),
        ("more-like-this", {"method": "lplus"}, "neorec score -m lplus"),
        ("new-user", {"movieIds": ["Toy", 4242]}, "13-find-movie"),
        ("new-user", {"method": "lplus"}, "neorec score -m lplus"),
        ("late-user", {"method": "lplus"}, "neorec score -m lplus"),
        ("late-user", {"userId": "late"}, "Lower likedFrom"),
        ("find-movie", {"words": "no such film"}, "Try fewer"),
        ("add-rating", {"movieId": "The Matrix"}, "13-find-movie"),
        ("add-rating", {"userId": 42}, "Mind the quotes"),
    ],
)
def test_an_empty_answer_is_one_row_with_a_hint(paste, rate, name, edits, hint):
    rate("late", ["1"], stars=3)
    [row] = paste(name, **edits)
    assert hint in str(row)


@pytest.mark.parametrize("name", PER_USER)
def test_a_users_id_needs_no_quotes(paste, name):
    assert paste(name, userId=42) == paste(name)


def test_a_movie_may_be_given_by_title_or_by_an_id_without_quotes(demo, paste):
    second = demo.query("top")[1]
    for name in "why", "why-paths", "more-like-this":
        expected = paste(name, movieId=second["movie"])
        assert len(expected) > 1
        for given in int(second["movie"]), second["title"], second["title"][:-7].upper():
            assert paste(name, movieId=given) == expected
    assert paste("new-user", movieIds=["Toy Story", 2, "3"]) == paste("new-user")


def test_an_id_wins_over_a_title_and_a_shared_title_is_not_guessed(demo, paste):
    expected = paste("more-like-this")
    demo.session.run(
        "UNWIND ['1 (2000)', 'Toy Story (2030)'] AS title "
        "CREATE (:Movie {movieId: title + '!', title: title, scratch: true})"
    )
    assert paste("more-like-this", movieId=1) == paste("more-like-this") == expected
    assert "13-find-movie" in str(paste("more-like-this", movieId="Toy Story"))


@pytest.mark.parametrize("name", ["why", "why-paths", "more-like-this", "new-user"])
def test_a_right_id_reads_no_other_movies_title(demo, name):
    def database_hits():
        with demo.session.connection() as connection:
            steps = [connection.run(f"PROFILE {tour.find(name).pasteable}").consume().profile]
        for step in steps:
            steps += step.get("children", [])
        return sum(step["dbHits"] for step in steps)

    before = database_hits()
    demo.session.run("UNWIND range(1, 500) AS i CREATE (:Movie {movieId: 'x' + i, scratch: true})")
    assert database_hits() < before + 100


def test_a_program_gets_no_hint_and_every_digit(demo, paste, rate):
    rate("late", ["1"], stars=3)
    assert demo.query("top", userId="late") == []
    for method in "blend", "lplus", "commute":
        exact = [row["score"] for row in demo.query("top", method=method)]
        rounded = [row["score"] for row in paste("top", method=method)]
        assert exact != rounded == pytest.approx(exact, rel=0.01)
        assert all(score == round(score, 7) for score in rounded)


def test_why_opens_with_the_movies_and_words_that_top_gives(paste):
    best, (*reasons, rest) = paste("top")[0], paste("why")
    assert [row["title"] for row in reasons] == best["because"]
    assert (best["reasons"], {row["kind"] for row in reasons}) == ("exact shares", {"contribution"})
    assert rest["title"] == "Everything else"


def test_a_deleted_rating_is_no_longer_a_reason(demo):
    best = demo.query("top")[0]
    gone, *staying = best["becauseIds"]
    delete = "MATCH (:User {userId: '42'})-[r:RATED]->(:Movie {movieId: $gone}) DELETE r"
    with demo.session.connection() as connection, connection.begin_transaction() as undone:
        undone.run(delete, gone=gone)
        top, why = (
            undone.run(query.bound, query.examples).data()
            for query in (tour.find("top"), tour.find("why"))
        )
        undone.rollback()
    assert top[0]["becauseIds"] == staying
    assert [row["movie"] for row in why] == [*staying, None]
    assert sum(row["contribution"] for row in why) == pytest.approx(best["score"])


def test_a_movie_named_twice_votes_once(paste):
    assert paste("new-user", movieIds=["1", "1", "2"]) == paste("new-user", movieIds=["1", "2"])


def test_find_a_movie_rate_it_and_get_recommendations(demo, cli, paste, rate):
    [found] = paste("find-movie", words="LIST schindlers")
    rate("me")
    for stars in 2, 5:
        paste("add-rating", movieId=found["movie"], stars=stars)
    ratings = demo.session.run("MATCH (:User {userId: 'me'})-[r]->() RETURN r.rating AS stars")
    assert ratings == [{"stars": 5}]
    assert paste("late-user", userId="me")[0]["because"] == ["Schindler's List (1993)"]
    assert "writes to the graph" in cli("query", "add-rating").stderr
