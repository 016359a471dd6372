"""`neorec init` on generated graphs in the shapes of Neo4j's two best-known examples."""

import csv
import json
import tomllib
from pathlib import Path

NORTHWIND = """
UNWIND range(0, 3) AS i
CREATE (:Category {categoryID: toString(i), categoryName: 'Shelf ' + i, description: 'Food'}),
  (:Supplier {supplierID: toString(i), companyName: 'Maker ' + i, country: 'UK'});
UNWIND range(0, 19) AS i
MATCH (c:Category {categoryID: toString(i % 4)}), (s:Supplier {supplierID: toString(i / 5)})
CREATE (s)-[:SUPPLIES]->(:Product {productID: toString(i), productName: 'Ware ' + i,
  categoryID: c.categoryID, unitPrice: 2.5 * i, discontinued: i = 3})-[:PART_OF]->(c);
UNWIND range(0, 23) AS i
CREATE (c:Customer {customerID: 'C' + i, companyName: 'Shop ' + i, country: ['UK', 'DE'][i % 2]})
WITH c, i UNWIND range(1, 3) AS j
CREATE (c)-[:PURCHASED]->(o:Order {orderID: i + '-' + j, customerID: c.customerID, freight: '3.5',
  orderDate: '1996-0' + j + '-04 00:00:00.000', shippedDate: 'NULL',
  requiredDate: '1997-01-01 00:00:00.000'})
WITH o, i, j UNWIND [0, j] AS k
MATCH (p:Product {productID: toString((i + 4 * k + k / 3) % 20)})
CREATE (o)-[:ORDERS {quantity: 1 + k, unitPrice: '14.00', discount: '0'}]->(p)
"""
RECOMMENDATIONS = """
UNWIND range(0, 3) AS i
CREATE (:Genre {name: 'Genre ' + i}), (:Actor:Person {name: 'Actor ' + i, tmdbId: 'a' + i}),
  (:Director:Person {name: 'Director ' + i, tmdbId: 'd' + i});
UNWIND range(0, 19) AS i
MATCH (g:Genre {name: 'Genre ' + i % 4}), (a:Actor {tmdbId: 'a' + i / 5}),
  (d:Director {tmdbId: 'd' + i % 3})
CREATE (m:Movie {movieId: toString(i), imdbId: '00' + i, title: 'Film ' + i, year: 1980 + i,
  plot: 'A story of ' + g.name, languages: ['English'], runtime: 90 + i, poster: 'p' + i,
  plotEmbedding: [sin(i), cos(i)]}),
  (m)-[:IN_GENRE]->(g), (a)-[:ACTED_IN {role: 'Lead'}]->(m), (d)-[:DIRECTED]->(m);
UNWIND range(0, 23) AS i
CREATE (u:User {userId: toString(i), name: 'Generated viewer ' + i})
WITH u, i UNWIND [0, 4, 8, 1] AS k
MATCH (m:Movie {movieId: toString((i + k) % 20)})
CREATE (u)-[:RATED {rating: CASE k WHEN 1 THEN 1.5 ELSE 5 - k / 8.0 END, timestamp: 1e9 + k}]->(m)
"""


def built(graph, script):
    for statement in script.split(";"):
        graph.session.run(statement)


def proposal(cli, *options):
    ended = cli("init", "--yes", *options)
    assert ended.returncode == 0, ended.stderr
    return tomllib.loads(Path("neorec.toml").read_text())["graph"]


def assert_explained_lists(cli, user):
    scored = cli("score", "-m", "blend")
    assert scored.returncode == 0, scored.stderr
    offers = json.loads(cli("recommend", user, "-k", 3, "--format", "json").stdout)
    assert len(offers) == 3 and all(offer["because"] for offer in offers)


