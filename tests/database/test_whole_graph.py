"""Scales, kinds of event, repeats, paths, friends and content, into the graph and out again."""

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec.database import history
from neorec.database.ingest import rated
from neorec.errors import InvalidInput, NotFound
from neorec.evaluation import folds_of
from neorec.serving.histories import Translator
from neorec.sources.history import read_history
from tests.graph import snapshot
from tests.sources.test_events import MOVIES, log
from tests.sources.test_scales import STARS, TENS, table
from tests.sources.views import linked, rows

EVENTS = log(
    "a:x:view:1 a:x:view:1 a:x:buy:3 a:x:buy:4 a:y:view:5 b:x:buy:2 b:y:buy:6 b:z:buy:6 c:y:view:7"
)
FRIENDS = pd.DataFrame({"user": ["a", "d"], "friend": ["b", "b"]})
ORDERS = """
CREATE (a:Customer {id: 1, tier: 'gold'}), (b:Customer {id: 2}), (a)<-[:FOLLOWS]-(b),
  (x:Product {sku: 'x', about: 'A mug', price: 2.5, sold: true, made: ['UK', 'FR'], v: [0.5, 1.0]}),
  (y:Product {sku: 'y'}), (z:Product {sku: 'z'}),
  (x)-[:IN]->(cups:Shelf {name: 'Cups'})-[:PARENT]->(home:Shelf {shelfName: 'Home'}),
  (y)-[:IN]->(:Shelf {name: 'Rugs'})-[:PARENT]->(home), (:Shelf {name: 'Mugs'})-[:PARENT]->(cups),
  (a)<-[:PLACED_BY]-(o:Order {at: date('1970-01-02')})-[:HAS {quantity: 2}]->(x), (o)-[:HAS]->(y),
  (a)<-[:PLACED_BY {at: 5}]-(:Order)-[:HAS {quantity: 1}]->(x),
  (b)<-[:PLACED_BY]-(:Order)-[:HAS {quantity: 3}]->(y), (b)-[:SAW {at: 9}]->(z)
"""
SHOP = {
    "user": "Customer",
    "user_key": "id",
    "movie": "Product",
    "movie_key": "sku",
    "rated": ["<PLACED_BY>HAS", "SAW"],
    "rating": "quantity",
    "timestamp": "at",
    "friends": ["FOLLOWS"],
    "links": ["IN>PARENT"],
    "text": ["about"],
    "movie_attributes": ["price", "sold", "made", "v"],
    "user_attributes": ["tier"],
    "repeats": True,
}


def shop(**options):
    return neorec.read(EVENTS, movies=MOVIES, friends=FRIENDS, **options)


def count(graph, type):
    return graph.session.run(f"MATCH ()-[r:{type}]->() RETURN count(r) AS n")[0]["n"]


@pytest.mark.parametrize("repeats", [False, True])
def test_what_is_loaded_comes_back_with_no_mapping(graph, repeats):
    data = shop(repeats=repeats)
    graph.load(data)
    with neorec.connect() as other:
        back = other.export()
    assert [(*row[:3], row[3].lower()) for row in rows(back)] == rows(data)
    assert (back.repeats, count(graph, "BUY"), count(graph, "VIEW")) == (repeats, 4 + repeats, 4)
    assert (back.histories.friends != data.histories.friends).nnz == 0
    assert (back.texts.tolist(), linked(back, "ACTORS")) == (
        data.texts.tolist(),
        linked(data, "actors"),
    )
    assert set(back.movie_attributes) == set(data.movie_attributes)
    np.testing.assert_array_equal(back.vectors["plotEmbedding"], data.vectors["plotEmbedding"])


def test_loading_again_adds_only_new_occurrences_and_replacing_leaves_nothing(graph, monkeypatch):
    plain = neorec.read(table(STARS))
    graph.load(plain)
    expected = snapshot(graph)
    monkeypatch.setattr(rated, "BATCH", 1)
    graph.load(shop(repeats=True), replace=True)
    loaded = snapshot(graph)
    assert not any(row["created"] for row in graph.load(shop(repeats=True)).rows)
    assert snapshot(graph) == loaded
    graph.load(log("a:x:view:1 a:x:view:1 a:x:view:1 a:x:view:8"))
    graph.load(log("a:x:buy:9").drop(columns="event"))
    assert (count(graph, "BUY"), count(graph, "VIEW"), graph.session.mapping.rated) == (6, 6, "BUY")
    graph.load(plain, replace=True)
    assert snapshot(graph) == expected


