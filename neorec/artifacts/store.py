"""The store that machines share: saved models in a folder or at an fsspec URL, with checksums.

A model's folder lists its files' digests in SHA256SUMS. The digest of that list is the model's
checksum, which its run records, so a copy is trusted only if it is what the run saved.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import fsspec
from fsspec.implementations.local import LocalFileSystem

from neorec import disk, parallel
from neorec.artifacts.saving import SUMS, drafting
from neorec.errors import NeorecError, Unavailable

LOGIN_OR_QUERY = re.compile(r"(?<=://)\S*@|\?\S*")


def seal(folder: Path) -> str:
    """List the digests of a saved model's files, and return its checksum."""
    files = sorted(file for file in folder.iterdir() if file.is_file() and file.name != SUMS)
    digests = zip(parallel.each(_digest, files), files, strict=True)
    with disk.writing(folder):
        (folder / SUMS).write_text("".join(f"{x}  {file.name}\n" for x, file in digests), "utf-8")
    return _digest(folder / SUMS)


def is_sealed_with(folder: Path, checksum: str) -> bool:
    """Whether there is a model in this folder, and `seal` gave it that checksum."""
    return (folder / SUMS).exists() and _digest(folder / SUMS) == checksum


class ModelStore:
    """Models by their place under one root, such as `DATABASE/RUN.NAME.CHECKSUM`."""

    def __init__(self, location: str) -> None:
        self.name = LOGIN_OR_QUERY.sub("", location)
        with self._explained():
            self.files, self.root = fsspec.url_to_fs(location, use_listings_cache=False)

    def put(self, folder: Path, place: str) -> None:
        """Copy a sealed model here, in place of any other. Its list of digests goes last."""
        self.remove(place)
        with self._explained():
            if isinstance(self.files, LocalFileSystem):  # A model holds people's histories.
                Path(self.root).mkdir(mode=0o700, parents=True, exist_ok=True)
            self.files.makedirs(f"{self.root}/{place}", exist_ok=True)
            for name in [*_listed(folder), SUMS]:
                self.files.put_file(str(folder / name), f"{self.root}/{place}/{name}")

    def get(self, place: str, checksum: str, folder: Path) -> bool:
        """Make `folder` a checked copy of a model, whole or not at all. False if there is none."""

        def fetch(name: str, digest: str) -> None:
            self.files.get_file(f"{self.root}/{place}/{name}", str(draft / name))
            if _digest(draft / name) != digest:
                raise Unavailable(
                    f"{self.name}/{place}/{name} is not the file that its run saved. Score again."
                )

        with self._explained():
            if not self.files.exists(f"{self.root}/{place}/{SUMS}"):
                return False
            with drafting(folder) as draft:
                fetch(SUMS, checksum)
                for name, digest in _listed(draft).items():
                    fetch(name, digest)
        return True

    def names(self, place: str) -> list[str]:
        """What lies directly in a place."""
        with self._explained():
            path = f"{self.root}/{place}"
            found = self.files.ls(path, detail=False) if self.files.exists(path) else []
        return [entry.rstrip("/").rpartition("/")[2] for entry in found if entry != path]

    def remove(self, place: str) -> None:
        with self._explained():
            if self.files.exists(path := f"{self.root}/{place}"):
                self.files.rm(path, recursive=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except NeorecError:
            raise
        except Exception as error:  # Each kind of file system raises errors of its own.
            cause = LOGIN_OR_QUERY.sub("", str(error)) or type(error).__name__
            raise Unavailable(f"Cannot use NEOREC_MODELS, {self.name}: {cause}") from None


def _listed(folder: Path) -> dict[str, str]:
    """The digest of each file of a sealed model, by name."""
    lines = (line.split("  ") for line in (folder / SUMS).read_text("utf-8").splitlines())
    return {Path(name).name: digest for digest, name in lines}


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
