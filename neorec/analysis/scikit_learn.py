"""scikit-learn, an optional dependency that only clusters and the map need."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from threadpoolctl import threadpool_limits

from neorec import parallel
from neorec.errors import Unavailable


def module(name: str) -> ModuleType:
    """`sklearn.<name>`, or an error that says how to install it."""
    try:
        return import_module(f"sklearn.{name}")
    except ModuleNotFoundError:
        raise Unavailable(
            "Clusters and maps need scikit-learn, which neorec's `analysis` extra brings. "
            "Install it with: pip install scikit-learn"
        ) from None


@contextmanager
def one_thread() -> Iterator[None]:
    """Hold scikit-learn to one thread, so that no result depends on the number of cores."""
    with parallel.one_blas_thread(), threadpool_limits(1, "openmp"):
        yield
