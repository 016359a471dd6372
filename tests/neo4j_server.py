"""The real Neo4j that database tests share. It is theirs alone: NEO4J_URI is never read."""

import secrets
from contextlib import contextmanager

import pytest

from neorec.localdb import Address, Server, maven
from neorec.localdb.release import Release
from neorec.localdb.settings import quiet

HEAP = 1 << 30


def pytest_addoption(parser):
    parser.addoption("--neo4j-version", help="Test on this Neo4j release, not on the pinned one.")


@pytest.fixture(scope="session")
def neo4j_server(request):
    """The Address of a container if a Docker engine answers, else that of `managed_server`."""
    if not docker_answers():
        yield request.getfixturevalue("managed_server")
        return
    version = request.config.getoption("--neo4j-version") or Release.pinned().version
    with in_container(version) as address:
        yield address


@pytest.fixture(scope="session")
def managed_server(request, tmp_path_factory):
    """The Address of a throw-away managed server, which alone has the pinned Neo4j Browser."""
    version = request.config.getoption("--neo4j-version")
    with managed(tmp_path_factory.mktemp("neo4j"), version) as address:
        yield address


def docker_answers():
    import docker

    try:
        return docker.from_env(timeout=5).ping()
    except (docker.errors.DockerException, OSError):
        return False


@contextmanager
def in_container(version):
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(16)
    container = Neo4jContainer(f"neo4j:{version}-community", username="neo4j", password=password)
    for setting, value in quiet(version).items():
        container.with_env("NEO4J_" + setting.replace("_", "__").replace(".", "_"), value)
    with container:
        yield Address(container.get_connection_url(), "neo4j", password, "neo4j")


@contextmanager
def managed(home, version):
    server = Server(home, HEAP, maven.pin(version) if version else None)
    try:
        yield server.start()
    finally:
        server.stop()
