"""An emptied database for each test that asks for one."""

import pytest

import neorec


@pytest.fixture
def graph(neo4j_server, tmp_path, monkeypatch):
    """A connected Graph with no nodes. The `cli` fixture and child processes reach the same one."""
    for name in ("uri", "username", "password", "database"):
        monkeypatch.setenv(f"NEO4J_{name.upper()}", getattr(neo4j_server, name))
    monkeypatch.setenv("NEOREC_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    with neorec.connect() as graph:
        empty(graph)
        yield graph


def empty(graph):
    """Indexes stay, since dropping them would have the server plan every statement anew."""
    graph.session.run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 50000 ROWS")
    graph.session.run("MATCH (n) DETACH DELETE n")
    graph.session.forget_keys()


def snapshot(graph):
    """Every node and relationship, in a form that is equal for equal graphs."""
    nodes = {
        row["id"]: repr((sorted(row["labels"]), sorted(row["properties"].items())))
        for row in graph.session.run(
            "MATCH (n) RETURN elementId(n) AS id, labels(n) AS labels, properties(n) AS properties"
        )
    }
    relationships = [
        (nodes[row["start"]], row["type"], repr(sorted(row["values"].items())), nodes[row["end"]])
        for row in graph.session.run(
            "MATCH (a)-[r]->(b) RETURN elementId(a) AS start, type(r) AS type,"
            " properties(r) AS values, elementId(b) AS end"
        )
    ]
    return sorted(nodes.values()), sorted(relationships)
