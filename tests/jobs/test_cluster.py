"""`--scheduler`, on a Dask cluster of separate processes on this machine."""

import json
import logging
import os
import signal
import socket

import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import neorec
from neorec import NeorecError
from neorec.jobs import cluster as clustering
from tests.datasets import planted_tastes
from tests.jobs.scoring import assert_same, states, stored

DATA = planted_tastes(users=120, movies=40, per_user=10)
METHODS = ["blend", "lplus"]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """Two workers, whose NEOREC_HOME has no models."""
    folder = tmp_path_factory.mktemp("workers")
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(folder),
            env={"NEOREC_HOME": str(folder / "home")},
            silence_logs=logging.INFO,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def on_one_process(graph):
    """The lists that the cluster must match. Different ones are left in the graph."""
    graph.load(DATA)
    graph.score(METHODS, top=5)
    expected = {method: stored(graph, method) for method in METHODS}
    graph.score("lplus", top=3, genres=False)
    graph.unscore("blend")
    return expected


def test_workers_write_what_one_process_would(graph, dask, cli):
    expected = on_one_process(graph)
    ended = cli("score", "-m", ",".join(METHODS), "--top", 5, "--scheduler", dask.scheduler.address)
    assert ended.returncode == 0, ended.stderr
    for method in METHODS:
        assert_same(stored(graph, method), expected[method])
    assert set(states(graph).values()) == {"loaded", "scored"}
    assert all(dask.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_workers_get_the_exact_solver_that_is_too_large_to_save(graph, dask, monkeypatch):
    monkeypatch.setattr("neorec.linalg.pseudoinverse.LARGEST_SAVED", 100)
    graph.load(DATA)
    graph.score("lplus", scheduler=dask.scheduler.address)
    scores = [s["score"] for _, s in stored(graph, "lplus")["0"]]
    exact = neorec.fit("lplus", DATA).recommend("0", 20)["score"]
    assert scores == pytest.approx(list(exact), rel=1e-12, abs=0)


def test_the_solver_is_chosen_to_suit_the_workers(graph, dask, monkeypatch):
    monkeypatch.setattr(clustering, "WORKER_SHARE", 1e-9)
    graph.load(DATA)
    [run] = graph.score("lplus", scheduler=dask.scheduler.address)
    assert json.loads(run["notes"])["solver"] == "sparse"
    assert len(stored(graph, "lplus")) == len(DATA.users)


def test_a_worker_killed_inside_a_transaction_changes_nothing(graph, dask, tmp_path):
    expected, marker = on_one_process(graph), tmp_path / "killed"

    class DiesOnce(WorkerPlugin):
        def setup(self, worker):
            from neorec.database.session import Transaction

            run = Transaction.run

            def run_and_die(tx, name, /, **parameters):
                rows = run(tx, name, **parameters)
                if getattr(name, "link", None) == "SCORE" and not marker.exists():
                    marker.touch()
                    os.kill(os.getpid(), signal.SIGKILL)
                return rows

            Transaction.run = run_and_die

    dask.register_plugin(DiesOnce())
    graph.score("lplus", top=5, scheduler=dask.scheduler.address)
    assert marker.exists()
    assert_same(stored(graph, "lplus"), expected["lplus"])
    assert states(graph)["lplus"] == "scored"


def test_a_failing_task_is_one_line_and_logs_no_password(graph, dask, monkeypatch, capfd, caplog):
    graph.load(DATA)
    job = clustering.Job
    monkeypatch.setattr(clustering, "Job", lambda a, m, lease, *rest: job(a, m, "lost", *rest))
    with pytest.raises(NeorecError, match="lost its lock"):
        graph.score("lplus", scheduler=dask.scheduler.address)
    assert states(graph)["lplus"] == "failed"
    transitions = dask.run_on_scheduler(lambda dask_scheduler: str(dask_scheduler.transition_log))
    logs = [dask.get_worker_logs(), dask.get_scheduler_logs(), transitions]
    said = f"{logs} {capfd.readouterr()} {caplog.text}"
    assert "neorec-lplus" in said
    assert "lost its lock" in said
    assert graph.session.address.password not in said


def test_a_scheduler_that_is_not_there_gets_one_line(graph, cli, monkeypatch):
    monkeypatch.setattr(clustering, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:  # bound and not listening, so that nothing else is there
        reserved.bind(("127.0.0.1", 0))
        ended = cli("score", "--scheduler", f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
    assert ended.returncode == 1
    assert ended.stderr.startswith("Error: No Dask scheduler answers")
