import json
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec import NeorecError
from neorec.data.dataset import Dataset
from neorec.database.ingest import nodes, rated, removal
from neorec.database.ingest.tally import Tally
from neorec.database.mapping import Mapping
from tests.datasets import from_pairs, planted_tastes, random_graph
from tests.graph import empty, snapshot


def dataset(ratings, movies=None, users=None, **links):
    columns = ["user", "movie", "rating", "timestamp"][: len(ratings[0])]
    return Dataset.from_tables(
        pd.DataFrame(ratings, columns=columns),
        movies and pd.DataFrame(movies),
        users and pd.DataFrame(users),
        {kind: pd.DataFrame(pairs, columns=["movie", "name"]) for kind, pairs in links.items()},
    )


def values(graph, cypher):
    return [tuple(row.values()) for row in graph.session.run(cypher)]


def ratings_in(graph):
    return values(
        graph,
        "MATCH (u)-[r:RATED]->(m) RETURN u.userId, m.movieId, r.rating, r.timestamp"
        " ORDER BY u.userId, m.movieId",
    )


def test_the_graph_has_the_documented_schema(graph):
    graph.load(
        dataset(
            [("1", "0104257", 4.5, 881250949), ("1", "104257", None, None)],
            {"movie": ["0104257", "104257"], "title": ["Misérables"] * 2, "year": [1995, None]},
            {"user": ["1", "2"], "age": [24, None], "zip": ["01002", None]},
            genre=[("0104257", "Drama")],
            tag=[("104257", "=long")],
        )
    )
    properties = "MATCH (n:{}) RETURN n {{.*, neorec: 0}} AS n ORDER BY n.userId, n.movieId"
    assert [row["n"] for row in graph.session.run(properties.format("Movie"))] == [
        {"movieId": "0104257", "title": "Misérables", "year": 1995, "neorec": 0},
        {"movieId": "104257", "title": "Misérables", "neorec": 0},
    ]
    assert [row["n"] for row in graph.session.run(properties.format("User"))] == [
        {"userId": "1", "age": 24, "zip": "01002", "neorec": 0},
        {"userId": "2", "neorec": 0},
    ]
    assert (
        repr(ratings_in(graph)) == "[('1', '0104257', 4.5, 881250949), ('1', '104257', None, None)]"
    )
    assert values(graph, "MATCH (m:Movie {year: 1995}) RETURN valueType(m.year)") == [
        ("INTEGER NOT NULL",)
    ]
    assert values(
        graph, "MATCH (:Movie)-[r]->(n) RETURN type(r), labels(n), n.name ORDER BY n.name"
    ) == [
        ("TAGGED", ["Tag"], "=long"),
        ("IN_GENRE", ["Genre"], "Drama"),
    ]
    unique = values(graph, "SHOW CONSTRAINTS YIELD labelsOrTypes, properties")
    assert all(pair in unique for pair in [(["Tag"], ["name"]), (["Movie"], ["movieId"])])


def test_loading_twice_changes_nothing_whatever_the_batches(graph, monkeypatch):
    data = planted_tastes()
    assert graph.load(data).tallies["ratings"] == Tally(created=len(data.ratings))
    once = snapshot(graph)
    monkeypatch.setattr(rated, "BATCH", 333)
    monkeypatch.setattr(nodes, "BATCH", 50)
    assert all(
        tally == Tally(unchanged=tally.unchanged) for tally in graph.load(data).tallies.values()
    )
    assert snapshot(graph) == once
    empty(graph)
    graph.load(data)
    assert snapshot(graph) == once


def test_more_ratings_add_and_the_later_one_wins(graph):
    graph.load(
        dataset(
            [("a", "w", 1, 10), ("a", "x", 1, 10), ("a", "y", 1, 10), ("a", "z", 1, 10)],
            {"movie": ["w", "x"], "title": ["W", "X"], "year": [1990, 1991]},
            {"user": ["a"], "age": [30]},
            genre=[("x", "Drama")],
        )
    )
    more = [
        ("a", "w", 1, 10),
        ("a", "x", 5, 20),
        ("a", "y", 5, 5),
        ("a", "z", 5, None),
        ("b", "x", 2, 1),
    ]
    loaded = graph.load(
        dataset(more, {"movie": ["x"], "title": ["X, corrected"]}, genre=[("x", "War")])
    )
    assert loaded.tallies["ratings"] == Tally(created=1, updated=2, unchanged=1, kept=1)
    assert ratings_in(graph) == [more[0], more[1], ("a", "y", 1, 10), ("a", "z", 5, 10), more[4]]
    data = graph.export()
    assert data.movie_table.loc["x"].tolist() == ["X, corrected", 1991]
    assert data.user_table.loc["a", "age"] == 30
    assert list(data.links["genre"].names[:]) == ["Drama", "War"]


