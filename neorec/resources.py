"""Where the files that neorec ships are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A checkout reads its own folder: the copy that an editable install makes goes stale.
CYPHER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").exists() else _PACKAGE.parent / "cypher"
