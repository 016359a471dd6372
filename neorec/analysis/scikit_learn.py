"""scikit-learn, which only clusters and the map need."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from threadpoolctl import threadpool_limits

from neorec.errors import NeorecError


def sklearn(module: str) -> ModuleType:
    try:
        return import_module(f"sklearn.{module}")
    except ModuleNotFoundError:
        raise NeorecError(
            "Clusters and maps need scikit-learn, which neorec's `analysis` extra brings. "
            "Install it with: pip install scikit-learn"
        ) from None


@contextmanager
def repeatable() -> Iterator[None]:
    """Hold scikit-learn to one thread, so that no result depends on the number of cores."""
    with threadpool_limits(1):
        yield
