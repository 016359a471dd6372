import threading

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec import NeorecError
from neorec.database import export
from tests.datasets import from_pairs, planted_tastes
from tests.graph import snapshot

SHOP = {
    "user": "Customer",
    "user_key": "id",
    "movie": "Product",
    "movie_key": "sku",
    "rated": "BOUGHT",
}


def rows(data):
    return data.to_frame().astype(object).replace(np.nan, None).values.tolist()


def linked(data, kind):
    movie, name = data.links[kind].matrix.nonzero()
    return sorted(zip(data.movies[movie], data.links[kind].names[name], strict=True))


def test_what_was_loaded_comes_back(graph, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 300)
    monkeypatch.setattr(export.nodes, "NODES", 70)
    data = planted_tastes()
    graph.load(data)
    back = graph.export()
    pd.testing.assert_frame_equal(back.to_frame(), data.to_frame())
    pd.testing.assert_frame_equal(back.movie_table, data.movie_table, check_dtype=False)
    pd.testing.assert_frame_equal(back.user_table, data.user_table)
    assert linked(back, "genre") == linked(data, "genre")
    assert back.ratings.scale.high == 5


def test_some_users_and_some_values(graph):
    data = planted_tastes()
    graph.load(data)
    assert list(graph.export(ratings=False).to_frame()) == ["user", "movie", "timestamp"]
    some = graph.export([7, "12", "7"], timestamps=False)
    assert rows(some) == [row[:3] for row in rows(data) if row[0] in ("7", "12")]
    assert len(some.movies) == len(data.movies)
    assert len(graph.export([]).users) == 0
    with pytest.raises(NeorecError, match="no user 'nobody'"):
        graph.export(["7", "nobody"])


def test_a_rating_made_in_cypher_counts(graph):
    graph.load(from_pairs("a:x:3", movies="y"))
    graph.session.run("MATCH (m {movieId: 'y'}) CREATE (:User {userId: 'b'})-[:RATED]->(m)")
    assert rows(graph.export()) == [["a", "x", 3], ["b", "y", None]]


def test_integer_keys_and_parallel_relationships_with_no_index(graph):
    graph.session.run("""
        CREATE (a:Customer {id: 42, email: 'private'}), (x:Product {sku: 7}), (y:Product {sku: 10})
        CREATE (a)-[:BOUGHT {rating: 5, timestamp: 1}]->(x)
        CREATE (a)-[:BOUGHT {rating: 2, timestamp: 9}]->(x)
        CREATE (a)-[:BOUGHT]->(y), (a)-[:BOUGHT]->(:Voucher {sku: 8})
    """)
    before = snapshot(graph)
    with neorec.connect(mapping=SHOP) as shop:
        assert rows(shop.export()) == [["42", "10", None, None], ["42", "7", 2, 9]]
        assert rows(shop.export(["42"])) == rows(shop.export())
        assert shop.export().user_table.columns.empty
        assert [shop.session.user_key(id) for id in ("42", "042", "9" * 19)] == [
            42,
            "042",
            "9" * 19,
        ]
    assert snapshot(graph) == before


def test_the_recommendations_example_needs_no_configuration(graph):
    graph.session.run("""
        CREATE (u:User {userId: '1', name: 'Viewer 1'}),
          (x:Movie {movieId: '1', title: 'Toy Story', year: 1995, languages: ['English']}),
          (y:Movie {movieId: '2', title: 1984}), (a:Actor:Person {name: 'Namesake'}),
          (b:Actor:Director:Person {name: 'Namesake'}), (none:Genre {name: '(no genres listed)'}),
          (u)-[:RATED {rating: 4.5, timestamp: 1260759144}]->(x),
          (x)-[:IN_GENRE]->(:Genre {name: 'Comedy'}), (y)-[:IN_GENRE]->(none),
          (a)-[:ACTED_IN {role: 'Woody'}]->(x), (a)-[:ACTED_IN]->(y), (b)-[:ACTED_IN]->(y),
          (b)<-[:DIRECTED]-(x)
    """)
    data = graph.export()
    assert rows(data) == [["1", "1", 4.5, 1260759144]]
    assert list(data.titles) == ["Toy Story", "1984"]
    assert list(data.years == 1995) == [True, False]
    assert (list(data.links), linked(data, "genre")) == (["genre"], [("1", "Comedy")])

    with neorec.connect(mapping={"links": "ACTED_IN,DIRECTED", "user_attributes": "name"}) as wider:
        data = wider.export()
    assert sorted(data.links["ACTED_IN"].matrix.sum(axis=0)) == [1, 2]
    assert linked(data, "DIRECTED") == [("1", "Namesake")]
    assert list(data.user_table["name"]) == ["Viewer 1"]


