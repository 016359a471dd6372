"""`--scheduler`, with the client, the scheduler and two workers each on a host of its own."""

import json
import os
import subprocess
import sys
import time
import warnings
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from distributed import Client

import neorec
from tests.datasets import planted_tastes
from tests.jobs.hosts import LOOPBACK, hosts, relay
from tests.jobs.scoring import stored

DATA = planted_tastes(users=260, movies=60, per_user=20)  # enough for blend to validate
METHODS = ["blend", "lplus"]


@pytest.fixture
def cluster(tmp_path):
    """This process's host, the workers' hosts, and a client of their scheduler."""
    file = tmp_path / "scheduler.json"
    with hosts(3) as (own, scheduler, *workers), ExitStack() as running:
        if own.address == LOOPBACK:
            warnings.warn("No network namespace can be made: Dask runs on loopback.", stacklevel=1)

        def start(host, program, *options):
            command = [*host.prefix, sys.executable, "-m", f"distributed.cli.dask_{program}"]
            command += ["--host", host.address, "--scheduler-file", file, *options]
            command += ["--no-dashboard", "--dashboard-address", f"{host.address}:0"]
            environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
            process = running.enter_context(subprocess.Popen(command, env=environment))
            running.callback(process.kill)
            return process

        started = [start(scheduler, "scheduler", "--port", "0")]
        started += [start(host, "worker", "--nthreads", "1", "--no-nanny") for host in workers]
        while not file.exists():
            assert all(process.poll() is None for process in started)
            time.sleep(0.05)
        with Client(scheduler_file=file, set_as_default=False) as client:
            client.wait_for_workers(len(workers), timeout=60)
            yield own, workers, client


def test_workers_on_other_hosts_fit_and_write_what_one_process_would(graph, cluster):
    own, workers, client = cluster
    graph.load(DATA)
    login, server = graph.session.address, urlsplit(graph.session.address.uri)
    with (
        relay(own.address, (server.hostname, server.port)) as (port, callers),
        neorec.connect(f"bolt://{own.address}:{port}", login.username, login.password) as remote,
    ):
        blend, _ = remote.score(METHODS, top=5, scheduler=client.scheduler.address)
    assert callers == {host.address for host in (own, *workers)}
    tasks = client.run_on_scheduler(lambda dask_scheduler: str(dask_scheduler.transition_log))
    assert "neorec-fit" in tasks
    assert "neorec-part" in tasks
    assert json.loads(blend["notes"])["validation"]["users"]

    data = graph.export()
    for method in METHODS:
        expected = neorec.fit(method, data).recommend(k=5)
        lists = stored(graph, method)
        scores = [entry["score"] for user in data.users[:] for _, entry in lists[user]]
        assert scores == pytest.approx(list(expected["score"]), rel=1e-4, abs=1e-5)
