from . import annotations as annotations
from . import export as export
