"""`neorec serve`: the same rows as Python's, behind a key and within limits."""

import json
import re
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import httpx2
import pytest
from fastapi.testclient import TestClient

from neorec import InvalidInput, disk
from neorec.database.session import Session
from neorec.graph import Graph
from neorec.serving import watcher
from neorec.serving.service import Service
from neorec.web import key
from neorec.web.app import application
from neorec.web.guard import MOST_BYTES
from tests.graph import snapshot
from tests.serving.rows import approximately, eventually

KEY = "a-key-for-these-tests"
SIGNED = {"Authorization": f"Bearer {KEY}"}
QUESTIONS = [
    ("recommend", {"user": 42, "k": 5, "offset": 2, "where": ["year<2000"], "genre": "Drama"}),
    ("recommend", {"liked": ["Alien", "1"], "year": "1990-", "variety": 0.3, "method": "lplus"}),
    ("recommend", {"user": "7", "visit": ["Alien"], "among": ["1", "2", "3"], "exclude": ["2"]}),
    ("explain", {"user": "42", "movie": "Star Wars"}),
    ("similar", {"movie": "1", "k": 25}),
    ("audience", {"movie": "Alien", "method": "lplus"}),
]


@pytest.fixture
def client(demo):
    return TestClient(application(demo, KEY), headers=SIGNED)


def test_get_post_python_and_the_command_line_give_the_same_rows(demo, client, rows):
    before = snapshot(demo)
    for name, parameters in QUESTIONS:
        expected = approximately(getattr(demo, name)(**parameters))
        assert expected
        assert client.get(f"/{name}", params=parameters).json() == expected
        assert client.post(f"/{name}", json=parameters).json() == expected
    answer = client.post("/recommend", json={"user": 42, "year": [None, 1990], "method": "bpr"})
    assert answer.json() == approximately(rows("recommend", 42, "--year=-1990", "-m", "bpr"))
    assert "evidence" in answer.headers["Neorec-Caveat"]
    assert snapshot(demo) == before


def test_only_health_and_the_pages_files_are_open(client):
    paths = [
        *client.get("/openapi.json").json()["paths"],
        "/openapi.json",
        "/page/../metrics",
        "/x",
    ]
    del client.headers["Authorization"]
    assert {path for path in paths if client.get(path).status_code != 401} == {"/health"}
    assert [client.get(path).status_code for path in ("/", "/page/page.js")] == [200, 200]
    for wrong in (KEY, f"Bearer {KEY}x", f"Basic {KEY}", "Bearer ", "Bearer é".encode("latin-1")):
        assert client.get("/similar?movie=1", headers={"Authorization": wrong}).status_code == 401
    assert client.get(f"/similar?movie=1&key={KEY}").status_code == 401


def test_no_other_origin_is_allowed(client):
    origin = {"Origin": "https://other.example", "Access-Control-Request-Method": "GET"}
    for method in ("GET", "OPTIONS"):
        answer = client.request(method, "/similar?movie=1", headers=origin)
        assert not [name for name in answer.headers if name.startswith("access-control")]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/recommend?user=nobody", 404, "There is no user 'nobody'"),
        ("/recommend?user=42&method=katz", 404, "katz has not been scored"),
        ("/recommend?user=42&where=price<1", 404, "has a property 'price'"),
        ("/recommend?user=42&where=year", 422, "one property"),
        ("/recommend?user=42&k=1001", 422, "k: .* 1000"),
        ("/recommend?user=42&variety=nan", 422, "variety"),
        ("/recommend?user=42&year=soon", 422, "`year` takes"),
        ("/recommend?history=ratings.csv", 422, "history: There is no such parameter"),
        ("/recommend", 422, "Give one of these"),
        ("/explain?user=42", 422, "movie: Field required"),
        ("/similar?movie=lord of the rings", 422, "fits several"),
    ],
)
def test_a_mistake_gets_its_cause(client, path, status, cause):
    answer = client.get(path)
    assert answer.status_code == status
    assert re.search(cause, answer.json()["detail"])


