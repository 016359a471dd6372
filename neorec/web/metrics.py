"""Counts and times of requests, for Prometheus. No label holds a caller's text."""

import os
import time
from collections.abc import Container

from prometheus_client import CollectorRegistry, Histogram, generate_latest, multiprocess
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # where several workers keep their figures
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.seconds = Histogram(
            "neorec_request_seconds",
            "The time that requests took.",
            ["path", "status"],
            buckets=SECONDS,
            registry=self.registry,
        )
        if SHARED_FOLDER in os.environ:
            self.registry = CollectorRegistry()
            multiprocess.MultiProcessCollector(self.registry)

    def text(self) -> bytes:
        """The figures of all workers together."""
        return generate_latest(self.registry)

    def measuring(self, app: ASGIApp, paths: Container[str]) -> ASGIApp:
        """Middleware that times each request. Those outside `paths` count as "other"."""

        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await app(scope, receive, send)
            started, status = time.perf_counter(), 500

            async def noting(message: Message) -> None:
                nonlocal status
                status = message.get("status", status)
                await send(message)

            try:
                return await app(scope, receive, noting)
            finally:
                path = scope["path"] if scope["path"] in paths else "other"
                self.seconds.labels(path, status).observe(time.perf_counter() - started)

        return measured