def test_a_data_set_in_two_overlapping_parts_equals_the_whole(graph):
    data = planted_tastes()
    share = np.random.default_rng(0).random(len(data.ratings))
    graph.load(data.where(share < 0.6))
    graph.load(data.where(share > 0.5))
    pd.testing.assert_frame_equal(graph.export().to_frame(), data.to_frame())


def other_titles():
    titles = {"movie": range(30), "title": [f"Other {m}" for m in range(30)]}
    return dataset([("stranger", 1)], titles)


def other_people():
    return dataset([(1, 1)], users={"user": range(30), "occupation": "another"})


def other_catalogue():
    return dataset([(user, f"tt{user}") for user in range(100)])


@pytest.mark.parametrize(
    "other", [other_titles(), other_people(), other_catalogue(), random_graph(1, 160, 80)]
)
def test_another_data_set_under_the_same_ids_is_refused_before_any_write(graph, other):
    graph.load(planted_tastes())
    before = snapshot(graph)
    with pytest.raises(NeorecError, match="replace=True"):
        graph.load(other)
    assert snapshot(graph) == before
    graph.load(other, add=True)
    assert snapshot(graph) != before


def test_replacing_leaves_no_trace_of_the_earlier_data(graph, monkeypatch):
    monkeypatch.setattr(removal, "BATCH", 300)
    monkeypatch.setattr(removal, "LIMIT", 200)
    graph.load(other_titles())
    fresh = snapshot(graph)
    graph.load(planted_tastes(), replace=True)
    graph.score("popular", top=3)
    graph.session.run("MATCH (m:Movie) SET m.cluster = 1, m.neorecAnalysis = ['cluster=1']")
    graph.load(other_titles(), replace=True)
    assert snapshot(graph) == fresh


def test_what_others_wrote_survives_a_load_and_a_replace(graph, caplog):
    graph.session.run("""
        CREATE (:User {userId: 'own'})-[:RATED {rating: 2}]->(:Movie {movieId: 'm', title: 'Mine'})
        CREATE (:Invoice {total: 3})
    """)
    movies = {"movie": ["m", "x", "y", "z"], "title": ["MINE!", "X", "Y", "Z"], "year": 2000}
    pairs = [("own", "m", 5), ("a", "x", 5), ("b", "y", 5), ("c", "z", 5), ("d", "z", 5)]
    tallies = graph.load(dataset(pairs, movies, genre=[("x", "Drama")])).tallies
    assert tallies["ratings"] == Tally(created=4, kept=1)
    graph.session.run("""
        MATCH (a {userId: 'a'}), (x {movieId: 'x'}), ({userId: 'b'})-[r]->(), (c {userId: 'c'})
        SET x.poster = 'x.png', r.review = 'fine', c:Admin
        CREATE (a)-[:RATED {rating: 1}]->(x), (a)-[:SCORE {method: 'theirs', run: '1'}]->(x)
    """)
    graph.load(from_pairs("new:n"), replace=True)
    found = "MATCH (n) WHERE NOT n:NeorecLoad RETURN labels(n), n {.*, neorec: null}"
    assert sorted(
        (sorted(labels), sorted((k, v) for k, v in properties.items() if v))
        for labels, properties in values(graph, found)
    ) == [
        (["Admin", "User"], [("userId", "c")]),
        (["Invoice"], [("total", 3)]),
        (["Movie"], [("movieId", "m"), ("title", "Mine")]),
        (["Movie"], [("movieId", "n")]),
        (["Movie"], [("movieId", "x"), ("poster", "x.png")]),
        (["Movie"], [("movieId", "y")]),
        *((["User"], [("userId", user)]) for user in ("a", "b", "new", "own")),
    ]
    found = "MATCH (u)-[r]->() RETURN u.userId, type(r), properties(r) ORDER BY u.userId, type(r)"
    assert values(graph, found) == [
        ("a", "RATED", {"rating": 1}),
        ("a", "SCORE", {"method": "theirs", "run": "1"}),
        ("b", "RATED", {"review": "fine", "neorec": False}),
        ("new", "RATED", {"neorec": False}),
        ("own", "RATED", {"rating": 2}),
    ]
    assert "5 nodes stay" in caplog.text


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (dataset([("u" * 5000, "x")]), "longer than 4,000 bytes"),
        (dataset([("a", "x")], {"movie": ["x"], "neorec": [1]}), "cannot be named 'neorec'"),
        (dataset([("a", "x")], Movie=[("x", "A")]), "would share the label :Movie"),
    ],
)
def test_input_that_cannot_be_stored_deletes_nothing(graph, bad, message):
    graph.load(from_pairs("a:x"))
    before = snapshot(graph)
    with pytest.raises(NeorecError, match=message):
        graph.load(bad, replace=True)
    assert snapshot(graph) == before