def test_a_body_must_be_small_and_json(client):
    def post(content):
        headers = {"Content-Type": "application/json"}
        return client.post("/similar", content=content, headers=headers).status_code

    padded = json.dumps({"movie": "1"}).encode().ljust(MOST_BYTES)
    bodies = [padded, padded + b" ", iter([padded, b" "]), b"{", b"[]", rb'{"movie": "\ud800"}']
    assert list(map(post, bodies)) == [200, 413, 413, 422, 422, 422]


def test_metrics_count_by_route_and_status(client):
    for path in ("/similar?movie=1", "/similar?movie=2", "/similar", "/private-name"):
        client.get(path)
    text = client.get("/metrics").text
    assert 'neorec_request_seconds_count{path="/similar",status="200"} 2' in text
    assert 'neorec_request_seconds_count{path="/similar",status="422"} 1' in text
    assert "private-name" not in text


def test_a_database_that_is_away_gets_a_503_until_it_is_back(demo, monkeypatch):
    monkeypatch.setattr(watcher, "PAUSE", 0.05)
    monkeypatch.setattr(watcher, "SILENCE", 0.5)
    address, mapping = demo.session.address, demo.session.configured
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = replace(address, uri=f"bolt://127.0.0.1:{closed.getsockname()[1]}")
        session = Session(nowhere, mapping, retry_seconds=0)
        with Graph(session, Service(session, waits=False)) as graph, session.driver:
            graph.service.warm_up()
            client = TestClient(application(graph, KEY), headers=SIGNED)
            assert client.get("/recommend?user=42").status_code == 503
            assert client.get("/health").json() == {"status": "unavailable"}
            eventually(lambda: "does not answer" in client.get("/recommend?user=42").text)
            session.driver = Session(address, mapping).driver
            eventually(lambda: client.get("/health").status_code == 200)
            assert len(client.get("/recommend?user=42").json()) == 10


def test_a_key_is_generated_once_and_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv("NEOREC_HOME", str(tmp_path))
    monkeypatch.setenv("NEOREC_API_KEY", "")
    assert key.current() == key.current() == key.file().read_text().strip()
    assert key.file().stat().st_mode & 0o077 == 0
    monkeypatch.setenv("NEOREC_API_KEY", "hunter2")
    with pytest.raises(InvalidInput, match="16 or more") as raised:
        key.current()
    assert "hunter2" not in str(raised.value)


def test_a_port_that_is_taken_is_one_line(demo, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ended = cli("serve", "--port", taken.getsockname()[1])
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1)
    assert "--port" in ended.stderr


def test_the_command_serves_with_two_workers_and_never_shows_its_key(demo, monkeypatch):
    Path("other.toml").write_text('[graph]\nwhere = ["year<1990"]')
    monkeypatch.delenv("NEOREC_API_KEY", raising=False)
    command = [sys.executable, "-m", "neorec", "serve", "--port", "0", "--workers", "2"]
    command += ["--config", "other.toml"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
        secret = (disk.home() / "api-key").read_text().strip()
        options = {"headers": {"Authorization": f"Bearer {secret}"}, "timeout": 120}
        answers = [httpx2.get(f"{url}recommend?user=42", **options).json() for _ in range(6)]
        metrics = httpx2.get(f"{url}metrics", **options).text
    finally:
        server.terminate()
        server.wait(60)
        with server.stdout:  # `communicate` would miss a line that `readline` has buffered.
            output = server.stdout.read()
    assert answers == [approximately(demo.recommend("42", where="year<1990"))] * 6
    assert re.search(r'_count\{path="/recommend",status="200"\} [56]', metrics)  # one may be late
    assert output.splitlines() == [f"The key is in {disk.home() / 'api-key'}"]
    assert server.returncode == 0
