"""Whatever stops a load, running it again gives the graph of an undisturbed run."""

import itertools
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import neo4j
import pytest

import neorec
from neorec import NeorecError
from neorec.database import lock
from neorec.database.ingest import journal, rated, removal
from neorec.database.session import Session
from neorec.localdb import Server
from tests.cable import Cable
from tests.datasets import from_pairs, planted_tastes
from tests.graph import empty, snapshot
from tests.neo4j_server import HEAP

DATA = planted_tastes(users=24, movies=20, per_user=5)
EARLIER = planted_tastes(seed=1, users=30, movies=16, per_user=4)

# Loads DATA over EARLIER, and stands still inside the first transaction to run a given statement.
CHILD = """
import sys, time, neorec
from neorec.database.ingest import rated
from neorec.database import session
from tests.cable import Cable
from tests.datasets import planted_tastes
rated.BATCH, run = 50, session.Transaction.run

def pausing(tx, statement, **parameters):
    rows = run(tx, statement, **parameters)
    if getattr(statement, "name", statement) == sys.argv[1]:
        print("paused", flush=True)
        time.sleep(1 if sys.argv[2] == "SIGINT" else 600)
    return rows

session.Transaction.run = pausing
neorec.connect().load(planted_tastes(users=24, movies=20, per_user=5), replace=True)
"""


@pytest.fixture(autouse=True)
def _several_batches(monkeypatch):
    monkeypatch.setattr(rated, "BATCH", 50)
    monkeypatch.setattr(removal, "BATCH", 70)


@pytest.fixture
def undisturbed(graph):
    graph.load(DATA)
    whole = snapshot(graph)
    empty(graph)
    return whole


@pytest.mark.parametrize("replace", [False, True])
def test_a_stop_after_any_transaction(graph, undisturbed, monkeypatch, replace):
    transact = Session.transact
    for stop in itertools.count(1):
        empty(graph)
        if replace:
            graph.load(EARLIER)
        before, writes = snapshot(graph), itertools.count(1)

        def stopping(session, work, write=True, writes=writes, stop=stop):
            result = transact(session, work, write)
            if write and session.lease and next(writes) >= stop:
                raise KeyboardInterrupt
            return result

        with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(Session, "transact", stopping)
            graph.load(DATA, replace)
            break
        assert journal.unfinished(graph.session) or snapshot(graph) in (before, undisturbed)
        graph.load(DATA, replace)
        assert snapshot(graph) == undisturbed
    assert stop > 8


@pytest.mark.parametrize(
    ("statement", "how"),
    [
        ("remove/nodes", signal.SIGKILL),
        ("load/ratings-create", signal.SIGKILL),
        ("load/ratings-create", signal.SIGINT),
    ],
)
def test_a_killed_run_shows_and_blocks_nothing(graph, undisturbed, pytestconfig, statement, how):
    graph.load(EARLIER)
    command = [sys.executable, "-c", CHILD, statement, how.name]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout.readline().startswith(b"paused")
            assert lock.holder(graph.session) == "load"
        finally:
            child.send_signal(how)
    assert "not finished. Run it again, with `replace=True`" in journal.unfinished(graph.session)
    with pytest.raises(NeorecError, match="again, with `replace=True`"):
        graph.load(DATA)
    graph.load(DATA, replace=True)
    assert snapshot(graph) == undisturbed
    assert lock.holder(graph.session) is None


def test_every_transaction_is_safe_to_run_twice(graph, undisturbed, monkeypatch):
    """As happens when a commit succeeds and its answer is lost."""
    graph.load(EARLIER)
    execute = neo4j.Session.execute_write
    monkeypatch.setattr(
        neo4j.Session, "execute_write", lambda *call: [execute(*call), execute(*call)][1]
    )
    graph.load(DATA, replace=True)
    assert snapshot(graph) == undisturbed


@pytest.fixture
def cable(neo4j_server):
    with Cable(neo4j_server.uri) as cable:
        yield cable


