"""The warm object on the demo graph: histories as they are now, pages, visits and audiences."""

import threading

import pandas as pd
import pytest

import neorec
from neorec import InvalidInput
from neorec.database.session import Session
from neorec.serving import audience
from tests.serving.rows import approximately, movies

METHODS = ["blend", "lplus", "commute", "bpr"]


@pytest.fixture
def warm(demo):
    """A graph that has been asked before, and so answers from its models."""
    demo.recommend("1")
    return demo


def once(*arguments, **keywords):
    with neorec.connect() as graph:
        return graph.recommend(*arguments, **keywords)


@pytest.mark.parametrize("method", METHODS)
def test_an_unchanged_users_live_list_is_the_stored_one(warm, method):
    for user in ("7", "42", "300"):
        stored = warm.query("top", userId=user, method=method, k=20)
        live = warm.recommend(user, 20, method)
        assert [(row["movie"], row["because"]) for row in live] == [
            (row["movie"], row["becauseIds"]) for row in stored
        ]
        assert once(user, 20, method) == approximately(live)


def test_a_rating_counts_in_the_very_next_answer_of_any_length(warm, rate):
    before = warm.recommend("42")
    rate("42", movies(warm.recommend("42", 4, genre="Western")))
    after = warm.recommend("42")
    assert [row["score"] for row in after] != pytest.approx([row["score"] for row in before])
    assert after == approximately(warm.recommend("42", 21)[:10])
    assert after == approximately(once("42"))


def test_an_answer_takes_one_statement_and_no_data_frame(warm, rate, monkeypatch):
    def ask():
        return warm.recommend("42", genre="Drama", where="year<2000", exclude="1", variety=0.2)

    def note():
        threads.append(threading.current_thread())

    rate("42", ["2"])
    ask()
    expected, threads, connection = ask(), [], Session.connection
    monkeypatch.setattr(Session, "connection", lambda x: note() or connection(x))
    monkeypatch.setattr(pd.DataFrame, "__init__", None)
    assert ask() == expected
    assert threads.count(threading.current_thread()) == 1


@pytest.mark.parametrize("wish", [{}, {"variety": 0.5}, {"genre": "Drama"}, {"visit": "Alien"}])
def test_pages_agree(warm, wish):
    pages = [row for start in (0, 9, 18) for row in warm.recommend("42", 9, offset=start, **wish)]
    assert pages == approximately(warm.recommend("42", 27, **wish))
    assert once("42", 9, offset=9, **wish) == approximately(pages[9:18])
    assert warm.recommend("42", offset=1000, **wish) == []


@pytest.mark.parametrize("offset", [-1, 1.5, "x", 10**30])
def test_a_wrong_offset_is_refused(demo, offset):
    with pytest.raises(InvalidInput, match="offset"):
        demo.recommend("42", offset=offset)


def test_where_applies_before_the_cut(warm, rows, sample):
    years = sample.movie_table["year"]
    expected = [id for id in movies(warm.recommend("42", 1000)) if 1950 <= years[id] < 1970][:5]
    where = ["--where", "year>=1950", "--where", "year<1970"]
    assert movies(rows("recommend", "42", "-k", 5, *where)) == expected
    neighbours = rows("similar", "Toy Story", "-k", 5, *where)
    assert [1950 <= years[id] < 1970 for id in movies(neighbours)] == [True] * 5


def test_among_orders_the_candidates_and_puts_unknown_ones_last(warm, rows):
    warm.session.run("CREATE (:Movie {movieId: 'new', title: 'Just Out', scratch: true})")
    ordered = movies(warm.recommend("42", 60))[::20]
    seen = warm.export(["42"]).to_frame()["movie"][0]
    among = ["Just Out", *reversed(ordered), seen]
    found = warm.recommend("42", among=among)
    assert movies(found) == [*ordered, "new"]
    assert (found[-1]["score"], found[-1]["rank"]) == (None, 4)
    assert warm.recommend("42", 5, among=among, offset=2) == approximately(found[2:])
    assert rows("recommend", "42", *(f"--among={x}" for x in among)) == approximately(found)
    assert warm.recommend("42", among=[]) == []


def test_a_visit_steers_the_list_with_or_without_a_user(warm, rows):
    visit = ["Toy Story 2", "Finding Nemo"]
    anonymous = rows("recommend", *(f"--visit={title}" for title in visit))
    assert {id for row in anonymous for id in row["because"]} == {"4", "2"}
    steered = warm.recommend("7", 150, visit=visit)
    assert not {"4", "2"} & set(movies(anonymous + steered))
    assert movies(steered).index("3") < movies(warm.recommend("7", 150, exclude=visit)).index("3")
    best = warm.recommend(visit=visit)[0]
    assert warm.explain(None, best["movie"], visit=visit)[0]["score"] == pytest.approx(
        best["score"]
    )


def test_words_add_a_reason_and_change_nothing_else(warm, rows, cli):
    worded = rows("recommend", "42", "--words")
    assert worded[0]["reason"] in cli("recommend", "42", "--words").stdout
    reasons = [row.pop("reason") for row in worded]
    plain = warm.recommend("42")
    assert worded == approximately(plain)
    assert all(reasons)
    assert any(text.endswith(tuple(plain.titles.values())) for text in reasons)


def test_recent_activity_or_a_visit_picks_the_other_head(warm, rate, monkeypatch):
    heads, ranker = [], neorec.FittedModel.ranker
    monkeypatch.setattr(
        neorec.FittedModel, "ranker", lambda *given: heads.append(given[1]) or ranker(*given)
    )
    rate("late", ["1", "2"])
    for minutes in (31, 29):
        warm.session.run(  # in milliseconds, as Cypher's own clock has it
            "MATCH (:User {userId: 'late'})-[r]->() SET r.timestamp = timestamp() - $ago",
            {"ago": minutes * 60_000},
        )
        warm.recommend("late")
    warm.recommend("42", visit="1")
    warm.recommend("42")
    assert heads[-4:] == [False, True, True, False]


@pytest.mark.parametrize("method", ["blend", "lplus"])
def test_an_audience_is_the_users_with_the_highest_scores(warm, rows, method):
    model = warm.saved_model(method)
    everybody = model.recommend(k=1000).query("movie == '50'")
    best = everybody.sort_values(["score", "user"], ascending=[False, True])[:10]
    found = rows("audience", "Star Wars", "-m", method)
    assert list(found[0]) == ["user", "rank", "score", "method"]
    assert [row["user"] for row in found] == best["user"].tolist()
    assert [row["score"] for row in found] == pytest.approx(best["score"].tolist(), rel=1e-4)


def test_an_audience_follows_the_graph_and_survives_a_shortlist(warm, rate, monkeypatch):
    exact = [row["user"] for row in warm.audience("Unforgiven", 11)]
    rate(exact[0], movies(warm.recommend(exact[0], among="Unforgiven")))
    monkeypatch.setattr(audience, "SHORTLIST", 60)
    assert [row["user"] for row in warm.audience("Unforgiven")] == exact[1:]


def test_without_a_saved_model_an_audience_comes_from_the_stored_lists(demo, no_model, cli):
    found = demo.audience("50", 3)
    for row in found:
        [stored] = demo.recommend(row["user"], among="50")
        assert stored["score"] == row["score"]
    assert len(found) == 3
    assert "no saved model" in cli("audience", "50").stderr
