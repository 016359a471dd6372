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
def neo4j_server(request, tmp_path_factory):
    """The Address of a container if a Docker engine answers, else of a throw-away server."""
    version = request.config.getoption("--neo4j-version")
    if docker_answers():
        server = in_container(version or Release.pinned().version)
    else:
        server = managed(tmp_path_factory.mktemp("neo4j"), version)
    with server as address:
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
    container.with_exposed_ports(7474)
    for setting, value in quiet(version).items():
        container.with_env("NEO4J_" + setting.replace("_", "__").replace(".", "_"), value)
    with container:
        http = f"http://{container.get_container_host_ip()}:{container.get_exposed_port(7474)}"
        yield Address(
            container.get_connection_url(), "neo4j", password, "neo4j", f"{http}/browser/"
        )


@contextmanager
def managed(home, version):
    server = Server(home, HEAP, maven.pin(version) if version else None)
    try:
        yield server.start()
    finally:
        server.stop()
