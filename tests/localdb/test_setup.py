"""What is decided before a server starts."""

import json
import socket
import subprocess
import sys
from types import SimpleNamespace

import neo4j
import pytest

from neorec import machine
from neorec.errors import NeorecError
from neorec.localdb import Server, java, java_cache, process, settings
from neorec.localdb.release import Release

GB = 1 << 30


def program(folder, script):
    folder.mkdir(parents=True)
    (folder / "java").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "java").chmod(0o755)
    return str(folder / "java")


def java_of(version, folder):
    return program(folder, f"echo 'openjdk version \"{version}\"' >&2")


@pytest.fixture
def no_java(tmp_path, monkeypatch):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))


@pytest.mark.parametrize("version", [None, "1.8.0_402", "25", ""])
def test_an_unsuitable_java_gives_way_to_neorecs_own(no_java, tmp_path, monkeypatch, version):
    if version is not None:
        java_of(version, tmp_path / "bin")
    monkeypatch.setattr(java_cache, "install", lambda works: "fetched")
    assert java.find((17, 21)) == "fetched"


@pytest.mark.parametrize(("in_java_home", "chosen"), [("21.0.4", "jdk/bin"), ("11.0.2", "bin")])
def test_java_home_comes_first_if_it_suits(no_java, tmp_path, monkeypatch, in_java_home, chosen):
    java_of("17.0.15", tmp_path / "bin")
    java_of(in_java_home, tmp_path / "jdk" / "bin")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "jdk"))
    assert java.find((17, 21)) == str(tmp_path / chosen / "java")


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ("Caused by: Unknown store version", r"did not start: Unknown store.*console\.log"),
        ("Caused by: No space left on device", "Cannot write {folder}: No space left"),
        ("Could not reserve enough space for object heap", r"Java could not.* GB of memory"),
    ],
)
def test_a_failed_start_names_its_cause(tmp_path, output, message):
    (tmp_path / "logs").mkdir()
    failing = program(tmp_path / "bin", f"echo '{output}'; exit 1")
    with pytest.raises(NeorecError, match=message.format(folder=tmp_path)):
        process.launch([failing], "Main", tmp_path)


def test_a_port_lost_during_the_start_is_given_up(tmp_path, monkeypatch):
    script = (
        "if [ -e tried ]; then echo 'INFO  Started.'; sleep 2; "
        "else : > tried; echo 'Address already in use'; fi"
    )
    monkeypatch.setattr(java, "command", lambda *_: [program(tmp_path / "bin", script)])
    monkeypatch.setattr(Release, "main_class", lambda self: "Main")
    server = Server(tmp_path)
    assert server.start() == server.address()
    server.stop()
    assert server.pid is None


def test_a_reused_pid_is_neither_adopted_nor_stopped(tmp_path):
    server = Server(tmp_path)
    server.folder.mkdir()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        state = {"pid": bystander.pid, "bolt": 7687, "http": 7474}
        (server.folder / "state.json").write_text(json.dumps(state))
        assert server.address() is None
        server.stop()
        assert bystander.poll() is None


def test_a_server_that_an_earlier_release_started_is_found(tmp_path):
    server = Server(tmp_path)
    command = ["sh", "-c", "echo; read _", f"-Dneorec.server={server.folder}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as earlier:
        earlier.stdout.readline()
        assert process.is_ours(earlier.pid, server.folder)


def test_windows_is_told_to_set_a_uri(cli, monkeypatch):
    monkeypatch.setattr("neorec.localdb.server.sys", SimpleNamespace(platform="win32"))
    for command in ("db start", "status", "demo", "load unread.csv"):
        ended = cli(*command.split())
        assert (ended.returncode, ended.stdout) == (1, "")
        assert "on Windows" in ended.stderr and "set NEO4J_URI" in ended.stderr


def test_only_a_busy_port_is_replaced():
    with socket.create_server(("127.0.0.1", 0)) as busy:
        wanted = settings.free_ports(settings.Ports(0, 0))._replace(bolt=busy.getsockname()[1])
        ports = settings.free_ports(wanted)
    assert ports.bolt != wanted.bolt
    assert ports.http == wanted.http


@pytest.mark.parametrize("total", [2, 8, 24, 512])
def test_most_of_the_memory_is_left_for_scoring(monkeypatch, total):
    monkeypatch.setattr(machine, "total_memory", lambda: total * GB)
    assert GB / 2 <= settings.default_heap() <= 4 * GB
    assert settings.default_heap() + settings.page_cache() < total * GB / 2


def test_newer_releases_are_kept_off_the_network():
    assert "server.fleet_discovery.enabled" not in settings.quiet("5.26.30")
    assert settings.quiet("2026.05.0")["server.fleet_discovery.enabled"] == "false"
    assert settings.quiet("2025.11.2")["dbms.fleet_manager.enabled"] == "false"


def test_an_empty_home_stays_empty(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("NEOREC_HOME", str(tmp_path / "home"))
    assert "stopped" in cli("db", "status").stdout
    assert cli("db", "stop").returncode == 0
    assert "no managed database" in cli("db", "backup", "a.dump").stderr
    assert "no file a.dump" in cli("db", "restore", "a.dump").stderr
    assert not list(tmp_path.iterdir())


def test_finding_the_server_imports_nothing_heavy():
    code = "import sys, neorec.localdb; print(*{'jgo', 'numpy', 'filelock'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_the_shared_fixture_is_the_release_asked_for(neo4j_server, request):
    auth = (neo4j_server.username, neo4j_server.password)
    with neo4j.GraphDatabase.driver(neo4j_server.uri, auth=auth) as driver:
        agent = driver.get_server_info().agent
    version = request.config.getoption("--neo4j-version") or Release.pinned().version
    assert agent == f"Neo4j/{version}"
