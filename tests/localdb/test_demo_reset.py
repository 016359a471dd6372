"""The demo on a managed server of its own: the early start, and `--reset`."""

import re
import time

import psutil
import pytest

import neorec
from neorec.localdb import Server, early_start, jar_cache, process
from tests.datasets import planted_tastes
from tests.graph import empty, snapshot

PLAY = """
MATCH (user:User {userId: '1'})-[rated:RATED]->() DELETE rated
MERGE (user)-[:WROTE]->(:Note {text: 'mine'})
"""


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("NEOREC_HOME", str(tmp_path / "home"))
    server = Server()
    jar_cache.install(server.release)
    yield server
    server.stop()


def java_of(server):
    return [pid for pid in psutil.pids() if process.is_ours(pid, server.folder)]


def test_a_failed_read_calls_the_start_off(server):
    with pytest.raises(KeyboardInterrupt), early_start.starting():
        [starter] = [x for x in psutil.Process().children() if x.cmdline()[-2:] == ["db", "start"]]
        while not java_of(server):
            assert starter.is_running()
            time.sleep(0.05)
        raise KeyboardInterrupt
    while java_of(server) or starter.is_running():
        assert server.pid is None
        time.sleep(0.05)


def test_a_reset_keeps_what_it_undoes_and_refuses_other_data(server, cli, monkeypatch):
    monkeypatch.setattr("neorec.methods.DEFAULT_METHODS", ("ease",))
    planted_tastes(users=20, movies=30, per_user=6).to_frame().to_csv("few.csv", index=False)
    assert cli("demo", "few.csv").returncode == 0
    with neorec.connect() as graph:
        ratings = len(graph.export().ratings)
        graph.session.run(PLAY)
    assert "add --reset" in cli("demo", "few.csv").stderr

    ended = cli("demo", "few.csv", "--reset")
    assert ended.returncode == 0, ended.stderr
    with neorec.connect() as graph:
        assert len(graph.export().ratings) == ratings
        assert graph.session.run("MATCH (note:Note) RETURN note") == []
        before = snapshot(graph)
        assert "holds other data" in cli("demo", "--reset").stderr  # Not the sample, but few.csv.
        assert snapshot(graph) == before
        empty(graph)
        graph.session.run("CREATE (:Movie {movieId: 'own'})")
        assert "holds other data" in cli("demo", "--reset").stderr

    assert cli("db", "restore", re.search("db restore (.*)", ended.stderr)[1], "-y").returncode == 0
    with neorec.connect() as graph:
        assert graph.session.run("MATCH (note:Note) RETURN note.text AS text") == [{"text": "mine"}]


def test_a_server_of_ones_own_is_never_reset(cli, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "never connected to")
    assert "Only the database that neorec runs" in cli("demo", "--reset").stderr
