"""`neorec serve` under `wrk`, on loopback: its throughput, and ten minutes of trouble."""

import argparse
import asyncio
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import httpx2
import numpy as np
from fastapi import FastAPI, Response
from pydantic_core import to_json

import neorec
from benchmarks.race import memory
from neorec.graph import Graph
from neorec.localdb import Server
from neorec.web import key
from neorec.web.app import THREADS

RULES = {"genre": "Drama", "where": "year>=1980"}
HISTORY = """
MATCH (:User {userId: $user})-[r:RATED]->(movie)
RETURN collect(movie.movieId), collect(r.rating)
"""
SCRIPT = Path(__file__).with_name("serving.lua")
RECOVERY = 3  # seconds after the database is back in which a 503 still counts as its absence


def bare_history(graph: Graph, user: str) -> list:
    """In one round trip, which is the quickest that the driver offers."""
    with graph.session.driver.session(database=graph.session.address.database) as connection:
        return list(connection.run(HISTORY, user=user).single())


def some_users(graph: Graph, count: int) -> list[str]:
    statement = "MATCH (u:User) WHERE EXISTS { (u)-[:RATED]->() } RETURN collect(u.userId) AS ids"
    ids = sorted(graph.session.run(statement)[0]["ids"])
    return np.random.default_rng(0).permutation(ids)[:count].tolist()


def history_only() -> FastAPI:
    """The same framework, server and threads, with no key, validation or metrics."""
    app, graph, threads = FastAPI(), neorec.connect(), ThreadPoolExecutor(THREADS)

    @app.get("/recommend")
    async def history(user: str) -> Response:
        found = await asyncio.get_running_loop().run_in_executor(threads, bare_history, graph, user)
        return Response(to_json(found), media_type="application/json")

    return app


@contextmanager
def serving(bare: bool, workers: int) -> Iterator[tuple[str, int]]:
    """A server's URL and process id, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    floor = ["uvicorn", f"{__name__}:history_only", "--factory", "--log-level=warning"]
    words = [*(floor if bare else ["neorec", "serve"]), f"--port={port}", f"--workers={workers}"]
    server = subprocess.Popen([sys.executable, "-m", *words])
    try:
        url = f"http://127.0.0.1:{port}"
        while not _answers(url):
            assert server.poll() is None, "The server has ended."
            time.sleep(0.2)
        yield url, server.pid
    finally:
        server.terminate()
        server.wait()


def _answers(url: str) -> bool:
    try:
        return bool(httpx2.get(f"{url}/health", timeout=300))
    except httpx2.ConnectError:
        return False


def wrk(url: str, users: list[str], seconds: int, connections: int, log: Path | None = None) -> str:
    """Ask for these users' lists in turn. `log` gets each distinct answer, and each failure."""
    paths = "\n".join(f"/recommend?{urlencode({'user': user} | RULES)}" for user in users)
    given = {"KEY": key.current(), "PATHS": paths} | ({"LOG": str(log)} if log else {})
    words = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=40s", "-s", SCRIPT, url]
    return subprocess.check_output(words, env=os.environ | given, text=True)


def throughput(graph: Graph, given: argparse.Namespace) -> None:
    users, seconds = some_users(graph, given.users), given.seconds or 10
    with serving(True, given.workers) as (bare, _), serving(False, given.workers) as (ours, _):
        rates: dict[str, list[float]] = {bare: [], ours: []}
        for url in [bare, ours] * 3:  # The first round warms up.
            report = wrk(url, users, seconds, given.connections)
            assert not re.search("Non-2xx|Socket errors", report), report
            rates[url].append(float(re.findall(r"Requests/sec:\s*(\S+)", report)[0]))
    floor, rate = (np.mean(rates[url][1:]) for url in (bare, ours))
    print(f"History only: {floor:,.0f} requests/s. /recommend: {rate:,.0f}, or {rate / floor:.2f}.")


def soak(graph: Graph, given: argparse.Namespace) -> None:
    """Every answer must be the list of the run that it names. The second run has another seed."""
    users, seconds = some_users(graph, 200), given.seconds or 600
    expected, sizes = _lists_by_run(graph, users), []

    def watch_memory(pid: int) -> None:
        while not load.done():
            sizes.append(memory("RssAnon", pid) / 1e6)
            time.sleep(1)

    def wait_until(share: float) -> float:
        time.sleep(max(0, started + share * seconds - time.time()))
        return time.time()

    with (
        TemporaryDirectory() as folder,
        serving(False, 1) as (url, pid),
        ThreadPoolExecutor() as pool,
    ):
        log, started = Path(folder, "log"), time.time()
        load = pool.submit(wrk, url, users, seconds, given.connections, log)
        pool.submit(watch_memory, pid)
        seed = int(wait_until(0.15)) % 1000
        subprocess.run(
            [sys.executable, "-m", "neorec", "score", "-mblend", f"--seed={seed}"], check=True
        )
        gone = wait_until(0.7)
        Server().stop()
        Server().start()
        back, report = time.time(), load.result()
        lines = [line.split("\t") for line in log.read_text("utf-8").splitlines()]
    expected |= _lists_by_run(graph, users)
    answers = [(run, json.loads(body)) for _, status, run, body in lines if status == "200"]
    wrong = [rows for run, rows in answers if not _same(rows, expected[run][rows[0]["user"]])]
    failures = [(int(time), status, body) for time, status, _, body in lines if status != "200"]
    stray = [x for x in failures if x[1] != "503" or not gone - 1 <= x[0] <= back + RECOVERY]
    tenths = [round(float(np.median(tenth))) for tenth in np.array_split(sizes, 10)]
    print(report)
    print(
        f"Distinct answers by run: {dict(Counter(run for run, _ in answers))}; wrong: {len(wrong)}"
    )
    print(f"Failures: {len(failures):,}; not a 503 while it was away: {len(stray)} {stray[:3]}")
    print(
        f"Away from {gone - started:.0f} s to {back - started:.0f} s; the last failure was at",
        end=" ",
    )
    print(f"{max((x[0] for x in failures), default=started) - started:.0f} s")
    print(f"The process's own memory in each tenth of the time, in MB: {tenths}")
    assert back + RECOVERY < started + seconds, "The load ended too soon to show the recovery."
    assert len({run for run, _ in answers}) == 2
    assert not (wrong or stray or "Socket errors" in report)
    assert tenths[-1] <= 1.05 * tenths[1]


def _lists_by_run(graph: Graph, users: list[str]) -> dict[str, dict[str, list[dict]]]:
    """From the saved model's own batch interface."""
    lists = graph.saved_model("blend").recommend(users, **RULES).groupby("user")
    return {graph.recommend(users[0]).run: {user: x.to_dict("records") for user, x in lists}}


def _same(found: list[dict], expected: list[dict]) -> bool:
    exact = [[row | {"score": 0} for row in rows] for rows in (found, expected)]
    scores = [[row["score"] for row in rows] for rows in (found, expected)]
    return exact[0] == exact[1] and np.allclose(*scores, rtol=1e-4, atol=1e-5)
