"""Fetching, against a Maven repository of two tiny jars on loopback."""

import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from jgo.maven import MavenContext

from neorec import disk
from neorec.errors import NeorecError
from neorec.localdb import jar_cache, maven
from neorec.localdb.release import Release

JARS = {
    "org.neo4j:neo4j:jar:1.0": "org/neo4j/neo4j/1.0/neo4j-1.0.jar",
    "example:native:jar:linux:2": "example/native/2/native-2-linux.jar",
}
RELEASE = Release(
    "".join(f"{hashlib.sha256(path.encode()).hexdigest()} {jar}\n" for jar, path in JARS.items())
)
CONTENTS = {path.rpartition("/")[2]: path for path in JARS.values()}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    root, requests = tmp_path / "repository", []
    for path in JARS.values():
        (root / path).parent.mkdir(parents=True)
        (root / path).write_text(path)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            if self.path.endswith(".jar"):
                requests.append(self.path[1:])

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        remote = {"test": f"http://127.0.0.1:{server.server_port}"}
        monkeypatch.setattr(maven, "MavenContext", partial(MavenContext, remote_repos=remote))
        monkeypatch.setattr(disk, "cache", lambda: tmp_path / "cache")
        monkeypatch.setenv("PATH", "")  # No mvn.
        yield SimpleNamespace(jar=root / JARS["example:native:jar:linux:2"], requests=requests)
        server.shutdown()


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_installers_at_once_fetch_each_jar_once(repository):
    with ThreadPoolExecutor(4) as pool:
        seen = list(pool.map(lambda _: contents(jar_cache.install(RELEASE)), range(4)))
    assert seen == [CONTENTS] * 4
    assert sorted(repository.requests) == sorted(JARS.values())


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda jar: jar.write_text("other"), "native-2-linux.jar does not match its pinned"),
        (lambda jar: jar.unlink(), "could not be downloaded.*NEO4J_URI"),
    ],
)
def test_a_bad_download_installs_nothing_and_blocks_nothing(repository, spoil, message):
    good = repository.jar.read_text()
    spoil(repository.jar)
    with pytest.raises(NeorecError, match=message):
        jar_cache.install(RELEASE)
    assert not list(disk.cache().rglob("*.jar"))
    repository.jar.write_text(good)
    assert contents(jar_cache.install(RELEASE)) == CONTENTS


def test_a_damaged_cache_is_fetched_again(repository):
    (jar_cache.install(RELEASE) / "neo4j-1.0.jar").write_text("")
    assert contents(jar_cache.install(RELEASE)) == CONTENTS
