"""The work behind `load`, `score`, `forget` and their like. One job writes at a time."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
