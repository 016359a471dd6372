"""What makes the suite quick: settings for short-lived processes, and how xdist shares it out."""

import os
import socket
from contextlib import suppress

import pytest

from neorec.localdb.settings import HOST, Ports

ENVIRONMENT = {
    # A JVM that lives for minutes spends half its time on optimising and verifying its code.
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote",
    # Idle threads sleep instead of spinning on a core that another process needs.
    "OPENBLAS_THREAD_TIMEOUT": "4",
    "OMP_WAIT_POLICY": "PASSIVE",
}

# Long groups start first, so that the workers end together. While one worker compiles the kernels
# for the contract test, the other has work that needs none of them.
FIRST = ("upgrade", "methods/test_contract", "localdb", "database", "test_docs", "serving", "jobs")


def pytest_configure(config):
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    if config.getoption("numprocesses", None):
        # With the usual ports busy, each server gets ports of its own and keeps them over a
        # restart. Otherwise another worker's server could take them meanwhile.
        for port in Ports():
            with suppress(OSError):
                config.add_cleanup(socket.create_server((HOST, port)).close)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: position(group(item)))
        for item in items:
            item.add_marker(pytest.mark.xdist_group(group(item)))


def group(item):
    """Tests that share a costly fixture run together on one worker, as do those of one file."""
    if "demo" in item.fixturenames:
        return "serving/demo"
    file = item.nodeid.partition("::")[0].removeprefix("tests/")
    return "upgrade" if file.startswith("upgrade/") else file


def position(name):
    return next((at for at, start in enumerate(FIRST) if name.startswith(start)), len(FIRST)), name
