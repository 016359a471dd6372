"""Edge lists and tables of points."""

import pytest

from neorec import NeorecError
from neorec.sources.graphs import read_edges, read_points


@pytest.mark.parametrize(
    ("text", "weight"),
    [
        ("01 2\n2 3\n", 1),
        ("01,2,2.5\n2,3\n", 2.5),
        ("Weight;To;From\n2,5;2;01\n;3;2\n", 2.5),
        ("# A graph, directed\n# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n01\t2\n2\t3\n", 1),
        ("% two edges of 3 nodes\n01 2\n2 3\n", 1),
        ("user,movie,timestamp\n01,2,999\n2,3,999\n", 1),
    ],
)
def test_edges(write, text, weight):
    edges = read_edges(write("edges.txt", text))
    assert edges.to_dict("list") == {
        "source": ["01", "2"],
        "target": ["2", "3"],
        "weight": [weight, 1],
    }


def test_named_nodes_with_no_header_lose_no_edge(write):
    assert read_edges(write("e.txt", "start a\na b\nb end\n"))["source"].tolist() == [
        "start",
        "a",
        "b",
    ]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("id,x,y,label\n07,1.5,-2,a\n8,0,4,a\n", ["07", "8"]),
        ("city;x;y\nOslo;1,5;-2\nRome;0;4\n", ["Oslo", "Rome"]),
        (",x,y\n0,1.5,-2\n1,0,4\n", ["0", "1"]),
        ("1.5 -2\n\n0 4\n", ["1", "2"]),
    ],
)
def test_points(write, text, ids):
    points = read_points(write("points.csv", text))
    assert list(points.index) == ids
    assert points.to_numpy().tolist() == [[1.5, -2], [0, 4]]


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_edges, "a\nb\n", "holds no edges"),
        (read_edges, "source,target\n", "holds no edges"),
        (read_edges, "a,b,1\nb,c,-1\n", "line 2, column 3: '-1' is negative"),
        (read_points, "id,x\na,1\nb,2\nc,far\n", "line 4, column x: 'far'"),
        (read_points, "id,x\na,1\nb,\n", "line 3, column x: the empty cell"),
        (read_points, "id,x\na,1\na,2\n", "line 3, column id: 'a' is the id of an earlier"),
        (read_points, "id,x\na,1\nTotal,1\n", "is a total"),
        (read_points, "id,name\na,b\n", "no column of numbers"),
    ],
)
def test_refusals(write, read, text, message):
    with pytest.raises(NeorecError, match=message):
        read(write("t.csv", text))
