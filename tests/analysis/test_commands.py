import json
from pathlib import Path

import pytest

from neorec.analysis import network

COLUMNS = ["label", "id", "name", "pagerank", "hub", "authority", "centrality"]


@pytest.fixture
def rows(cli):
    def run(*arguments):
        ended = cli("analyze", *arguments, "--format", "json")
        assert ended.returncode == 0, ended.stderr
        return json.loads(ended.stdout)

    Path("edges.csv").write_text("source,target\na,b\nb,c\nd,c\n")
    return run


def test_centrality_of_a_directed_edge_list(rows):
    found = rows("centrality", "--edges", "edges.csv")
    assert list(found[0]) == COLUMNS
    assert (found[0]["id"], found[0]["hub"], found[0]["authority"]) == ("c", 0, pytest.approx(1))


def test_undirected_edges_without_damping(rows):
    found = rows("centrality", "--edges", "edges.csv", "--undirected", "--damping", 1)
    expected = {"a": 1 / 6, "b": 2 / 6, "c": 2 / 6, "d": 1 / 6}
    assert {row["id"]: row["pagerank"] for row in found} == pytest.approx(expected)


def test_edges_and_points_are_read_with_the_given_encoding_and_decimal_mark(rows, cli):
    Path("e.csv").write_text("source;target;weight\nŁódź;Płock;1,500\n", "cp1250")
    Path("p.csv").write_text("id;x\nŁódź;1,500\nPłock;2,500\n", "cp1250")
    hints = "--encoding", "cp1250", "--decimal", ","
    degrees = {row["id"]: row["degree"] for row in rows("outliers", "--edges", "e.csv", *hints)}
    assert degrees == {"Łódź": 1.5, "Płock": 1.5}
    assert {row["id"] for row in rows("outliers", "--points", "p.csv", *hints)} == set(degrees)
    refused = cli("analyze", "outliers", "--edges", "e.csv", *hints[:-1], "x")
    assert "The decimal mark is" in refused.stderr


def test_rows_can_be_narrowed_and_sorted(rows):
    found = rows("centrality", "demo", "--label", "user", "--by", "hub", "-k", 3)
    assert [row["label"] for row in found] == ["User"] * 3
    assert found[0]["hub"] == max(row["hub"] for row in rows("centrality", "demo"))


def test_the_other_commands_on_an_edge_list(rows):
    edges = "--edges", "edges.csv"
    assert {row["id"] for row in rows("outliers", *edges, "-k", 2)} == {"a", "d"}
    assert [row["commute_time"] for row in rows("nearest", "a", *edges)] == pytest.approx(
        [6, 12, 18]
    )
    assert [row["id"] for row in rows("discriminant", "--toward", "d", *edges)][:2] == ["d", "c"]
    for view in ("commute", "correspondence"):
        along = sorted(rows("embed", *edges, "--view", view), key=lambda row: row["axis1"])
        assert "".join(row["id"] for row in along) in ("abcd", "dcba")


def test_clusters_of_points(rows):
    lines = [f"p{i},{i % 5 + 100 * (i >= 6)},{i // 5}" for i in range(10)]
    Path("points.csv").write_text("\n".join(["id,x,y", *lines]))
    options = "clusters", "--points", "points.csv", "-k", 2
    assert [row["size"] for row in rows(*options)] == [6, 4]
    assert [row["cluster"] for row in rows(*options, "--members")] == [1] * 6 + [2] * 4


def test_the_map_marks_a_user_and_is_then_private(cli):
    Path("neorec-map.html").touch(0o644)
    assert cli("analyze", "map", "demo", "--user", 1, "-m", "popular").returncode == 0
    assert '"viewer":{"id":"1","history":["' in Path("neorec-map.html").read_text("utf-8")
    assert Path("neorec-map.html").stat().st_mode & 0o777 == 0o600


def test_too_large_a_graph_still_has_pagerank_and_refuses_the_rest(rows, cli, monkeypatch):
    monkeypatch.setattr(network, "MOST_SOLVED", 3)
    first = rows("centrality", "--edges", "edges.csv")[0]
    assert (first["id"], first["centrality"]) == ("c", None)
    assert "Commute times are limited" in cli("analyze", "outliers", "--edges", "edges.csv").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("centrality demo --edges e.csv", "only one of"),
        ("centrality demo --write", "database's own nodes"),
        ("centrality --edges e.csv --weight", "are for ratings"),
        ("centrality demo --label actor", "Choose from: Movie, User, Genre"),
        ("centrality demo --min-rating 99", "lower --min-rating"),
        ("nearest zzz demo", "no node 'zzz'"),
        ("clusters demo -k 0", "not 0"),
        ("map demo -o ratings.csv", "ending in .html"),
        ("map demo -o nowhere/map.html", "no folder"),
    ],
)
def test_mistakes_get_one_plain_message(cli, arguments, message):
    ended = cli("analyze", *arguments.split())
    assert (ended.returncode, ended.stdout) == (1, "")
    assert message in ended.stderr
