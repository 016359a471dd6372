"""A tree of `Storable`s as JSON, with each array and table in a file beside it, and no pickle."""

import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.errors import InvalidInput
from neorec.storable import CLASSES, Storable


class Writer:
    """Writes a tree to a folder. `held` keeps the objects that were saved in a lighter form."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.held: dict[str, Any] = {}
        self._files: dict[int, tuple[Any, dict]] = {}  # Holds each object, so no id is reused.

    def write(self, value: Any, place: str) -> Any:
        """The JSON for `value`. `place` is its path from the root, such as `.model.bias`."""
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            items = [self.write(item, f"{place}.{i}") for i, item in enumerate(value)]
            return items if isinstance(value, list) else {"type": "tuple", "items": items}
        if isinstance(value, np.ndarray | pd.Index | pd.DataFrame):
            if id(value) not in self._files:  # What several branches share is written once.
                self._files[id(value)] = value, self._file(value, place)
            return self._files[id(value)][1]
        kind, parts = self._parts(value, place)
        written = {name: self.write(part, f"{place}.{name}") for name, part in parts.items()}
        return {"type": kind, "parts": written}

    def _parts(self, value: Any, place: str) -> tuple[str, Mapping[str, Any]]:
        if sparse.issparse(value):
            names, matrix = ("data", "indices", "indptr", "shape"), value.tocsr()
            return "sparse", {name: getattr(matrix, name) for name in names}
        if isinstance(value, Storable):
            if (light := value.for_saving()) is not value:
                self.held[place] = value
            return light.stored_as, {
                x.name: getattr(light, x.name) for x in fields(light) if x.init
            }
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return "mapping", value
        raise InvalidInput(
            f"{place[1:]} is a {type(value).__name__}, which cannot be saved. A model may hold "
            "numbers, text, arrays, tables and `Storable` dataclasses, and lists and dicts of them."
        )

    def _file(self, value: Any, place: str) -> dict[str, str]:
        stem = f"{len(self._files)}-{re.sub('[^A-Za-z0-9_.]', '_', place[1:])[:100]}"
        if isinstance(value, np.ndarray):
            np.save(self.folder / f"{stem}.npy", value, allow_pickle=False)
            return {"type": "array", "file": f"{stem}.npy"}
        is_index = isinstance(value, pd.Index)
        table = value.to_frame(index=False, name="id") if is_index else value
        mixed = {name: "str" for name in table if table[name].dtype == object}
        table.astype(mixed).to_feather(self.folder / f"{stem}.arrow")
        return {"type": "index" if is_index else "table", "file": f"{stem}.arrow"}


class Reader:
    """Maps the arrays rather than reading them. It builds no class but a `Storable`."""

    def __init__(self, folder: Path, held: Mapping[str, Any]) -> None:
        self.folder, self.held = folder, held

    def read(self, value: Any, place: str) -> Any:
        if place in self.held:
            return self.held[place]
        if isinstance(value, list):
            return [self.read(item, f"{place}.{i}") for i, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        file = self.folder / Path(value.get("file", "")).name
        parts = {k: self.read(x, f"{place}.{k}") for k, x in value.get("parts", {}).items()}
        match value["type"]:
            case "tuple":
                return tuple(self.read(value["items"], place))
            case "array":  # copy on write: kernels are compiled for writable arrays
                return np.asarray(np.load(file, mmap_mode="c"))
            case "index":
                return pd.Index(pd.read_feather(file)["id"]).rename(None)
            case "table":
                return pd.read_feather(file)
            case "sparse":
                arrays = parts["data"], parts["indices"], parts["indptr"]
                return sparse.csr_array(arrays, shape=tuple(parts["shape"]))
            case "mapping":
                return parts
            case kind if kind in CLASSES:
                return CLASSES[kind](**parts)
        raise InvalidInput(
            f"The model in {self.folder} holds the unknown type {value['type']!r}. If that is a "
            "class of your own, import its module first."
        )