def test_values_in_other_forms(graph):
    graph.session.run("""
        CREATE (u:User {userId: 'a'}) WITH u
        UNWIND [
          ['1', '4.5', 86400], ['2', 4, 1700000000000], ['3', 0.0 / 0, date('1970-01-03')],
          ['4', '', datetime('1970-01-01T02:00:00.123456789+01:00[Europe/Paris]')],
          ['5', 1.0, '1970-01-01 00:01:00'], ['6', null, localdatetime('1970-01-01T00:00:07')]
        ] AS row
        CREATE (u)-[:RATED {rating: row[1], timestamp: row[2]}]->(:Movie {movieId: row[0]})
    """)
    ratings = graph.export().ratings
    np.testing.assert_array_equal(ratings.rating, [4.5, 4, np.nan, np.nan, 1, np.nan])
    np.testing.assert_allclose(ratings.timestamp, [86400, 1.7e9, 172800, 3600.123456, 60, 7])


def test_nodes_without_a_key_are_left_out_and_counted(graph, caplog):
    graph.load(from_pairs("a:x"))
    graph.session.run(
        "MATCH (u:User), (m:Movie) CREATE (:User)-[:RATED]->(m), (u)-[:RATED]->(:Movie)"
    )
    assert rows(graph.export()) == [["a", "x"]]
    assert "1 :User nodes with no userId" in caplog.text


@pytest.mark.parametrize(
    ("cypher", "mapping", "message"),
    [
        ("RETURN 1", {}, "no :Movie nodes. Load data with `neorec load`"),
        (
            "CREATE (:Customer {id: 1}), (:Product {code: 1})",
            SHOP,
            "They have: code.*'movie_key': 'NAME'",
        ),
        (
            "CREATE (:Customer {id: 1})-[:VIEWED]->(:Product {sku: 1})",
            SHOP,
            "VIEWED.*'rated': 'TYPE'",
        ),
        (
            "CREATE (:Product {sku: 1}), (:Product {sku: 1})",
            SHOP,
            "Several :Product nodes have the sku 1",
        ),
        ("CREATE (:Product {sku: 1}), (:Product {sku: '2'})", SHOP, "all text or all integers"),
        (
            "CREATE (:Customer {id: 1})-[:BOUGHT {rating: 'good'}]->(:Product {sku: 1})",
            SHOP,
            "'good', which is not a number",
        ),
        (
            "CREATE (:Customer {id: 1})-[:BOUGHT {timestamp: 'noon'}]->(:Product {sku: 1})",
            SHOP,
            "'noon', which is not a time",
        ),
        (
            "CREATE (:Customer {id: 1})-[:BOUGHT]->(:Product {sku: 1})",
            SHOP | {"links": "MADE"},
            "no .*:MADE.*It has: .*BOUGHT",
        ),
    ],
)
def test_a_graph_that_cannot_be_read_gets_the_remedy(graph, cypher, mapping, message):
    graph.session.run(cypher)
    with neorec.connect(mapping=mapping) as own, pytest.raises(NeorecError, match=message):
        own.export()


def test_writes_during_an_export_do_not_break_it(graph):
    data = planted_tastes()
    graph.load(data)
    done = threading.Event()

    def churn():
        while not done.is_set():
            graph.session.run("""
                MATCH (u:User {userId: '1'}), (m:Movie {movieId: '1'})
                UNWIND range(1, 20) AS i
                CREATE (u)-[:RATED {rating: 1}]->(:Movie {movieId: 'new' + i, passing: true}),
                  (:User {userId: 'new' + i, passing: true})-[:RATED {rating: 1}]->(m)
            """)
            graph.session.run("MATCH (n {passing: true}) DETACH DELETE n")

    writer = threading.Thread(target=churn)
    writer.start()
    try:
        exports = [rows(graph.export()) for _ in range(15)]
    finally:
        done.set()
        writer.join()
    for found in exports:
        assert [row for row in found if "new" not in row[0] + row[1]] == rows(data)
