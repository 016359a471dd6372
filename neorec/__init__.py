"""Exact, explained recommendations for data that lives in Neo4j.

>>> data = neorec.read("ml-100k")
>>> neorec.fit("blend", data).recommend(["42"], k=10)
>>> with neorec.connect() as graph:
...     graph.load(data)
...     graph.score()

The names are listed in `__init__.pyi`, and each is imported on first use. So are the modules of
the other folders that have such a file, which keeps the compiler and SciPy out of light commands.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
