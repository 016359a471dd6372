"""`--write`, on a real Neo4j."""

import json
from pathlib import Path

import pandas as pd
import pytest

from neorec import NeorecError
from neorec.database import annotations
from tests.analysis.test_map import content_of
from tests.datasets import planted_tastes
from tests.graph import snapshot


@pytest.fixture
def loaded(graph):
    graph.load(planted_tastes(users=40, movies=24, per_user=6))
    return graph


def stored(graph, name):
    rows = graph.session.run(
        "MATCH (n) WHERE n[$name] IS NOT NULL RETURN labels(n)[0] AS label,"
        " coalesce(n.movieId, n.userId, n.name) AS id, n[$name] AS value",
        {"name": name},
    )
    return {(row["label"], row["id"]): row["value"] for row in rows}


def clustering(**clusters):
    table = pd.DataFrame({"label": "Movie", "id": [id[1:] for id in clusters], "name": ""})
    return table.assign(cluster=pd.array(list(clusters.values()), "Int64"))


def test_centrality_lands_on_every_node_and_twice_changes_nothing(loaded, cli, monkeypatch):
    monkeypatch.setattr(annotations, "BATCH", 30)
    printed = json.loads(cli("analyze", "centrality", "--write", "--format", "json").stdout)
    assert len(printed) == 40 + 24 + 4
    for name in ("pagerank", "hub", "authority", "centrality"):
        assert stored(loaded, name) == {(row["label"], row["id"]): row[name] for row in printed}
    before = snapshot(loaded)
    assert cli("analyze", "centrality", "--write").returncode == 0
    assert snapshot(loaded) == before


def test_clusters_are_integers_that_the_tour_reads(loaded, cli):
    summary = json.loads(cli("analyze", "clusters", "-k", 4, "--write", "--format", "json").stdout)
    assert {type(value) for value in stored(loaded, "cluster").values()} == {int}
    sizes = {row["cluster"]: row["movies"] for row in loaded.query("clusters")}
    assert sizes == {row["cluster"]: row["size"] for row in summary}


def test_results_do_not_outlive_their_data(loaded):
    loaded.annotate(clustering(m0=1))
    loaded.load(planted_tastes(seed=1, users=8, movies=12, per_user=3), replace=True)
    assert stored(loaded, "cluster") == {}


def test_a_new_run_leaves_nothing_of_the_old(loaded):
    loaded.annotate(clustering(m0=1, m1=2, m2=2))
    loaded.annotate(clustering(m0=2, m1=None))
    assert stored(loaded, "cluster") == {("Movie", "0"): 2}


def test_an_embedding_with_fewer_axes_removes_the_others(loaded, cli):
    loaded.session.run("MATCH (m:Movie {movieId: '0'}) SET m.axis9 = 'mine'")
    for options in ("--axes 3", "--axes 3 --prefix b_", "--axes 2"):
        assert cli("analyze", "embed", "--write", *options.split()).returncode == 0
    counts = {name: len(stored(loaded, name)) for name in ("axis2", "axis3", "b_axis3", "axis9")}
    assert counts == {"axis2": 68, "axis3": 0, "b_axis3": 68, "axis9": 1}


@pytest.mark.parametrize("value", [7, [1, 2], "mine"])
@pytest.mark.parametrize("movie", ["0", "5"], ids=["changed since", "never ours"])
def test_somebody_elses_property_is_never_overwritten(loaded, movie, value):
    loaded.annotate(clustering(m0=1))
    loaded.session.run(
        "MATCH (m:Movie {movieId: $id}) SET m.cluster = $value", {"id": movie, "value": value}
    )
    before = snapshot(loaded)
    with pytest.raises(NeorecError, match="prefix"):
        loaded.annotate(clustering(m0=2, m5=2))
    assert snapshot(loaded) == before
    assert loaded.annotate(clustering(m0=2, m5=2), prefix="our_") == 2
    assert stored(loaded, "cluster")["Movie", movie] == value
    assert set(stored(loaded, "our_cluster").values()) == {2}


def test_a_graph_with_its_own_names_and_integer_keys(graph, cli):
    graph.session.run(
        "CREATE (a:Customer {no: 1, cluster: 'gold'})-[:BOUGHT]->(:Product {sku: 1}),"
        " (a)-[:BOUGHT]->(:Product {sku: 2})"
    )
    names = "user=Customer user_key=no movie=Product movie_key=sku rated=BOUGHT"
    maps = [f"--map={name}" for name in names.split()]
    assert "on 2 nodes" in cli("analyze", "clusters", "-k", 1, "--write", *maps).stderr
    assert "on 3 nodes" in cli("analyze", "outliers", "--write", *maps).stderr
    found = graph.session.run("MATCH (n:Customer|Product) RETURN n.cluster AS cluster")
    assert sorted(str(row["cluster"]) for row in found) == ["1", "1", "gold"]


def test_the_map_shows_the_stored_recommendations(loaded, cli):
    loaded.score("lplus")
    assert cli("analyze", "map", "--user", 3).returncode == 0
    viewer = content_of(Path("neorec-map.html").read_text("utf-8"))["viewer"]
    assert viewer["recommended"] == [row["movie"] for row in loaded.recommend("3")]
