from . import annotations as annotations
from . import export as export
from . import meaning as meaning
