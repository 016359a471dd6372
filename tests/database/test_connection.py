import socket
import subprocess
import sys

import pytest

import neorec
from neorec import NeorecError
from neorec.database.session import require_supported


@pytest.fixture
def closed_port():
    """A port of ours on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def one_line(result):
    assert result.returncode == 1
    [line] = [line for line in result.stderr.splitlines() if not line.startswith("Reading")]
    return line


def test_a_wrong_password_gets_one_line_that_does_not_show_it(graph, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    line = one_line(cli("load", "demo"))
    assert "NEO4J_PASSWORD" in line
    assert "not-the-password" not in line


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_an_unreachable_server_gets_one_line(cli, monkeypatch, closed_port, scheme):
    monkeypatch.setenv("NEO4J_URI", f"{scheme}://127.0.0.1:{closed_port}")
    assert "Cannot reach Neo4j" in one_line(cli("load", "demo"))


def test_a_server_that_never_answers_gets_one_line(monkeypatch):
    monkeypatch.setattr("neorec.database.session.CONNECT_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(NeorecError, match="reach"):
        neorec.connect(f"bolt://127.0.0.1:{mute.getsockname()[1]}")


@pytest.mark.parametrize("uri", ["127.0.0.1:{}", "http://127.0.0.1:{}", "bolt://127.0.0.1:{}x"])
def test_a_malformed_uri_is_named(uri, closed_port):
    with pytest.raises(NeorecError, match="not a Neo4j URI"):
        neorec.connect(uri.format(closed_port))


def test_a_password_in_the_uri_is_not_repeated(closed_port):
    with pytest.raises(NeorecError, match="out of the URI") as refused:
        neorec.connect(f"bolt://neo4j:hunter2@127.0.0.1:{closed_port}")
    assert "hunter2" not in str(refused.value)


def test_an_unknown_database_is_named(graph):
    with pytest.raises(NeorecError, match="no database 'films'"):
        neorec.connect(database="films")


def test_an_env_file_wins_over_the_environment(graph, neo4j_server, tmp_path, monkeypatch):
    file = tmp_path / "aura.env"
    file.write_text(
        f"# note\nNEO4J_URI={neo4j_server.uri}\nNEO4J_PASSWORD='{neo4j_server.password}'"
    )
    monkeypatch.setenv("NEO4J_DATABASE", "films")
    with neorec.connect(env_file=file) as other:
        assert other.session.address.database == neo4j_server.database


def test_an_env_file_must_exist_and_name_a_server(tmp_path):
    with pytest.raises(NeorecError, match="no env file"):
        neorec.connect(env_file=tmp_path / "absent")
    (tmp_path / "empty").touch()
    with pytest.raises(NeorecError, match="no NEO4J_URI"):
        neorec.connect(env_file=tmp_path / "empty")


def test_versions():
    for agent in "Neo4j/5.23.0", "Neo4j/5.27-aura", "Neo4j/2026.01.4":
        require_supported(agent)
    for agent in "Neo4j/4.4.44", "Neo4j/5.9.0":
        with pytest.raises(NeorecError, match=f"{agent}, and neorec needs 5.23"):
            require_supported(agent)


def test_a_graph_does_not_show_its_password(graph):
    assert graph.session.address.password not in repr(graph) + repr(graph.session.address)


def test_connecting_is_quiet(graph):
    script = "import neorec; neorec.connect().session.run('MATCH (n:Never) RETURN id(n), n.never')"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