def test_a_later_file_without_the_goal_does_not_change_it(graph):
    graph.load(shop())
    graph.load(log("a:z:view:8 a:z:checkout:9"))
    assert graph.session.mapping.events == ("BUY", "VIEW", "CHECKOUT")
    graph.load(shop(goal="view"))
    assert graph.session.mapping.events == ("VIEW", "BUY", "CHECKOUT")


def test_repeats_are_not_loaded_on_top_of_their_own_totals(graph):
    bought = log("a:x:buy:1 a:x:buy:2 b:x:buy:3").drop(columns="event").assign(quantity=[2, 3, 1])
    graph.load(bought)
    with pytest.raises(InvalidInput, match="would count twice"):
        graph.load(neorec.read(bought, repeats=True))
    graph.load(neorec.read(bought, repeats=True), replace=True)
    graph.load(neorec.read(bought, repeats=True))
    assert graph.export().events.rating.tolist() == [2, 3, 1]


def test_every_kind_and_friends_count_in_scores_and_in_what_has_changed(graph):
    graph.load(shop())
    graph.score("lplus")
    offers = {user: {row["movie"] for row in graph.query("top", userId=user)} for user in "acd"}
    assert offers == {"a": {"y", "z"}, "c": {"x", "y", "z"}, "d": {"x", "y", "z"}}
    graph.session.run(
        "MATCH (a:User {userId: 'a'})-[v:VIEW]->(y {movieId: 'y'}), (c {userId: 'c'}),"
        " (d {userId: 'd'}) CREATE (a)-[:BUY {timestamp: 5}]->(y), (c)-[:FRIEND]->(d) DELETE v"
    )
    assert [graph.status()[1][key] for key in ("state", "changed")] == ["stale", 3]
    assert graph.refresh()[0]["users"] == 3
    assert [row["movie"] for row in graph.query("top", userId="a")] == ["z"]


def test_a_model_of_a_file_knows_its_kinds_by_their_types_in_the_graph(graph):
    names = {"event": {"buy": "4", "view": "1"}}
    data = neorec.read(EVENTS.replace(names), goal="4")
    graph.load(data)
    graph.publish(model := neorec.fit("lplus", data))
    assert [row["movie"] for row in graph.recommend("a")] == model.recommend("a")["movie"].tolist()


def test_paths_and_properties_of_a_graph_in_place(graph):
    graph.session.run(ORDERS)
    with neorec.connect(mapping=SHOP) as mapped:
        data, late = mapped.export(), mapped.export(users=[2])
        now = history.read(mapped.session, ["2", "3"]).users
        assert [user.id for user in now] == ["2"]
    goal = SHOP["rated"][0]
    assert rows(data) == [
        ("1", "x", 1, 5, goal),
        ("1", "x", 2, 86_400, goal),
        ("1", "y", None, 86_400, goal),
        ("2", "y", 3, None, goal),
        ("2", "z", None, 9, "SAW"),
    ]
    assert linked(data, "IN>PARENT") == [("x", "Home"), ("y", "Home")]
    assert linked(data, "made") == [("x", "FR"), ("x", "UK")]
    assert data.movie_attributes.loc["x"].to_dict() == {"price": 2.5, "sold": True}
    assert (data.texts["x"], data.vectors["v"][0].tolist()) == ("A mug", [0.5, 1])
    assert str(data.events.scale) == "counts"
    expected = data.histories[np.array([1])]
    for found in data.adopt(late).histories, Translator(data, data.events.scale).histories(now):
        assert found.friends.toarray().tolist() == [[1, 0]]
        assert found.walked.edges.toarray().tolist() == [[0, 1, 1]]
        np.testing.assert_array_equal(found.events.timestamp, expected.events.timestamp)


