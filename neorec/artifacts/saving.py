"""Models on disk: a folder of `model.json` and plain arrays, with no pickle.

A model is a tree of neorec's own dataclasses, whose leaves are JSON values, NumPy arrays (`.npy`)
and tables (Arrow). Opening maps the arrays rather than reading them.
"""

import json
import tempfile
from dataclasses import dataclass, fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from neorec.errors import NeorecError
from neorec.methods.model import Model

FORMAT_VERSION = 1
MANIFEST = "model.json"
PACKAGES = ("neorec.data.", "neorec.linalg.", "neorec.methods.", "neorec.ranking.")


@dataclass(frozen=True)
class Saved:
    """A model in a folder, and by number those of its parts that the folder cannot give back.

    They are too large to save, or of a class that is not neorec's.
    """

    folder: Path
    held: dict[int, Any]

    def open(self) -> Model:
        """The model as it was fitted, less what it has cached since."""
        try:
            manifest = json.loads((self.folder / MANIFEST).read_text("utf-8"))
            if manifest["formatVersion"] > FORMAT_VERSION:
                raise NeorecError(
                    f"The model in {self.folder} was saved by a newer neorec. Upgrade neorec."
                )
            return _Reader(self, manifest["objects"]).read(manifest["model"])
        except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
            raise NeorecError(
                f"{self.folder} holds no whole saved model ({error}). Score again."
            ) from None


def save_model(model: Model, folder: str | Path) -> Saved:
    """Write `model` to `folder`, whole or not at all. Only a saved model is ever replaced."""
    folder = Path(folder)
    if folder.exists() and not _replaceable(folder):
        raise NeorecError(f"{folder} exists and is not just a saved model. Choose another folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
        draft = Path(scratch, "new")
        draft.mkdir(mode=0o700)
        writer = _Writer(draft)
        root = writer.write(model)
        manifest = {"formatVersion": FORMAT_VERSION, "model": root, "objects": writer.objects}
        (draft / MANIFEST).write_text(json.dumps(manifest), "utf-8")
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)
    return Saved(folder, writer.held)


def load_model(folder: str | Path) -> Model:
    """Open what `save_model` wrote."""
    return Saved(Path(folder), {}).open()


def _replaceable(folder: Path) -> bool:
    others = {file.name for file in folder.iterdir() if not file.stem.isdigit()}
    return others == {MANIFEST} or not any(folder.iterdir())


class _Writer:
    """Turns a tree into JSON. What several branches share is written once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.objects: list[Any] = []
        self.held: dict[int, Any] = {}
        self.written: dict[int, tuple[Any, int]] = {}  # holding each object keeps its id its own

    def write(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list | tuple):
            return [self.write(item) for item in value]
        if id(value) not in self.written:
            self.written[id(value)] = value, (number := len(self.objects))
            self.objects.append(None)
            lighter = value.for_saving() if hasattr(type(value), "for_saving") else value
            if lighter is not value or _is_foreign(value):
                self.held[number] = value
            self.objects[number] = self._describe(lighter, self.folder / str(number))
        return {"object": self.written[id(value)][1]}

    def _describe(self, value: Any, file: Path) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            np.save(file.with_suffix(".npy"), value, allow_pickle=False)
            return {"type": "array"}
        if isinstance(value, pd.Index):
            value.to_frame(index=False, name="id").to_feather(file.with_suffix(".arrow"))
            return {"type": "index"}
        if isinstance(value, pd.DataFrame):
            mixed = {name: "str" for name in value if value[name].dtype == object}
            value.astype(mixed).to_feather(file.with_suffix(".arrow"))
            return {"type": "table"}
        if sparse.issparse(value):
            kind, matrix = "sparse", value.tocsr()
            parts = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
        elif is_dataclass(value):
            kind = f"{type(value).__module__}:{type(value).__name__}"
            parts = {
                field.name: getattr(value, field.name) for field in fields(value) if field.init
            }
        else:
            kind, parts = "mapping", value
        return {"type": kind, "parts": {name: self.write(part) for name, part in parts.items()}}


class _Reader:
    def __init__(self, saved: Saved, objects: list[Any]) -> None:
        self.folder, self.objects, self.built = saved.folder, objects, dict(saved.held)

    def read(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.read(item) for item in value]
        if not isinstance(value, dict):
            return value
        if (number := int(value["object"])) not in self.built:
            self.built[number] = self._build(self.objects[number], self.folder / str(number))
        return self.built[number]

    def _build(self, description: dict[str, Any], file: Path) -> Any:
        parts = {name: self.read(part) for name, part in description.get("parts", {}).items()}
        match description["type"]:
            case "array":  # copy on write: kernels are compiled for writable arrays
                return np.asarray(np.load(file.with_suffix(".npy"), mmap_mode="c"))
            case "index":
                return pd.Index(pd.read_feather(file.with_suffix(".arrow"))["id"]).rename(None)
            case "table":
                return pd.read_feather(file.with_suffix(".arrow"))
            case "sparse":
                arrays = parts["data"], parts["indices"], parts["indptr"]
                return sparse.csr_array(arrays, shape=tuple(parts["shape"]))
            case "mapping":
                return parts
            case kind:
                return _own_class(kind)(**parts)


def _is_foreign(value: Any) -> bool:
    return is_dataclass(value) and not type(value).__module__.startswith(PACKAGES)


def _own_class(kind: str) -> Any:
    """A file may name neorec's dataclasses, and nothing else that can be called."""
    module, _, name = kind.partition(":")
    found = getattr(import_module(module), name, None) if module.startswith(PACKAGES) else None
    if not (is_dataclass(found) and found.__module__ == module):
        raise ValueError(f"unknown type {kind}")
    return found
