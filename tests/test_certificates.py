"""Downloads from a loopback server whose certificate has expired, or is of an unknown issuer."""

import ssl
import threading
from datetime import datetime
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme
from jgo.maven import MavenContext

from neorec import disk
from neorec.errors import Unavailable
from neorec.localdb import maven
from neorec.sources import grouplens

JAR = "example:tiny:jar:1"


@pytest.fixture(params=["certificate has expired", "unable to get local issuer"])
def site(request, tmp_path, monkeypatch):
    """The server's address, and what the message must say of it."""
    expired, issuer = "expired" in request.param, trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    end = datetime(2020, 1, 1) if expired else None
    issuer.issue_cert("127.0.0.1", not_after=end).configure_cert(context)
    trusted = issuer if expired else trustme.CA(organization_name="other")
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(disk, "cache", lambda: tmp_path / "cache")
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"https://127.0.0.1:{server.server_port}", f"not accepted: {request.param}"
        server.shutdown()


def test_grouplens(site, monkeypatch):
    monkeypatch.setattr(grouplens, "SITE", site[0])
    with pytest.raises(Unavailable, match=f"{site[1]}.*give its path"):
        grouplens.fetch("ml-100k")


def test_the_maven_repository(site, monkeypatch):
    monkeypatch.setattr(maven, "MavenContext", partial(MavenContext, remote_repos={"x": site[0]}))
    monkeypatch.setenv("PATH", "")  # No mvn.
    with pytest.raises(Unavailable, match=f"{site[1]}.*NEO4J_URI"):
        list(maven.download([JAR]))


def test_mvn_which_gives_the_cause_only_when_debugging(tmp_path, monkeypatch):
    cause = "PKIX path validation failed: java.security.CertPathValidatorException: validity check"
    (tmp_path / "mvn").write_text(f'#!/bin/sh\ncase "$*" in *-X*) echo {cause};; esac; exit 1')
    (tmp_path / "mvn").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Unavailable, match=r"not accepted: validity check.*cacerts"):
        list(maven.download([JAR]))