@pytest.mark.parametrize("repeats", [False, True])
def test_the_shipped_queries_follow_a_path_and_repeats(graph, repeats):
    graph.session.run(ORDERS)
    with neorec.connect(mapping=SHOP | {"repeats": repeats}) as mapped:
        mapped.score("lplus")
        expected = {"x", "y", "z"} if repeats else {"z"}
        assert {row["movie"] for row in mapped.query("top", userId=1)} == expected
        assert {row["movie"] for row in mapped.recommend(1)} == expected
        assert set(mapped.query("methods", userId=1)[0]["titles"]) == expected
        assert mapped.query("why", userId=1) and mapped.query("why-paths", userId=1)
        assert {row["movie"] for row in mapped.query("late-user", userId=1)} <= expected
        assert [row["movie"] for row in mapped.query("popular")] == ["x", "y"]
        assert mapped.query("graph") and mapped.query("clusters")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"user": "Shopper"}, "no :Shopper nodes. It has: Customer, Order, Product.*neorec init"),
        ({"rated": ["<PLACED_BY>HAS", "SEEN"]}, r"no \(:Customer\)-\[:SEEN\]->.*\[:SAW\]"),
        ({"rated": "PLACED_BY>HAS"}, r"\(:Order\)-\[:PLACED_BY\]->\(:Customer\)"),
        ({"links": ["IN>PARENTS"]}, r"\(:Product\)-\[:IN\]->\(:Shelf\)"),
        ({"friends": ["FOLLOWS", "KNOWS"]}, r"KNOWS.*\[:FOLLOWS\]"),
        ({"text": ["blurb"]}, "No :Product node has a blurb property. They have: about, made"),
        ({"user_attributes": ["rank"]}, "They have: id, tier"),
        ({"timestamp": "when"}, "has a when property. They have: at, quantity"),
    ],
)
def test_an_unknown_name_is_refused_with_those_that_exist(graph, entry, message):
    graph.session.run(ORDERS)
    with neorec.connect(mapping=SHOP | entry) as mapped, pytest.raises(NotFound, match=message):
        mapped.export()


def test_the_scale_is_stored_and_shown_and_a_few_more_values_do_not_move_it(graph, cli):
    graph.load(table(STARS, "plays"))
    graph.load(table({4: 1, 5: 1}).assign(user="b"))
    assert str(graph.export().events.scale) == "counts"
    assert "read as counts" in cli("score", "-m", "popular").stderr
    assert [row["scale"] for row in graph.status()] == ["counts", "counts"]
    with pytest.raises(InvalidInput, match="are counts, and these seem to be stars from 1 to 10"):
        graph.load(table(TENS).assign(user="c"))
    graph.load(neorec.read(table(TENS).assign(user="c"), scale="0..10"))
    assert str(graph.export(users=[]).events.scale) == "0..10"


def test_a_graph_in_place_is_decided_or_asked_about(graph):
    graph.session.run(
        "CREATE (u:User {userId: 'a'}) WITH u UNWIND range(0, 39) AS i CREATE (u)-[:RATED"
        " {rating: toInteger(i > 9), weight: 3 + i % 3 + toInteger(i % 6 = 0)}]"
        "->(:Movie {movieId: i})"
    )
    assert graph.export(ratings=False).edges.nnz == 30
    asked = pytest.raises(InvalidInput, match=r"could be stars.*'scale': 'counts'")
    with neorec.connect(mapping={"rating": "weight"}) as mapped, asked:
        mapped.export()
    with neorec.connect(mapping={"rating": "weight", "scale": "1..10"}) as mapped:
        assert mapped.export().ratings.liked.sum() == 0


def test_a_history_finds_films_by_the_imdb_id_of_a_graph_in_place(graph):
    graph.session.run(
        "CREATE (:User {userId: 1})-[:RATED {rating: 5}]->(:Movie {movieId: 7, imdbId: 133093}),"
        " (:Movie {movieId: 8})"
    )
    export = pd.DataFrame({"Const": ["tt0133093"], "Your Rating": [8]})
    assert rows(read_history(export, graph.export(users=[])).data)[0][:2] == ("you", "7")


@pytest.mark.parametrize("split", ["random:1", "time:0.4", "cold:0.5"])
def test_a_split_of_the_database_hides_the_same_tags(graph, split):
    ratings = log("a:x:r:1 a:y:r:4 b:x:r:2 b:y:r:3 b:z:r:5").drop(columns="event")
    tags = ratings.assign(tag=list("pqrst"))
    tags.loc[5], tags.loc[6] = ["?", "x", "9", "late"], [None, "x", None, "plain"]
    data = neorec.read(ratings, tags=tags)
    graph.load(data)
    [ours], [theirs] = folds_of(data, split), folds_of(graph.export(), split)
    assert linked(ours.train, "tag") == linked(theirs.train, "tag") != linked(data, "tag")
