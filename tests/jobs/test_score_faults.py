"""Runs that are killed, interrupted, cut off or raced, on a real server."""

import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest

import neorec
from neorec import NeorecError, disk
from neorec.database import lock, session
from neorec.database.scores import lists as writer
from neorec.database.session import Transaction
from neorec.localdb import Server
from tests.datasets import planted_tastes
from tests.jobs.scoring import assert_same, assert_whole, score_runs, states, stored

DATA = planted_tastes(users=60, movies=40, per_user=10)
METHODS = ["lplus", "commute"]

# Sends itself a signal inside the transaction of a statement's nth run, before the commit.
DOOMED = """
import itertools, os, signal, sys
from neorec.cli import main
from neorec.database.scores import lists
from neorec.database.session import Transaction

signal.signal(signal.SIGINT, signal.default_int_handler)  # which a background job would ignore
number, statement, nth = sys.argv[1:4]
del sys.argv[1:4]
lists.LISTS_PER_TRANSACTION = 10
run, counter = Transaction.run, itertools.count(1)

def run_and_signal(tx, name, /, **parameters):
    rows = run(tx, name, **parameters)
    if (getattr(name, "link", None) or name) == statement and next(counter) == int(nth):
        os.kill(os.getpid(), int(number))
    return rows

Transaction.run = run_and_signal
main()
"""


@pytest.fixture(autouse=True)
def _small_transactions(monkeypatch):
    monkeypatch.setattr(writer, "LISTS_PER_TRANSACTION", 10)


def everything(graph):
    return [stored(graph, m, kind) for m in METHODS for kind in ("SCORE", "SIMILAR")]


def prepare(graph):
    """Leave older, different lists in the graph. Returns those of an undisturbed new run."""
    graph.load(DATA)
    graph.score(METHODS, top=5)
    undisturbed = everything(graph)
    graph.score(METHODS, top=3, genres=False)
    return undisturbed


def assert_every_list_is_whole(graph):
    for method in METHODS:
        lists = stored(graph, method)
        assert len(lists) == len(DATA.users)
        assert_whole(lists, {run["run"]: run["top"] for run in score_runs(graph)})


def assert_finished(graph, undisturbed):
    for lists, expected in zip(everything(graph), undisturbed, strict=True):
        assert_same(lists, expected)
    assert [run["status"] for run in score_runs(graph)] == ["complete", "complete"]
    assert set(states(graph).values()) == {"loaded", "scored"}
    assert len(list(disk.home().glob("models/*/*/*"))) == 2 * len(METHODS)  # and the previous


def at_batch(monkeypatch, nth, action):
    """Do `action` once, inside the nth transaction that writes scores."""
    run, counter = Transaction.run, iter(range(1, 10**6))

    def run_and_act(tx, name, /, **parameters):
        rows = run(tx, name, **parameters)
        if getattr(name, "link", None) == "SCORE" and next(counter) == nth:
            action()
        return rows

    monkeypatch.setattr(Transaction, "run", run_and_act)


def doomed(graph, number, statement, nth, *arguments):
    command = [sys.executable, "-c", DOOMED, str(int(number)), statement, str(nth), *arguments]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == (130 if number == signal.SIGINT else -number), ended.stderr
    assert "Traceback" not in ended.stderr
    while lock.holder(graph.session):  # The server takes a moment to see the connection close.
        pass


@pytest.mark.parametrize(
    ("number", "statement", "nth", "lplus", "commute"),
    [
        (signal.SIGKILL, "runs/begin", 1, "scored", "scored"),
        (signal.SIGKILL, "SCORE", 3, "interrupted", "interrupted"),
        (signal.SIGKILL, "SIMILAR", 2, "interrupted", "interrupted"),
        (signal.SIGKILL, "runs/complete", 2, "scored", "interrupted"),
        (signal.SIGINT, "SCORE", 8, "scored", "interrupted"),
    ],
)
def test_a_run_that_is_stopped_leaves_whole_lists(graph, number, statement, nth, lplus, commute):
    undisturbed = prepare(graph)
    doomed(graph, number, statement, nth, "score", "-m", "lplus,commute", "--top", "5")
    assert_every_list_is_whole(graph)
    assert states(graph) == {"graph": "loaded", "lplus": lplus, "commute": commute}
    assert graph.saved_model("commute").data.options.genres is False
    if commute == "interrupted":
        with pytest.raises(NeorecError, match="did not finish"):
            graph.refresh("commute")
    graph.score(METHODS, top=5)
    assert_finished(graph, undisturbed)


def test_an_unscore_that_is_killed_shows_and_can_be_finished(graph):
    prepare(graph)
    doomed(graph, signal.SIGKILL, "unscore/lists", 1, "unscore")
    assert states(graph)["lplus"] == "interrupted"
    graph.unscore()
    assert everything(graph) == [{}] * 4
    assert states(graph) == {"graph": "loaded"}


def test_dropped_connections_are_ridden_out(graph, monkeypatch):
    undisturbed = prepare(graph)
    dropped = []

    def drop():
        """Cut this process's own connections to the server, as a failing network would."""
        port = urlsplit(graph.session.address.uri).port
        for connection in psutil.Process().net_connections():
            if connection.status == psutil.CONN_ESTABLISHED and connection.raddr.port == port:
                with socket.socket(fileno=os.dup(connection.fd)) as line:
                    line.shutdown(socket.SHUT_RDWR)
                dropped.append(connection)

    at_batch(monkeypatch, 3, drop)
    graph.score(METHODS, top=5)
    assert len(dropped) >= 2  # the lock's and the writer's
    assert_finished(graph, undisturbed)


def test_a_second_run_waits_for_the_first(graph, monkeypatch):
    undisturbed = prepare(graph)
    midway, waiting = threading.Event(), threading.Event()
    at_batch(monkeypatch, 3, lambda: (midway.set(), waiting.wait(60)))
    wait = lock._wait_for_turn

    def wait_for_turn(session):
        if midway.is_set():
            waiting.set()
        wait(session)

    monkeypatch.setattr(lock, "_wait_for_turn", wait_for_turn)
    with neorec.connect() as other, ThreadPoolExecutor(1) as pool:
        first = pool.submit(other.score, METHODS, top=4)
        assert midway.wait(60)
        assert states(graph)["lplus"] == "running"
        second = graph.score(METHODS, top=5)
        assert first.result()[-1]["finished"] <= second[0]["started"]
    assert_finished(graph, undisturbed)


def test_a_server_with_a_small_heap_that_stops_midway(tmp_path, monkeypatch):
    monkeypatch.setenv("NEOREC_HOME", str(tmp_path))
    monkeypatch.setattr(session, "RETRY_SECONDS", 0.5)
    server = Server(tmp_path, heap=256 << 20)
    try:
        server.start()
        with neorec.connect() as graph:
            undisturbed = prepare(graph)
            at_batch(monkeypatch, 3, lambda: os.kill(server.pid, signal.SIGKILL))
            with pytest.raises(NeorecError, match="Run the same command again"):
                graph.score(METHODS, top=5)
        server.start()
        with neorec.connect() as graph:
            assert_every_list_is_whole(graph)
            assert states(graph)["lplus"] == "interrupted"
            graph.score(METHODS, top=5)
            assert_finished(graph, undisturbed)
    finally:
        server.stop()
