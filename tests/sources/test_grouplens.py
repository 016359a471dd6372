"""Downloads, from a loopback server that stands where GroupLens would."""

import hashlib
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import neorec
from neorec import NeorecError, disk
from neorec.sources import grouplens
from tests.sources.views import rows

EXPECTED = [("7", "1", 4)]


@pytest.fixture
def site(tmp_path, monkeypatch):
    folder = tmp_path / "site"
    folder.mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(grouplens, "SITE", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr(disk, "cache", lambda: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    yield folder
    server.shutdown()
    server.server_close()


def publish(site, name):
    with zipfile.ZipFile(site / f"{name}.zip", "w") as archive:
        archive.writestr(f"{name}/ratings.dat", "7::1::4\n")
    return hashlib.md5((site / f"{name}.zip").read_bytes()).hexdigest()


def test_a_release_is_fetched_once_and_again_if_damaged(site, monkeypatch):
    monkeypatch.setitem(grouplens.RELEASES, "ml-1m", publish(site, "ml-1m"))
    grouplens.fetch("ml-1m").write_bytes(b"damaged")
    assert rows(neorec.read("ml-1m")) == EXPECTED
    (site / "ml-1m.zip").unlink()
    assert rows(neorec.read("ML-1M")) == EXPECTED


def test_a_wrong_checksum_leaves_nothing_behind(site):
    publish(site, "ml-100k")
    with pytest.raises(NeorecError, match="does not match its checksum"):
        neorec.read("ml-100k")
    assert not list((disk.cache() / "datasets").iterdir())


@pytest.mark.parametrize("form", ["MD5 (ml-latest.zip) = {}\n", "{}  ml-latest.zip\n"])
def test_a_changing_release_is_checked_against_the_published_sum(site, form):
    md5 = publish(site, "ml-latest")
    (site / "ml-latest.zip.md5").write_text(form.format("0" * 32))
    with pytest.raises(NeorecError, match="does not match its checksum"):
        neorec.read("ml-latest")
    (site / "ml-latest.zip.md5").write_text(form.format(md5))
    assert rows(neorec.read("ml-latest")) == EXPECTED


def test_a_failed_download_names_the_way_round(site):
    with pytest.raises(NeorecError, match=r"ml-1m.zip \(HTTP 404\).*give its path"):
        neorec.read("ml-1m")


def test_a_folder_wins_over_the_release_of_its_name(site, write):
    write("ml-100k/u.data", "7\t1\t4\n")
    assert rows(neorec.read("ml-100k")) == EXPECTED
