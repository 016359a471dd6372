"""Backups and restores that are cut short, with a shell script in the place of Neo4j's tool."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from neorec.errors import Unavailable
from neorec.localdb import Server, java

# Writes a copy where the real tool would, says so, and goes on writing once it is told to.
TOOL = """
case "$*" in
  *dump*) head -c 200000 /dev/zero ;;
  *load*) mkdir data; echo secret > data/store ;;
esac
echo > {signals}/busy; read _ < {signals}/resume
case "$*" in *load*) mkdir -p "$NEO4J_HOME/data/late" ;; esac
"""
COMMAND = """
import sys
from pathlib import Path
from neorec.localdb import Server, java
java.command = lambda *_: ["sh", "-c", sys.argv[1]]
Server._start = lambda self: None
getattr(Server(Path("home")), sys.argv[2])(Path("graph.dump"))
"""


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A home with a database, and an earlier backup, in the working folder."""
    server = Server(tmp_path / "work" / "home")
    (server.folder / "data" / "databases" / "neo4j").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    Path("graph.dump").write_text("earlier")
    return server


def copies():
    return list(Path().rglob("*.partial*"))


@pytest.mark.parametrize("job", ["backup", "restore"])
@pytest.mark.parametrize("victims", ["the command", "every process"])
def test_kill_9_leaves_no_copy(server, tmp_path, job, victims):
    for name in ("busy", "resume"):
        os.mkfifo(tmp_path / name)
    command = subprocess.Popen([sys.executable, "-c", COMMAND, TOOL.format(signals=tmp_path), job])
    (tmp_path / "busy").read_text()
    [copy] = copies()
    assert any(file.stat().st_size for file in copy.rglob("*") if file.is_file())
    assert copy.stat().st_mode & 0o077 == 0

    children = psutil.Process(command.pid).children()
    for process in [*(children if victims == "every process" else []), command]:
        process.send_signal(signal.SIGKILL)
    command.wait()
    if victims == "every process":
        server.stop()
    else:
        (tmp_path / "resume").write_text("\n")
        deadline = time.monotonic() + 30
        while copies() and time.monotonic() < deadline:
            time.sleep(0.01)
    assert copies() == []
    assert (server.has_data, Path("graph.dump").read_text()) == (True, "earlier")


def test_a_restore_killed_as_it_swaps_the_databases_keeps_the_old_one(server):
    (server.folder / "data").rename(server.folder / "data.replaced")
    server.stop()
    assert server.has_data
    assert not (server.folder / "data.replaced").exists()


def test_a_full_disk_is_not_blamed_on_the_backup(server, monkeypatch):
    tool = "echo 'java.io.IOException: No space left on device' >&2; exit 1"
    monkeypatch.setattr(java, "command", lambda *_: ["sh", "-c", tool])
    with pytest.raises(Unavailable, match=f"Cannot write {server.folder}.*No space left"):
        server.restore(Path("graph.dump"))
    assert copies() == []


def test_a_backup_that_does_not_fit_keeps_the_earlier_one(server):
    tool = "head -c 200000 /dev/zero; exit 0"  # Neo4j's, too, ignores a write that fails.
    limited = ["sh", "-c", 'ulimit -f 64; exec "$@"', "sh", sys.executable, "-B"]
    ended = subprocess.run([*limited, "-c", COMMAND, tool, "backup"], capture_output=True)
    assert b"Cannot write graph.dump" in ended.stderr
    assert (copies(), Path("graph.dump").read_text()) == ([], "earlier")
