"""The registry of methods. Each is imported only when asked for."""

from importlib import import_module
from typing import Any

from neorec.errors import NotFound
from neorec.methods.method import Method

METHODS = {
    "blend": "blend.blend:Blend",
    "lplus": "walks.formulas:LPlus",
    "cos-lplus": "walks.formulas:CosLPlus",
    "commute": "walks.formulas:Commute",
    "pca-commute": "walks.pca_commute:PcaCommute",
    "one-way": "walks.formulas:OneWay",
    "return": "walks.formulas:Return",
    "katz": "linear.katz:Katz",
    "knn": "neighbours:Knn",
    "cosine": "neighbours:Cosine",
    "dijkstra": "walks.dijkstra:Dijkstra",
    "bpr": "bpr.plain:Bpr",
    "ca-bpr": "bpr.content_aware:CaBpr",
    "ease": "linear.ease:Ease",
    "rp3beta": "linear.rp3beta:Rp3Beta",
    "order": "linear.order:Order",
    "laplacian-filter": "linear.laplacian_filter:LaplacianFilter",
    "popular": "popular:Popular",
}
DEFAULT_METHODS = ("blend", "lplus", "commute", "bpr")


def spelled(name: str) -> str:
    """A name as neorec writes it: `CA_BPR` is `ca-bpr`."""
    return name.strip().lower().replace("_", "-")


def known_name(name: str) -> str:
    """The registry's spelling of a method's name."""
    if spelled(name) not in METHODS:
        raise NotFound(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return spelled(name)


def method_class(name: str) -> type[Method]:
    module, attribute = METHODS[known_name(name)].split(":")
    return getattr(import_module(f"neorec.methods.{module}"), attribute)


def create(method: str | Method, /, **parameters: Any) -> Method:
    """A method by name, or an already configured one, with these parameters set and checked."""
    if isinstance(method, Method):
        return method.configured(method.parameters | parameters)
    return method_class(method).configured(parameters)
