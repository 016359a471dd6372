import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the fixture sets a limit)
from threadpoolctl import threadpool_info, threadpool_limits

from neorec import parallel
from neorec.analysis import scikit_learn


def blas_threads(_=None):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def three_blas_threads():
    with threadpool_limits(3, "blas"):
        yield


def test_interleaved_generators_hold_blas_until_the_last_ends(three_blas_threads):
    first, second = parallel.each(blas_threads, range(2)), parallel.each(blas_threads, range(9))
    assert (next(first), next(second)) == ({1}, {1})
    first.close()
    assert list(second) == [{1}] * 8
    assert blas_threads() == {3}


def test_calls_that_overlap_on_two_threads_give_blas_its_threads_back(three_blas_threads):
    started, first_ended = threading.Event(), threading.Event()

    def outlast(_):
        started.set()
        first_ended.wait(30)
        return blas_threads()

    with ThreadPoolExecutor(1) as pool:
        with scikit_learn.one_thread():
            second = pool.submit(list, parallel.each(outlast, range(2)))
            started.wait(30)
        first_ended.set()
        assert second.result() == [{1}, {1}]
    assert blas_threads() == {3}


def test_a_failure_gives_blas_its_threads_back(three_blas_threads):
    with pytest.raises(ZeroDivisionError):
        parallel.run(lambda x: 1 / x, [1, 0])
    assert blas_threads() == {3}
