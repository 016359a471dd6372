"""A fitted model as a folder: `model.json`, and named arrays and tables."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from neorec import disk, methods, progress
from neorec.artifacts import version_1
from neorec.artifacts.tree import Reader, Writer
from neorec.errors import InvalidInput, NotFound, Unavailable
from neorec.methods.method import Method
from neorec.recommenders.fitted import FittedModel
from neorec.storable import CLASSES

FORMAT_VERSION = 2
MANIFEST = "model.json"
UPGRADED = "upgraded"  # a folder inside that of an older model, which is left as it is
SUMS = "SHA256SUMS"  # the digests of the other files, in a model that a run saved
OWN_FILES = re.compile(rf"{re.escape(MANIFEST)}|{UPGRADED}|{SUMS}|\d+(-[\w.]+)?\.(npy|arrow)")


@dataclass(frozen=True)
class Saved:
    """A model in a folder, and those of its parts that were too large to save."""

    folder: Path
    held: dict[str, Any] = field(default_factory=dict)

    def open(self) -> FittedModel:
        """The model as it was fitted, less its users' attributes."""
        for name in methods.METHODS:  # Importing a class registers its stored name.
            methods.method_class(name)
        try:
            manifest = json.loads((self.folder / MANIFEST).read_text("utf-8"))
            if manifest["formatVersion"] > FORMAT_VERSION:
                raise InvalidInput(
                    f"The model in {self.folder} was saved by a newer neorec. Upgrade neorec."
                )
            if manifest["formatVersion"] == 1:
                return self._upgraded(manifest)
            parts = Reader(self.folder, self.held).read(manifest["parts"], "")
            return FittedModel(**parts | {"method": _method(**parts["method"])})
        except (OSError, EOFError, ValueError, LookupError, TypeError) as error:
            kind = InvalidInput if self.folder.exists() else NotFound
            raise kind(
                f"{self.folder} holds no whole saved model ({error}). Score again."
            ) from None

    def _upgraded(self, manifest: dict[str, Any]) -> FittedModel:
        """A model that has to be refitted is kept, so that this happens only once."""
        if (self.folder / UPGRADED).exists():
            return load_model(self.folder / UPGRADED)
        model = version_1.migrate(self.folder, manifest)
        if model.method.name in version_1.CHANGED:
            try:
                save_model(model, self.folder / UPGRADED)
            except (OSError, Unavailable) as error:
                progress.log.warning("The refitted model could not be kept: %s", error)
        return model


def save_model(model: FittedModel, folder: str | Path) -> Saved:
    """Write `model` to `folder`, whole or not at all. Only a saved model is ever replaced.

    The folder holds the users' events, and what the model made of their attributes.
    """
    folder = Path(folder)
    if folder.exists() and not _replaceable(folder):
        raise InvalidInput(f"{folder} exists and is not just a saved model. Choose another folder.")
    parts = {
        "name": model.name,
        "method": {"name": model.method.name, "parameters": model.method.parameters},
        "variety": model.variety,
        "model": model.model,
        "training": replace(model.training, user_table=model.training.user_table[[]]),
        "newcomers": model.newcomers,
    }
    folder.parent.mkdir(parents=True, exist_ok=True)
    with drafting(folder) as draft:
        writer = Writer(draft)
        manifest = {"formatVersion": FORMAT_VERSION, "parts": writer.write(parts, "")}
        (draft / MANIFEST).write_text(json.dumps(manifest), "utf-8")
    return Saved(folder, writer.held)


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A private folder to fill, which takes the place of `folder` if the block succeeds."""
    with (
        disk.writing(folder),
        tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch,
    ):
        draft = Path(scratch, "new")
        draft.mkdir(mode=0o700)
        yield draft
        if folder.exists():
            folder.rename(Path(scratch, "old"))
        draft.rename(folder)


def load_model(folder: str | Path) -> FittedModel:
    """Open what `save_model` wrote, in this release or an earlier one."""
    return Saved(Path(folder)).open()


def _replaceable(folder: Path) -> bool:
    names = [file.name for file in folder.iterdir()]
    return not names or (MANIFEST in names and all(map(OWN_FILES.fullmatch, names)))


def _method(name: str, parameters: dict[str, Any]) -> Method:
    """A model scores without its method, so one that is not defined here gets a stand-in."""
    known: Any = CLASSES.get(f"method {name}")
    return known(**parameters) if known else MissingMethod(name, parameters)


class MissingMethod(Method):
    """Stands for a method of the user's own in a process that has not imported it."""

    def __init__(self, name: str, parameters: dict[str, Any]) -> None:
        vars(self).update(name=name, saved=parameters)

    def __repr__(self) -> str:
        return f"{self.name}({self.parameters})"

    @property
    def parameters(self) -> dict[str, Any]:
        return vars(self)["saved"]

    def fit(self, data: Any, shared: Any) -> Any:
        raise NotFound(f"The method {self.name} is not defined here. Import its module first.")
