"""Neo4j as the system of record. Nothing outside this folder imports its driver."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
