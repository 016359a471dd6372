"""Running the service under uvicorn, in one process or several."""

import json
import logging
import os
import socket
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from neorec import parallel, progress
from neorec.database.mapping import Mapping
from neorec.database.session import Session
from neorec.errors import Unavailable, on_command_line, option
from neorec.graph import Graph
from neorec.localdb import Address
from neorec.serving.service import Service
from neorec.web import key, metrics
from neorec.web.app import application

HANDOVER = "NEOREC_WORKER"  # the variable that tells a worker which graph to serve


def listen(host: str, port: int) -> socket.socket:
    """A socket on this address. Port 0 takes any that is free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host}, port {port}: {error.strerror}. "
            f"Choose another {option('host')} or {option('port')}."
        ) from None
    # Connections inherit this. Without it, a body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(listener: socket.socket, address: Address, mapping: Mapping, workers: int) -> None:
    """Serve until a signal ends it. Workers map the same files, and so share a model's memory."""
    config = uvicorn.Config(
        f"{__name__}:{worker.__name__}",
        factory=True,
        workers=workers,
        ws="none",
        access_log=False,  # URLs hold users' ids.
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=5,
        timeout_worker_healthcheck=60,
    )
    login = [address.uri, address.username, address.password, address.database]
    with _environment(HANDOVER, json.dumps([login, mapping.written()])):
        if workers == 1:
            return uvicorn.Server(config).run([listener])
        with tempfile.TemporaryDirectory() as folder, _environment(metrics.SHARED_FOLDER, folder):
            return Multiprocess(config, sockets=[listener]).run()


def worker() -> FastAPI:
    """One process's service. It opens the default model before it takes a request."""
    login, entries = json.loads(os.environ[HANDOVER])
    session = Session(Address(*login), Mapping().overridden(entries), retry_seconds=0)
    graph = Graph(session, Service(session, waits=False))
    if not progress.log.handlers:
        progress.log.addHandler(logging.StreamHandler())
        progress.log.setLevel(logging.INFO)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with graph, parallel.one_blas_thread(), on_command_line(False):
            graph.service.warm_up()
            yield

    return application(graph, key.current(), lifespan=lifespan)


@contextmanager
def _environment(name: str, value: str) -> Iterator[None]:
    os.environ[name] = value
    try:
        yield
    finally:
        del os.environ[name]
