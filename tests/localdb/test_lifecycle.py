"""One real server is put through everything. Each test leaves it able to start, graph intact."""

import json
import os
import signal
import socket
import stat
import subprocess
import sys
import time
from urllib.parse import parse_qs, urlsplit

import neo4j
import psutil
import pytest
from dotenv import dotenv_values

from neorec.database import tour
from neorec.errors import NeorecError
from neorec.localdb import Server
from tests.chromium import run_in_browser

HEAP = 512 << 20
START = f"from neorec.localdb import Server; s = Server(heap={HEAP}); s.start(); print(s.pid)"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("a home, é")
    yield home
    Server(home).stop()


@pytest.fixture(scope="module")
def first_pids(home):
    """What two commands saw that started the server of an empty home at the same moment."""
    environment = os.environ | {"NEOREC_HOME": str(home)}
    commands = [
        subprocess.Popen([sys.executable, "-c", START], env=environment, stdout=subprocess.PIPE)
        for _ in range(2)
    ]
    pids = [int(command.communicate()[0]) for command in commands]
    query(Server(home).address(), "CREATE (:User {userId: '1'})-[:RATED]->(:Movie {title: 'Up'})")
    return pids


@pytest.fixture
def server(home, first_pids, monkeypatch):
    monkeypatch.setenv("NEOREC_HOME", str(home))
    server = Server(heap=HEAP)
    server.start()
    return server


def query(address, cypher, password=None):
    auth = (address.username, password or address.password)
    with neo4j.GraphDatabase.driver(address.uri, auth=auth) as driver:
        return [record[0] for record in driver.execute_query(cypher).records]


def notes(address):
    return query(address, "MATCH (n:Note) RETURN n.text ORDER BY n.text")


def test_two_commands_start_one_server_that_outlives_them(server, first_pids):
    assert first_pids == [server.pid, server.pid]
    assert os.getsid(server.pid) != os.getsid(0)  # A terminal's Ctrl-C does not reach it.
    assert server.start() == server.address()


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server.pid).net_connections("inet")
    assert sum(each.status == psutil.CONN_LISTEN for each in sockets) == 2
    assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets} == {"127.0.0.1"}


def test_the_password_is_needed_and_is_in_one_private_file(server):
    address = server.address()
    with pytest.raises(neo4j.exceptions.AuthError):
        query(address, "RETURN 1", password="neo4j")
    assert stat.S_IMODE(server.password_file.stat().st_mode) == 0o600
    assert stat.S_IMODE(server.folder.stat().st_mode) == 0o700
    files = [file for file in server.folder.rglob("*") if file.is_file()]
    holders = [file for file in files if address.password.encode() in file.read_bytes()]
    assert holders == [server.password_file]
    assert address.password not in f"{address} {psutil.Process(server.pid).cmdline()}"


def test_the_server_itself_says_that_telemetry_is_off(server):
    values = query(
        server.address(),
        "SHOW SETTINGS YIELD name, value WHERE name =~ '.*(telemetry|usage_report).*' RETURN value",
    )
    assert values == ["false"] * 3


def test_status_and_env_describe_the_server(server, cli, tmp_path):
    address = server.address()
    [status] = json.loads(cli("db", "status", "--format", "json").stdout)
    assert (status["state"], status["pid"], status["uri"]) == ("running", server.pid, address.uri)
    (tmp_path / "env").write_text(cli("db", "env").stdout)
    assert dotenv_values(tmp_path / "env") == {
        "NEO4J_URI": address.uri,
        "NEO4J_USERNAME": "neo4j",
        "NEO4J_PASSWORD": address.password,
        "NEO4J_DATABASE": "neo4j",
    }


def test_the_browser_command_opens_the_first_query(server, cli, monkeypatch):
    opened = []
    monkeypatch.setattr("webbrowser.open", lambda link: opened.append(link) or True)
    result = cli("db", "browser")
    assert parse_qs(urlsplit(opened[0]).query)["arg"] == [tour.find("01-graph").pasteable]
    assert str(server.password_file) in result.stderr
    assert server.address().password not in opened[0] + result.stdout + result.stderr


def test_browser_draws_a_graph_and_may_call_no_other_host(server, page, tmp_path):
    sent = []
    page.route(
        lambda url: urlsplit(url).hostname != "127.0.0.1",
        lambda route: (sent.append(route.request.url), route.abort()),
    )
    cypher = "// 100% & #1\nMATCH path = (:User&!Movie)-->()\nWHERE 1 + 1 = 2 RETURN path"
    result = run_in_browser(page, server.address(), cypher)
    result.locator("g.relationship").wait_for()
    page.screenshot(path=tmp_path / "browser.png")
    assert result.locator("g.node").count() == 2
    assert sent == []


def test_a_backup_after_kill_9_restores_all_that_was_committed(server, cli, tmp_path):
    before, dump = server.address(), tmp_path / "graph.dump"
    query(before, "CREATE (:Note {text: 'committed'})")
    os.kill(server.pid, signal.SIGKILL)
    while server.pid:
        time.sleep(0.05)
    assert cli("db", "backup", dump).returncode == 0
    assert server.address() is None
    assert stat.S_IMODE(dump.stat().st_mode) == 0o600

    assert server.start() == before  # The same ports and password.
    query(before, "CREATE (:Note {text: 'later'})")
    pid, cut = server.pid, tmp_path / "cut.dump"
    cut.write_bytes(dump.read_bytes()[: dump.stat().st_size // 2])
    with pytest.raises(NeorecError, match=r"cut\.dump cannot be restored.*Nothing was changed"):
        server.restore(cut)
    assert (server.pid, notes(before)) == (pid, ["committed", "later"])

    assert cli("db", "restore", dump, "--yes").returncode == 0
    assert notes(server.address()) == ["committed"]
    assert not [*tmp_path.glob("*.partial*"), *server.folder.glob("data.*")]


@pytest.mark.parametrize("command", ["backup", "restore"])
def test_nothing_is_replaced_without_a_yes(server, cli, tmp_path, monkeypatch, command):
    file, pid = tmp_path / "precious", server.pid
    file.write_text("mine")
    monkeypatch.setattr("typer.confirm", lambda *arguments, **options: False)
    assert "--yes" in cli("db", command, file).stderr
    assert (file.read_text(), server.pid) == ("mine", pid)


def test_a_backup_that_cannot_be_written_does_not_stop_the_server(server, tmp_path):
    pid = server.pid
    with pytest.raises(NeorecError, match="Cannot write"):
        server.backup(tmp_path / "missing" / "graph.dump")
    assert server.pid == pid


def test_a_lost_record_a_lost_password_and_a_taken_port_lose_no_data(server, cli):
    before, pid = server.address(), server.pid
    server.password_file.unlink()
    with pytest.raises(NeorecError, match="neorec db stop"):
        server.start()
    record = server.folder / "state.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"pid": None}))
    assert cli("db", "stop").returncode == 0
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE

    with socket.create_server(("127.0.0.1", urlsplit(before.uri).port)):
        after = server.start()
    assert (after.uri != before.uri, after.password != before.password) == (True, True)
    assert query(after, "MATCH (:User)-->(m) RETURN m.title") == ["Up"]
