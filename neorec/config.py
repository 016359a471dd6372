"""`neorec.toml` in the working folder: the mapping, the parameters and the named recommenders."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from neorec.errors import InvalidInput, NotFound

FILE = Path("neorec.toml")
TABLES = ("graph", "methods", "recommenders")


@contextmanager
def read_from(file: Path | None, required: bool = True) -> Iterator[None]:
    """Inside this block, another file takes the place of `neorec.toml`."""
    global FILE
    if file and required and not file.is_file():
        raise NotFound(f"There is no configuration file {file}.")
    usual, FILE = FILE, file or FILE
    try:
        yield
    finally:
        FILE = usual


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
