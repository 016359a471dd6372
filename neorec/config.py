"""`neorec.toml` in the working folder: the graph's mapping and the methods' parameters."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from neorec.errors import NeorecError

FILE = Path("neorec.toml")
TABLES = ("graph", "methods")


def table(name: str, file: Path = FILE) -> dict[str, Any]:
    """One top-level table; empty when the file or the table is missing."""
    if not file.exists():
        return {}
    try:
        document = tomllib.loads(file.read_text("utf-8-sig"))
    except ValueError as error:
        raise NeorecError(f"{file} is not valid TOML: {error}") from None
    for key, value in document.items():
        if key not in TABLES or not isinstance(value, dict):
            raise NeorecError(
                f"{file} has an unknown entry {key!r}. It takes [graph] and [methods]."
            )
    return document.get(name, {})


def save_parameters(method: str, parameters: Mapping[str, Any], file: Path = FILE) -> None:
    """Write `[methods.<method>]`, and keep the rest of the file as it is, comments too."""
    import tomlkit

    table("methods", file)  # a broken file is refused, not overwritten
    document = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
    document.setdefault("methods", tomlkit.table(is_super_table=True))[method] = dict(parameters)
    draft = file.with_suffix(".toml.partial")
    draft.write_text(tomlkit.dumps(document), "utf-8")
    draft.replace(file)
