"""The one pool of threads.

Kernels are compiled without the interpreter lock and run here, with BLAS held to one thread
meanwhile, so that NumPy's, SciPy's and numba's own pools never fight over the cores.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from threadpoolctl import OpenBLASController, ThreadpoolController

from neorec import machine

T = TypeVar("T")
R = TypeVar("R")

_WORKER = "neorec-worker"

_cpu_quota = cache(machine.cpu_quota)
_blas_lock = threading.RLock()  # the garbage collector may end one `each` in the middle of another
_blas_limits: list[Any] = []  # one for each holder; the first remembers the original setting


class _OptionalCache(FunctionCache):
    """numba's disk cache, except that failing to read or write it does not stop a kernel.

    Processes take turns, or two that compile at once could file each other's code in its index.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError), self._turn():
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError), self._turn():
            super().save_overload(signature, compiled)

    def _turn(self) -> FileLock:
        return FileLock(Path(self.cache_path, "kernels.lock"), timeout=10)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` on first use, and keep the result on disk if a folder can be written.

    The first run waits for the compiler. NumPy's functions add up to a second each to that, and
    assigning an array to a slice two, so kernels keep to plain loops.
    """
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = numba.njit(function, **options)
    with suppress(RuntimeError):  # numba found no such folder
        compiled._cache = _OptionalCache(function)
    return compiled


def threads() -> int:
    """How many threads to use: `NUMBA_NUM_THREADS`, or the usable cores within a CPU quota."""
    cores = numba.config.NUMBA_NUM_THREADS
    return cores if "NUMBA_NUM_THREADS" in os.environ else min(cores, _cpu_quota() or cores)


def spans(length: int, size: int) -> list[slice]:
    """Cut `length` items into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def each(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on all cores: results come in order, and only a few are ever waiting."""
    items = list(items)
    if len(items) < 2 or threading.current_thread().name.startswith(_WORKER):
        yield from map(work, items)
        return
    pending: deque[Future[R]] = deque()
    with one_blas_thread(), ThreadPoolExecutor(threads(), _WORKER) as pool:
        try:
            for item in items:
                pending.append(pool.submit(work, item))
                if len(pending) > 2 * threads():
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def run(work: Callable[[T], object], items: Iterable[T]) -> None:
    """Do `work` on every item, on all cores."""
    deque(each(work, items), maxlen=0)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread. The setting is process-wide, so the last to leave restores it."""
    with _blas_lock:
        _blas_limits.append(_blas().limit(limits=1))
        OpenBLASController.clear_controlling_thread()  # or no other thread could restore it
    try:
        yield
    finally:
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()
            OpenBLASController.clear_controlling_thread()


@cache
def _blas() -> ThreadpoolController:
    # Loads SciPy's own BLAS, so that it is found too. It is slow, and one user's list needs none.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController().select(user_api="blas")
