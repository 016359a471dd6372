"""neorec beside an application, and on a server that is somebody else's."""

import random
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import neo4j
import pandas as pd
import pytest
import trustme

import neorec
from benchmarks import beside
from neorec import Unavailable
from neorec.database import lock, statements, tour
from neorec.database.session import Transaction
from tests.cable import Cable
from tests.datasets import from_pairs, planted_tastes

DATA = planted_tastes(users=60, movies=40, per_user=6)
BLOCKED = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"


def test_no_write_fails_and_no_read_is_torn(graph):
    outcome = beside.measure(graph, DATA, writes=400, reads=30)
    assert outcome.runs > 0
    assert outcome.failed_writes == 0
    assert {way for way, torn in outcome.torn.items() if torn} <= {"bare Cypher, not shipped"}


def test_no_write_fails_beside_other_jobs(graph):
    graph.load(DATA)
    graph.session.run("MATCH (n:User|Movie) SET n.ofTheApplication = true")  # So none is deleted.
    names = [("User", id) for id in DATA.users[:]] + [("Movie", id) for id in DATA.movies[:]]
    table = (
        pd.DataFrame(names, columns=["label", "id"]).assign(weight=1).sample(frac=1, random_state=0)
    )

    def work():
        with neorec.connect() as other:
            for seed in range(3):
                other.load(planted_tastes(seed, users=60, movies=40, per_user=4), add=True)
                other.annotate(table)
                other.score("popular", top=3)
                other.unscore()
                other.load(DATA, replace=True)

    chance = random.Random(0)
    with ThreadPoolExecutor(1) as pool:
        jobs = pool.submit(work)
        while not jobs.done():  # A deadlock raises, since nothing is retried.
            pair = {"user": str(chance.randrange(60)), "movie": str(chance.randrange(40))}
            graph.session.run(beside.RATE, pair)
        jobs.result()


def test_a_pasted_query_waits_for_a_commit_and_python_needs_no_lock(graph, monkeypatch):
    graph.load(DATA)
    graph.score("lplus", top=3)
    run, pasted = Transaction.run, tour.find("top").pasteable.replace("blend", "lplus")
    seen = {}

    def run_and_read(tx, name, /, **parameters):
        rows = run(tx, name, **parameters)
        if getattr(name, "link", None) == "SCORE":
            seen["python"] = graph.query("top", userId="42")
            seen["pasted"] = pool.submit(graph.session.run, pasted)
            while not (graph.session.run(BLOCKED) or seen["pasted"].done()):
                pass
        return rows

    monkeypatch.setattr(Transaction, "run", run_and_read)
    with neorec.connect() as other, ThreadPoolExecutor(1) as pool:
        other.score("lplus", top=5)
    assert (len(seen["python"]), len(seen["pasted"].result())) == (3, 5)


def test_neorec_query_runs_where_nothing_may_be_written(graph):
    reading = graph.session.driver.session(default_access_mode=neo4j.READ_ACCESS)
    with reading:
        for query in (x for x in map(tour.find, tour.names()) if not x.writes):
            assert reading.run(query.bound, query.examples).consume().query_type == "r"


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(lock, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(lock, "SILENT_SECONDS", 1.5)


def test_a_holder_that_vanishes_is_replaced(graph, neo4j_server, impatient, caplog):
    with Cable(neo4j_server.uri) as cable, neorec.connect(cable.uri) as distant:
        with lock.writing(distant.session, "score"):
            cable.freeze()
            assert lock.holder(graph.session) == "score"
            graph.load(from_pairs("a:x"))
            cable.cut()
            with pytest.raises(Unavailable, match="another has taken over"):
                distant.load(DATA)
        assert "Taking over its lock" in caplog.text


def test_a_holder_that_is_only_slow_keeps_the_lock(graph, impatient):
    with neorec.connect() as other, ThreadPoolExecutor(1) as pool:
        with lock.writing(graph.session, "score"):
            second = pool.submit(other.load, from_pairs("a:x"))
            with pytest.raises(TimeoutError):
                second.result(lock.SILENT_SECONDS + 0.5)
            assert lock.holder(other.session) == "score"
        assert second.result().tallies["ratings"].created == 1


def test_once_the_constraints_exist_no_statement_touches_the_schema(graph, monkeypatch):
    graph.load(DATA)
    text, sent = statements.text, []
    monkeypatch.setattr(statements, "text", lambda *which: sent.append(text(*which)) or sent[-1])
    graph.load(DATA, replace=True)
    graph.score("popular")
    graph.refresh()
    graph.unscore()
    assert [x for x in sent if "SHOW RANGE INDEXES" in x]
    assert not [x for x in sent if "CREATE CONSTRAINT" in x or "CREATE INDEX" in x]


def test_a_connection_that_was_cut_while_idle_is_replaced(graph, neo4j_server, monkeypatch):
    monkeypatch.setattr("neorec.database.session.IDLE_SECONDS", 0)
    with Cable(neo4j_server.uri) as cable, neorec.connect(cable.uri) as distant:
        cable.cut()
        assert distant.session.run("RETURN 1 AS one") == [{"one": 1}]  # which is never retried


@pytest.mark.parametrize("scheme", ["bolt+s", "neo4j+s"])
def test_a_certificate_failure_is_named(scheme):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)

    def refuse_all():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as line, suppress(ssl.SSLError):
                    context.wrap_socket(line, server_side=True)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=refuse_all, daemon=True).start()
        with pytest.raises(Unavailable, match=r"certificate of .* unable to get local issuer"):
            neorec.connect(f"{scheme}://127.0.0.1:{listener.getsockname()[1]}")