def during_the_second_batch(monkeypatch, event):
    write, batches = rated._write, itertools.count()

    def disturbed(*arguments):
        tally = write(*arguments)
        if next(batches) == 1:
            event()
        return tally

    monkeypatch.setattr(rated, "_write", disturbed)


def test_a_load_outlives_dropped_connections(graph, undisturbed, cable, monkeypatch):
    during_the_second_batch(monkeypatch, cable.cut)
    with neorec.connect(cable.uri) as distant:
        distant.load(DATA)
    assert snapshot(graph) == undisturbed


def test_a_commit_whose_answer_is_lost_is_not_written_twice(graph, undisturbed, monkeypatch):
    execute, commits = neo4j.Session.execute_write, itertools.count()

    def unanswered(*arguments):
        answer = execute(*arguments)
        if next(commits) % 3 == 0:
            raise neo4j.exceptions.IncompleteCommit("no answer")
        return answer

    monkeypatch.setattr(neo4j.Session, "execute_write", unanswered)
    monkeypatch.setattr(rated, "WRITERS", 1)
    graph.load(DATA)
    assert snapshot(graph) == undisturbed


def test_a_run_that_lost_its_lock_stops_once_another_takes_it(graph, cable):
    with neorec.connect(cable.uri) as distant, lock.writing(distant.session):
        cable.cut()
        graph.load(from_pairs("a:x"))
        before = snapshot(graph)
        with pytest.raises(NeorecError, match="another has taken over"):
            distant.load(DATA)
    assert snapshot(graph) == before


def test_a_new_holder_waits_for_the_old_ones_open_transaction(graph):
    def work(tx):
        show = "SHOW TRANSACTIONS YIELD transactionId AS id, metaData, status"
        [held] = [row for row in other.session.run(show) if "neorec" in row["metaData"]]
        other.session.run("TERMINATE TRANSACTION $id", held)
        second = pool.submit(other.load, from_pairs("a:x"))
        while not any(row["status"].startswith("Blocked") for row in other.session.run(show)):
            assert not second.done()
        tx.inner.run("CREATE (:User {userId: 'a'})")
        return second

    with neorec.connect() as other, ThreadPoolExecutor(1) as pool:
        with lock.writing(graph.session):
            second = graph.session.transact(work)
        assert second.result().tallies["users"].created == 0


def test_a_server_restart(undisturbed, tmp_path, monkeypatch):
    server = Server(tmp_path / "restarted", HEAP)
    monkeypatch.delenv("NEO4J_URI")
    monkeypatch.setenv("NEOREC_HOME", str(tmp_path / "restarted"))
    monkeypatch.setattr("neorec.database.session.RETRY_SECONDS", 0.2)
    during_the_second_batch(monkeypatch, server.stop)
    try:
        with neorec.connect() as managed, pytest.raises(NeorecError, match="was lost"):
            managed.load(DATA)
        with neorec.connect() as managed:
            assert journal.unfinished(managed.session)
            managed.load(DATA)
            assert snapshot(managed) == undisturbed
    finally:
        server.stop()


def test_a_second_run_says_that_it_waits(graph, monkeypatch):
    waiting = threading.Event()
    monkeypatch.setattr(lock.progress.log, "info", lambda *message: waiting.set())
    with neorec.connect() as other, ThreadPoolExecutor(1) as pool:
        with lock.writing(graph.session, "score"):
            second = pool.submit(other.load, from_pairs("a:x"))
            assert waiting.wait(60)
            assert not graph.session.run("MATCH (u:User) RETURN u")
        assert second.result().tallies["ratings"].created == 1


def test_two_loaders_and_one_shared_movie(graph):
    def load(users):
        with neorec.connect() as own:
            own.load(from_pairs(" ".join(f"{user}:shared" for user in users)))

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(load, [range(700), range(300, 1000)]))
    counted = (
        "MATCH (u)-[r:RATED]->(m) RETURN [count(r), count(DISTINCT u), count(DISTINCT m)] AS n"
    )
    assert graph.session.run(counted) == [{"n": [1000, 1000, 1]}]
