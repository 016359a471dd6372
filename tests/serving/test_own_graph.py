"""Serving graphs other than the demo's: tiny ones, awkward ones, and under other names."""

import csv
import io

import pandas as pd
import pytest

import neorec
from neorec import NeorecError
from neorec.data.dataset import Dataset
from neorec.database import tour
from tests.datasets import from_pairs, planted_tastes
from tests.graph import snapshot

AWKWARD = ['O\'Brien "x"', "`) DELETE n //", "$k", "[red]x[/red]", "<script>1</script>", "=1+1"]


def test_nothing_scored_names_the_remedy(graph, cli):
    for command in (["recommend", "1"], ["explain", "1", "1"], ["similar", "1"], ["query", "top"]):
        assert "Run `neorec score`" in cli(*command).stderr


def test_short_lists_and_the_best_scored_method(graph, rows):
    graph.load(from_pairs("a:1 a:2 a:3 b:1 b:4 c:1 c:2 c:3 c:4"))
    graph.score(["commute", "lplus"])
    [only] = rows("recommend", "a", "-k", "3")
    assert (only["movie"], only["title"], only["method"]) == ("4", "4", "lplus")
    assert rows("recommend", "c") == []


def test_two_movies_with_one_title_are_both_listed(graph):
    ratings = pd.DataFrame({"user": "a", "movie": ["0104257", "104257"]})
    graph.load(Dataset.from_tables(ratings, ratings[["movie"]].assign(title="Twins (1988)")))
    graph.score("lplus")
    with pytest.raises(NeorecError, match=r"\n  0104257  Twins \(1988\)\n  104257  Twins"):
        graph.similar("twins")


def test_awkward_titles_and_ids_stay_text(graph, cli, rows):
    pairs = [(AWKWARD[i], AWKWARD[(i + step) % 6]) for i in range(6) for step in (0, 1)]
    titles = pd.DataFrame({"movie": AWKWARD, "title": [f"{id} II" for id in AWKWARD]})
    genres = {"genre": pd.DataFrame({"movie": AWKWARD, "name": AWKWARD})}
    ratings = pd.DataFrame(pairs, columns=["user", "movie"])
    graph.load(Dataset.from_tables(ratings, titles, links=genres))
    graph.score("lplus")
    before = snapshot(graph)
    for i, user in enumerate(AWKWARD):
        movie = AWKWARD[(i + 2) % 6]
        [row] = rows("recommend", user, "--genre", movie)
        assert (row["user"], row["movie"], row["title"]) == (user, movie, f"{movie} II")
        table = cli("recommend", user).stdout
        assert all(f"{id} II" in table for id in AWKWARD)
        assert f"user {user}" in table
        assert f"Why {movie} II" in cli("explain", user, f"{movie} II").stdout
        assert f"Movies like {movie} II" in cli("similar", movie).stdout
        why = cli("query", "why-paths", "-p", f"userId={user}", "-p", f"movieId={movie}")
        assert f"({user})-SCORE-({movie} II)" in why.stdout
        cells = csv.reader(io.StringIO(cli("recommend", user, "--format", "csv").stdout))
        assert not any(cell.startswith("=") for line in cells for cell in line)
    assert snapshot(graph) == before


def test_a_shop_with_integer_keys_and_its_own_names(graph, rows):
    names = {"user": "Customer", "user_key": "no", "movie": "Shop `Item", "movie_key": "sku"}
    names |= {"rated": "BOUGHT", "title": "name", "genre": "Aisle", "genre_key": "label"}
    maps = [f"--map={key}={name}" for key, name in names.items()]
    graph.session.run(
        "CREATE (aisle:Aisle {label: 'Thriller'}) WITH aisle UNWIND range(1, 8) AS i "
        "CREATE (:Customer {no: 40 + i}), "
        "       (:`Shop ``Item` {sku: i, name: 'Item ' + i})-[:IN_GENRE]->(aisle)"
    )
    graph.session.run(
        "MATCH (c:Customer), (item:`Shop ``Item`) WHERE (c.no + item.sku) % 8 < 3 "
        "CREATE (c)-[:BOUGHT]->(item), (c)-[:BOUGHT]->(item)"
    )
    with neorec.connect(mapping=names) as shop:
        shop.score(["commute", "lplus"])
        assert all(shop.query(name) for name in tour.names()[:12])
        assert [row["movie"] for row in shop.query("find-movie", words="item 3")] == [3]
        text = tour.find("more-like-this", shop.session.mapping).pasteable
        pasted = shop.session.run(text.replace("'1'", "'item 1'").replace("'blend'", "'commute'"))
        assert pasted[0]["movie"] == shop.query("more-like-this")[0]["movie"]
    found = rows("recommend", "42", "--genre", "thriller", "--exclude", "Item 1", *maps)
    assert sorted(row["movie"] for row in found) == ["2", "3", "4", "5"]
    assert set(found[0]["because"]) <= {"6", "7", "8"}
    assert {row["title"] for row in rows("explain", "42", "1", *maps)} >= {"Item 6", "Item 7"}
    assert len(rows("recommend", "--liked", "1", *maps)) == 7
    assert {row["method"] for row in rows("similar", "1", *maps)} == {"commute"}  # wrote SIMILAR


def test_a_method_that_cannot_take_new_ratings_still_leaves_them_out(graph, cli):
    graph.load(planted_tastes(users=24, movies=40, per_user=6))
    graph.score("dijkstra", top=2)
    first = graph.recommend("1", 1)[0]["movie"]
    graph.session.run(
        "MATCH (old:User {userId: '1'}), (m:Movie {movieId: $id}) "
        "CREATE (old)-[:RATED]->(m), (:User {userId: 'late'})-[:RATED]->(m)",
        {"id": first},
    )
    found = graph.recommend("1", 5)
    assert len(found) == 5
    assert first not in [row["movie"] for row in found]
    assert "neorec score -m dijkstra" in cli("recommend", "1").stderr
    assert {row["method"] for row in graph.recommend("late")} == {"similar"}


def test_a_deleted_movie_is_not_offered_by_the_model(graph):
    graph.load(planted_tastes(users=24, movies=40, per_user=6))
    graph.score("lplus", top=2)
    asked = [
        lambda: graph.recommend(liked="0"),
        lambda: graph.recommend("1"),
        lambda: graph.similar("0", 25),
    ]
    for ask in asked:
        first = ask()[0]["movie"]
        graph.session.run("MATCH (m:Movie {movieId: $id}) DETACH DELETE m", {"id": first})
        assert first not in [row["movie"] for row in ask()]
