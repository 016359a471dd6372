"""Writing tuned parameters into `neorec.toml`."""

import shutil
from collections.abc import Mapping
from typing import Any

import tomlkit

from neorec import config, methods
from neorec.recommenders import named


def save_parameters(name: str, parameters: Mapping[str, Any]) -> str:
    """Replace one recommender's parameters, and keep the rest of the file, comments too.

    Returns the name of the table that holds them.
    """
    named.find(name)  # a broken file is refused, not overwritten
    file = config.FILE.resolve()  # A link to it stays one.
    document = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
    section = "methods" if name in methods.METHODS else "recommenders"
    tables = document.setdefault(section, tomlkit.table(is_super_table=True))
    key = next((key for key in tables if methods.spelled(key) == name), name)
    if section == "methods":
        tables[key] = dict(parameters)
    else:
        tables[key]["parameters"] = inline = tomlkit.inline_table()
        inline.update(parameters)
    draft = file.with_suffix(".toml.partial")
    draft.write_text(tomlkit.dumps(document), "utf-8")
    if file.exists():
        shutil.copymode(file, draft)
    draft.replace(file)
    return f"[{section}.{key}]"