def test_northwind(graph, cli):
    built(graph, NORTHWIND)
    assert "neorec init" in cli("score").stderr
    assert proposal(cli) == {
        "user": "Customer",
        "user_key": "customerID",
        "movie": "Product",
        "movie_key": "productID",
        "title": "productName",
        "rated": "PURCHASED>ORDERS",
        "timestamp": "orderDate",
        "rating": "quantity",
        "scale": "counts",
        "repeats": True,
        "genre": "Category",
        "genre_key": "categoryName",
        "in_genre": "PART_OF",
        "links": ["SUPPLIES"],
        "movie_attributes": ["discontinued", "unitPrice"],
    }
    assert_explained_lists(cli, "C1")


def test_the_recommendations_example(graph, cli):
    built(graph, RECOMMENDATIONS)
    found = proposal(cli)
    assert [found[key] for key in ("user", "rated", "movie", "movie_key", "scale", "repeats")] == [
        *("User", "RATED", "Movie", "movieId", "1..5", False)
    ]
    assert (found["links"], found["text"]) == (["ACTED_IN", "DIRECTED"], ["plot"])
    assert found["movie_attributes"] == ["languages", "plotEmbedding", "runtime"]
    assert_explained_lists(cli, "1")


def test_a_shop_with_several_kinds_and_a_file_that_is_already_there(graph, cli):
    built(
        graph,
        "CREATE (a:Person {id: 1}), (b:Person {id: 2}), (x:Item {sku: 'x'}), (y:Item {sku: 'y'}),"
        " (a)-[:KNOWS]->(b), (a)-[:BLOCKED]->(b), (a)-[:VIEWED]->(x), (b)-[:VIEWED]->(x),"
        " (a)-[:VIEWED]->(y), (a)-[:CARTED]->(y), (b)-[:BOUGHT]->(y), (b)-[:RETURNED]->(x),"
        " (x)-[:IN]->(s:Shelf)-[:PARENT]->(:Shelf), (y)-[:IN]->(s)",
    )
    Path("neorec.toml").write_text("[methods.bpr]\nfactors = 8")
    assert cli("init").returncode == 1  # nobody answers the question
    found = proposal(cli)
    assert (found["rated"], found["friends"]) == (["BOUGHT", "CARTED", "VIEWED"], ["KNOWS"])
    assert found["links"] == ["IN", "IN>PARENT"]
    written = Path("neorec.toml").read_text()
    assert "has a [graph] already" in cli("init", "--yes").stderr
    assert Path("neorec.toml").read_text() == written and "factors = 8" in written


def test_an_empty_graph(graph, cli):
    assert "no relationships" in cli("init", "--yes").stderr


def test_the_real_northwind_as_neo4js_tutorial_builds_it(graph, cli, real_data):
    steps = {
        "products": "CREATE (n:Product) SET n = row, n.unitPrice = toFloat(row.unitPrice),"
        " n.unitsInStock = toInteger(row.unitsInStock), n.discontinued = row.discontinued <> '0'",
        "categories": "CREATE (n:Category) SET n = row WITH n"
        " MATCH (p:Product {categoryID: n.categoryID}) CREATE (p)-[:PART_OF]->(n)",
        "suppliers": "CREATE (n:Supplier) SET n = row WITH n"
        " MATCH (p:Product {supplierID: n.supplierID}) CREATE (n)-[:SUPPLIES]->(p)",
        "customers": "CREATE (n:Customer) SET n = row",
        "orders": "CREATE (n:Order) SET n = row WITH n"
        " MATCH (c:Customer {customerID: n.customerID}) CREATE (c)-[:PURCHASED]->(n)",
        "order-details": "MATCH (o:Order {orderID: row.orderID}), (p:Product {productID:"
        " row.productID}) CREATE (o)-[r:ORDERS]->(p)"
        " SET r = row, r.quantity = toInteger(r.quantity)",
    }
    for name, step in steps.items():
        lines = (real_data("northwind") / f"{name}.csv").read_text("utf-8").splitlines()
        rows = [{k: x for k, x in row.items() if k} for row in csv.DictReader(lines)]
        graph.session.run(f"UNWIND $rows AS row {step}", {"rows": rows})
    found = proposal(cli)
    assert (found["rated"], found["timestamp"]) == ("PURCHASED>ORDERS", "orderDate")
    assert_explained_lists(cli, "ALFKI")
