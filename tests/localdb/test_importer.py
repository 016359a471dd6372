"""A first load through the offline importer, on one managed server of its own."""

import numpy as np
import pandas as pd
import pytest

import neorec
from neorec.database.ingest import offline, rated
from neorec.localdb import Server, importer
from tests.graph import empty, snapshot

USERS = ["007", "7", 'say "hi"', "a,b;c", "back\\slash\\", '\\"', "née 🎬", "it's", "null"]
MOVIES = ["1e3", "x y", '"', "#1", ":ID", "\\n", "true"]
SCHEMA = "SHOW INDEXES YIELD type, labelsOrTypes, properties RETURN * ORDER BY labelsOrTypes"


def awkward():
    """Odd ids, two kinds, repeats, fractions, and missing values and times."""
    rng, size = np.random.default_rng(0), 150
    events = {
        "user": rng.choice(USERS, size),
        "movie": rng.choice(MOVIES, size),
        "event": rng.choice(["buy", "view"], size),
        "rating": rng.choice([1, 2.3, 1.001, 1 / 3, 5, np.nan], size),
        "timestamp": 1.7e9 + rng.choice([0, 1, 1000, 0.25, 1 / 3, np.nan], size),
    }
    movies = {"movie": [*MOVIES, "unseen"], "title": "A, B (1999)", "genres": "Drama|War"}
    tables = pd.DataFrame(events), pd.DataFrame(movies)
    return neorec.read(tables[0], movies=tables[1], repeats=True, scale="1..5")


class Killed(Exception):
    pass


def killed(*_):
    raise Killed


def drop_schema(graph):
    for row in graph.session.run("SHOW CONSTRAINTS YIELD name"):
        graph.session.run(f"DROP CONSTRAINT `{row['name']}`")
    for row in graph.session.run("SHOW RANGE INDEXES YIELD name"):
        graph.session.run(f"DROP INDEX `{row['name']}`")


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEOREC_HOME", str(tmp_path_factory.mktemp("importer")))
        patch.setattr(offline, "FEWEST_EVENTS", 0)
        patch.setattr(offline, "EVENTS_PER_FILE", 40)
        try:
            with neorec.connect() as graph:
                yield graph
        finally:
            Server().stop()


@pytest.fixture(autouse=True)
def _as_new(graph):
    empty(graph)
    drop_schema(graph)


def test_it_leaves_the_graph_that_the_usual_way_leaves(graph, monkeypatch):
    data, address = awkward(), graph.session.address
    with neorec.connect(address.uri, address.username, address.password) as named:
        pid, usual = Server().pid, named.load(data)
    assert Server().pid == pid  # A server that was named is never restarted.
    expected = snapshot(graph), graph.session.run(SCHEMA)
    empty(graph)
    drop_schema(graph)
    graph.session.run("CREATE USER colleague SET PASSWORD 'a long password'")

    with monkeypatch.context() as patch:
        patch.setattr(rated, "write", killed)
        assert graph.load(data) == usual
    assert (snapshot(graph), graph.session.run(SCHEMA)) == expected
    assert {"user": "colleague"} in graph.session.run("SHOW USERS YIELD user")

    empty(graph)
    drop_schema(graph)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr("neorec.database.lock.writing", killed)  # right after the swap
        graph.load(data)
    statuses = graph.session.run("MATCH (x:NeorecLoad) RETURN collect(x.status) AS x")
    assert statuses == [{"x": ["loading"]}]
    assert graph.load(data).tallies["BUY events"].created == 0
    assert (snapshot(graph), graph.session.run(SCHEMA)) == expected
    assert not list(Server().folder.glob("data.*"))


@pytest.mark.parametrize(
    ("moment", "write"),
    [
        ("before", "CREATE (:Own {x: 1})"),
        ("before", "CREATE INDEX FOR (n:Own) ON (n.x)"),
        ("while importing", "CREATE (:Own {x: 1})"),
        ("as the server stops", "CREATE CONSTRAINT FOR (n:Own) REQUIRE n.x IS UNIQUE"),
    ],
)
def test_what_anyone_writes_stays(graph, monkeypatch, moment, write):
    paused = Server._paused

    def write_at(now):
        if now == moment:
            graph.session.run(write)
        return True

    monkeypatch.setattr(importer, "build", lambda *_: write_at("while importing"))
    monkeypatch.setattr(Server, "_paused", lambda x: write_at("as the server stops") and paused(x))
    write_at("before")
    data = awkward()
    assert graph.load(data).tallies["BUY events"].created == data.events.is_goal.sum()
    assert "Own" in repr((snapshot(graph), graph.session.run(SCHEMA)))


def test_an_open_transaction_counts_as_content(graph):
    assert offline.is_empty(graph.session)
    with graph.session.held_open({}) as other:
        other.inner.run("CREATE (:Own)").consume()
        assert not offline.is_empty(graph.session)


@pytest.mark.parametrize(("user", "mapping"), [("two\nlines", {}), ("a", {"user_key": "id:int"})])
def test_what_csv_cannot_hold_goes_the_usual_way(graph, monkeypatch, user, mapping):
    monkeypatch.setattr(Server, "fill", killed)
    with neorec.connect(mapping=mapping) as mapped:
        mapped.load(pd.DataFrame({"user": [user], "movie": ["x"]}))
        assert list(mapped.export().users[:]) == [user]
