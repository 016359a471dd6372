"""Progress and messages on standard error: a bar in a terminal, and a line per finished stage."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from neorec import progress
from neorec.cli.terminal import say

MIN_SECONDS = 0.2  # a quicker stage gets no line


def log(message: str) -> None:
    """Print a message. During a job, and outside a terminal, the time and job's label lead it."""
    if progress.labels and not sys.stderr.isatty():
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        message = f"{now} {progress.labels[0]} {message}"
    say(message)


class _Messages(logging.Handler):
    """Says each thing once, though every method and fold of an evaluation may repeat it."""

    def __init__(self) -> None:
        super().__init__()
        self.said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self.said:
            self.said.add(message)
            log(message)


@contextmanager
def reporting() -> Iterator[None]:
    """Show what the library reports while a command runs."""
    handler = _Messages()
    progress.log.addHandler(handler)
    progress.log.setLevel(logging.INFO)
    try:
        with progress.shown_by(_stage):
            yield
    finally:
        progress.log.removeHandler(handler)


_showing = threading.Lock()


@contextmanager
def _stage(description: str, total: int | None) -> Iterator[progress.Advance]:
    """Show the outermost task; those inside it are its details."""
    if not _showing.acquire(blocking=False):
        yield lambda steps: None
        return
    started = time.perf_counter()
    try:
        with (_bar if sys.stderr.isatty() else progress.silent)(description, total) as advance:
            yield advance
    finally:
        _showing.release()
    if (seconds := time.perf_counter() - started) >= MIN_SECONDS:
        log(f"{description}: {seconds:.1f} s")


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[progress.Advance]:
    # Slow to import, and only a terminal needs them.
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda steps: bar.advance(task, steps)
