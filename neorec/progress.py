"""How long work reports on itself: silently in a library, visibly under the command line.

Messages go to the `neorec` logger. Tasks go to whichever display `shown_by` has installed.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

log = logging.getLogger("neorec")


def silent(description: str, total: int | None) -> AbstractContextManager[Advance]:
    """The display that shows nothing."""
    return nullcontext(lambda steps: None)


_displays: list[Display] = [silent]


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Send the tasks that start inside this block to `display`."""
    _displays.append(display)
    try:
        yield
    finally:
        _displays.remove(display)


@contextmanager
def unheard() -> Iterator[None]:
    """Drop the messages of this block, which would be taken for those of the real work."""

    def refuse(record: logging.LogRecord) -> bool:
        return record.thread != thread

    thread = threading.get_ident()
    log.addFilter(refuse)
    try:
        yield
    finally:
        log.removeFilter(refuse)


labels: list[str] = []


@contextmanager
def labelled(label: str) -> Iterator[None]:
    """Name the job that the messages of this block belong to, for a log that nobody watches."""
    labels.append(label)
    try:
        yield
    finally:
        labels.remove(label)


@contextmanager
def task(description: str, total: int | None = None) -> Iterator[Advance]:
    """A stage of work. Call the yielded function with the number of steps just done."""
    started = time.perf_counter()
    with _displays[-1](description, total) as advance:
        yield advance
    log.debug("%s: %.2f s", description, time.perf_counter() - started)
