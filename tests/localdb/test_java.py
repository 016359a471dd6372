"""Fetching Java, from a conda channel of tiny packages on loopback."""

import asyncio
import io
import json
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
import rattler

from neorec import disk
from neorec.errors import Unavailable
from neorec.localdb import java, java_cache
from neorec.localdb.release import sha256

PLATFORM = str(rattler.Subdir.current())
FILES = {"libzlib": "lib/libz.so", "openjdk": "bin/java"}
SCRIPT = b"#!/bin/sh\necho 'openjdk version \"21.0.1\"' >&2\n"


def publish(folder, script=SCRIPT):
    """Write the packages and their index. Returns their pins."""
    index = {}
    for name, version in java_cache.VERSIONS.items():
        file = folder / f"{name}-{version}-0.tar.bz2"
        with tarfile.open(file, "w:bz2") as archive:
            member = tarfile.TarInfo(FILES[name])
            member.size, member.mode = len(script), 0o755
            archive.addfile(member, io.BytesIO(script))
        record = {"name": name, "version": version, "build": "0", "build_number": 0}
        index[file.name] = record | {"subdir": PLATFORM, "sha256": sha256(file)}
    (folder / "repodata.json").write_text(json.dumps({"packages": index}))
    return {(PLATFORM, record["name"]): record["sha256"] for record in index.values()}


@pytest.fixture
def channel(tmp_path, monkeypatch):
    folder, downloads = tmp_path / "channel" / PLATFORM, []
    folder.mkdir(parents=True)

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            if self.path.endswith(".tar.bz2"):
                downloads.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(java_cache, "CHANNEL", f"http://127.0.0.1:{server.server_port}/channel")
        monkeypatch.setattr(java_cache, "SHA256", publish(folder))
        monkeypatch.setattr(disk, "cache", lambda: tmp_path / "cache")
        monkeypatch.setenv("PATH", "")
        monkeypatch.delenv("JAVA_HOME", raising=False)
        yield SimpleNamespace(folder=folder, downloads=downloads)
        server.shutdown()


def find():
    return Path(java.find((17, 21)))


def test_java_is_fetched_once_and_again_when_it_is_damaged(channel):
    with ThreadPoolExecutor(3) as pool:
        [found] = set(pool.map(lambda _: find(), range(3)))
    assert found.is_relative_to(disk.cache())
    assert (found.parents[1] / FILES["libzlib"]).exists()
    assert len(channel.downloads) == 2
    found.write_text("")
    assert find().read_bytes() == SCRIPT


def test_java_is_fetched_from_inside_an_event_loop(channel):
    async def notebook():
        return find()

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, notebook()).result().read_bytes() == SCRIPT


@pytest.mark.parametrize("pinned", [True, False])
def test_a_changed_package_is_not_installed(channel, pinned):
    if not pinned:
        java_cache.SHA256.clear()
    next(channel.folder.glob("openjdk*")).write_text("other")
    with pytest.raises(Unavailable, match=r"openjdk.* does not match its SHA-256.*JAVA_HOME"):
        find()
    assert not list(disk.cache().glob("*/*"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: publish(folder, SCRIPT + b"# rebuilt"), "no suitable libzlib"),
        (lambda folder: java_cache.SHA256.update(publish(folder, b"")), "does not run"),
        (lambda folder: next(folder.glob("openjdk*")).unlink(), "404"),
    ],
)
def test_a_failed_fetch_names_its_cause_and_blocks_nothing(channel, spoil, message):
    spoil(channel.folder)
    with pytest.raises(Unavailable, match=message):
        find()
    java_cache.SHA256.update(publish(channel.folder))
    assert find().read_bytes() == SCRIPT
