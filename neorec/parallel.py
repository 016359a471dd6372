"""The one pool of threads.

Kernels are compiled without the interpreter lock and run here, with BLAS held to one thread
meanwhile, so that NumPy's, SciPy's and numba's own pools never fight over the cores.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numba
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

kernel = numba.njit(cache=True, nogil=True, error_model="numpy")

_WORKER = "neorec-worker"


def threads() -> int:
    """How many threads to use: the usable cores, or `NUMBA_NUM_THREADS`."""
    return numba.config.NUMBA_NUM_THREADS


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
    with _blas().limit(limits=1), ThreadPoolExecutor(threads(), _WORKER) as pool:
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


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that it is found too)

    return ThreadpoolController().select(user_api="blas")
