"""`neorec.toml` in the working folder: the mapping, the parameters and the named recommenders."""

import tomllib
from pathlib import Path
from typing import Any

from neorec.errors import InvalidInput

FILE = Path("neorec.toml")
TABLES = ("graph", "methods", "recommenders")


def table(name: str) -> dict[str, Any]:
    """One top-level table; empty when the file or the table is missing."""
    if not FILE.exists():
        return {}
    try:
        document = tomllib.loads(FILE.read_text("utf-8-sig"))
    except ValueError as error:
        raise InvalidInput(f"{FILE} is not valid TOML: {error}") from None
    for key, value in document.items():
        if key not in TABLES or not isinstance(value, dict):
            tables = ", ".join(f"[{name}]" for name in TABLES)
            raise InvalidInput(f"{FILE} has an unknown entry {key!r}. It takes {tables}.")
    return document.get(name, {})


def named_tables(name: str) -> dict[str, dict[str, Any]]:
    """The tables `[name.X]`, by X as it is written."""
    for key, value in (found := table(name)).items():
        if not isinstance(value, dict):
            raise InvalidInput(f"In {FILE}, put the settings of {key} under [{name}.{key}].")
    return found