def test_a_load_joins_a_graph_with_integer_keys_and_no_index(graph):
    graph.session.run("CREATE (:Reader {userId: 42})-[:RATED]->(:Book {movieId: 7})")
    with neorec.connect(mapping={"user": "Reader", "movie": "Book"}) as books:
        books.load(from_pairs("42:7 42:8 43:7"))
        with pytest.raises(NeorecError, match="is an integer, and the movie '007' is not"):
            books.load(from_pairs("42:007"), replace=True)
    assert [row[:2] for row in ratings_in(graph)] == [(42, 7), (42, 8), (43, 7)]
    indexes = values(graph, "SHOW INDEXES YIELD labelsOrTypes, owningConstraint")
    assert (["Reader"], None) in indexes


def test_a_score_of_labels_that_have_no_nodes_puts_no_rule_on_them(graph):
    mistaken = neorec.connect(mapping={"user": "Guest", "movie": "Dish"})
    with mistaken, pytest.raises(NeorecError, match="no :Dish nodes"):
        mistaken.score("popular")
    indexed = values(graph, "SHOW RANGE INDEXES YIELD labelsOrTypes")
    assert "NeorecLock" in str(indexed)
    assert "Guest" not in str(indexed) and "Dish" not in str(indexed)


def test_awkward_names_stay_text(graph):
    text = "`) DETACH DELETE n // ' \" $x {{0}} \\u0060 \\ [red] <script> :User .title {}"
    roles = [field.name for field in fields(Mapping) if isinstance(field.default, str)]
    roles.remove("scale")
    data = dataset(
        [(text, text, 4, 9)],
        {"movie": [text], "title": [text], "year": [1999], text: [text]},
        genre=[(text, text)],
    )
    with neorec.connect(mapping={role: text.format(role) for role in roles}) as odd:
        odd.load(data)
        odd.load(data, replace=True)
        back = odd.export()
    pd.testing.assert_frame_equal(back.to_frame(), data.to_frame())
    assert back.movie_table.to_dict("records") == [{"title": text, "year": 1999, text: text}]
    assert list(back.links["genre"].names[:]) == [text]
    assert values(graph, "MATCH (u)-[r]->()-->() RETURN labels(u), type(r)") == [
        ([text.format("user")], text.format("rated"))
    ]


def test_holds_other_data(graph):
    data = planted_tastes()
    assert not graph.holds_other_data(data)
    graph.load(data)
    graph.score("popular", top=3)
    assert not graph.holds_other_data(data)
    assert graph.holds_other_data(planted_tastes(seed=1))
    graph.session.run("MATCH (u {userId: '1'}), (m {movieId: '2'}) CREATE (u)-[:RATED]->(m)")
    assert graph.holds_other_data(data)


def test_the_command_accounts_for_every_row(graph, cli, tmp_path):
    (tmp_path / "r.csv").write_text("user,movie,rating\na,x,1\na,x,2\nb,x,3\n")
    assert "merged" in cli("load", "r.csv").stdout
    rows = json.loads(cli("load", "r.csv", "--format", "json").stdout)
    assert {row["what"]: row["unchanged"] for row in rows} == {
        "users": 2,
        "movies": 1,
        "ratings": 2,
    }


def test_replace_validates_and_then_confirms(graph, cli, tmp_path, monkeypatch):
    graph.load(from_pairs("a:x"))
    before = snapshot(graph)
    (tmp_path / "bad.csv").write_text("user,movie,rating\nb,y,3\nb,z,good\n")
    (tmp_path / "good.csv").write_text("user,movie\nb,y\n")
    assert cli("load", "bad.csv", "--replace", "--yes").returncode == 1
    monkeypatch.setattr("typer.confirm", lambda *question, **options: False)
    assert "--yes" in cli("load", "good.csv", "--replace").stderr
    assert snapshot(graph) == before
    assert cli("load", "good.csv", "--replace", "--yes").returncode == 0
    assert ratings_in(graph) == [("b", "y", None, None)]


def test_a_dry_run_needs_no_server(cli, tmp_path):
    (tmp_path / "r.csv").write_text("Customer,Product\na,x\n")
    result = cli("load", "r.csv", "--dry-run", "--env-file", "absent")
    assert result.returncode == 0
    assert "Customer" in result.stdout


def test_movielens_100k_loads_and_then_refuses_the_other_releases(graph, real_data):
    data = neorec.read(real_data("ml-100k"))
    graph.load(data)
    back = graph.export()
    assert (len(back.users), len(back.movies), len(back.ratings)) == (943, 1682, 100_000)
    pd.testing.assert_frame_equal(back.to_frame(), data.to_frame())
    small = neorec.read(real_data("ml-latest-small"))
    for other in small, Dataset.from_tables(small.to_frame()):
        with pytest.raises(NeorecError, match="replace=True"):
            graph.load(other)
