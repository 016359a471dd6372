"""Exact, explained recommendations for data that lives in Neo4j.

data = neorec.read("ml-100k")
model = neorec.fit("blend", data)
model.recommend(["42"], k=10)

with neorec.connect() as graph:
    graph.load(data)
    graph.publish(neorec.fit("lplus", graph.export()))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from neorec.errors import NeorecError as NeorecError

if TYPE_CHECKING:
    from neorec.artifacts.saving import load_model as load_model
    from neorec.artifacts.saving import save_model as save_model
    from neorec.data.dataset import Dataset as Dataset
    from neorec.evaluation import evaluate as evaluate
    from neorec.evaluation import tune as tune
    from neorec.graph import connect as connect
    from neorec.recommenders.fitting import fit as fit
    from neorec.sources import read as read

# Each name is imported on first use, so that light commands never load the numerical stack.
_HOMES = {
    "Dataset": "data.dataset",
    "connect": "graph",
    "evaluate": "evaluation",
    "fit": "recommenders.fitting",
    "load_model": "artifacts.saving",
    "read": "sources",
    "save_model": "artifacts.saving",
    "tune": "evaluation",
}
__all__ = ["NeorecError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name == "analysis":
        return import_module("neorec.analysis")
    if name not in _HOMES:
        raise AttributeError(f"module 'neorec' has no attribute {name!r}")
    return getattr(import_module(f"neorec.{_HOMES[name]}"), name)
