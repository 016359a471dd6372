"""The files in a folder or archive, unpacked in memory and within a limit."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from neorec import machine
from neorec.errors import InvalidInput, NotFound, TooLarge

MAX_BYTES = 2 * 10**9  # MovieLens 32M unpacks to under half of this
MEMORY_PER_BYTE = 5
CHUNK = 2**24
DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": partial(pa.CompressedInputStream, compression="zstd"),
}
TAR_ENDINGS = (".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass(frozen=True)
class File:
    """A file on disk or in an archive. `path` is how messages name it."""

    path: str
    open: Callable[[], Any]

    @property
    def name(self) -> str:
        """The last part of the path in lower case, without a compression suffix."""
        path = Path(self.path.lower())
        return path.stem if path.suffix in DECOMPRESSORS else path.name

    def read(self) -> bytes:
        decompress = DECOMPRESSORS.get(Path(self.path).suffix.lower(), lambda stream: stream)
        content = BytesIO()
        with _unpacking(self.path), self.open() as stream:
            unpacked = decompress(stream)
            while chunk := unpacked.read(CHUNK):
                content.write(chunk)
                check_size(self.path, content.tell())
        return content.getvalue()


def is_collection(path: Path) -> bool:
    return path.is_dir() or path.name.lower().endswith((".zip", *TAR_ENDINGS))


def files_in(path: Path) -> list[File]:
    """The files of a folder or archive, or the one file that `path` is."""
    path = path.expanduser()
    if not path.exists():
        raise NotFound(f"There is no file or folder {str(path)!r}.")
    if not is_collection(path):
        return [File(str(path), partial(path.open, "rb"))]
    if path.is_dir():
        entries = [entry for entry in sorted(path.iterdir()) if _visible(entry.name)]
        if len(entries) == 1 and is_collection(entries[0]) and not entries[0].is_symlink():
            return files_in(entries[0])
        return [File(str(file), partial(file.open, "rb")) for file in entries if file.is_file()]
    with _unpacking(str(path)):
        members = _zip_members(path) if path.suffix.lower() == ".zip" else _tar_members(path)
    # Only the shallowest files count: a README may lie beside the folder that holds the tables.
    depth = {name: len(PurePosixPath(name).parts) for name in members if _visible(name)}
    top = min((depth[name] for name in depth if not is_readme(name)), default=0)
    return [File(f"{path}/{name}", members[name]) for name in sorted(depth) if depth[name] == top]


def one_file(path: Path) -> File:
    """The file at `path`, or the only one in the archive there."""
    files = files_in(path)
    files = [file for file in files if not is_readme(file.name)] or files
    if len(files) != 1:
        raise InvalidInput(f"{path} holds {len(files)} files. Name the one to read.")
    return files[0]


def check_size(path: str, size: int) -> None:
    """Refuse a file that is past the limit, or too large for this machine."""
    if size > MAX_BYTES:
        limit = machine.gigabytes(MAX_BYTES)
        raise TooLarge(f"{path} unpacks to more than {limit}, the limit. Load it in parts.")
    if size > CHUNK:
        machine.require_memory(MEMORY_PER_BYTE * size, f"Reading {path}", "Load it in parts.")


def is_readme(name: str) -> bool:
    """Whether a file is a README or a licence."""
    return PurePosixPath(name).name.lower().startswith(("readme", "license", "licence"))


def _visible(name: str) -> bool:
    """Not one of the files that macOS, Excel and editors leave beside the real ones."""
    return not any(part.startswith((".", "__MACOSX", "~$")) for part in PurePosixPath(name).parts)


@contextmanager
def _unpacking(path: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, RuntimeError) as error:  # as zipfile raises for an encrypted member
        raise InvalidInput(f"{path} cannot be read: {error}. Save or fetch it again.") from None


def _zip_members(path: Path) -> dict[str, Callable[[], Any]]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    check_size(str(path), sum(member.file_size for member in members))

    @contextmanager
    def opened(member: zipfile.ZipInfo) -> Iterator[Any]:
        with zipfile.ZipFile(path) as archive, archive.open(member.filename) as stream:
            yield stream

    return {member.filename: partial(opened, member) for member in members}


def _tar_members(path: Path) -> dict[str, Callable[[], Any]]:
    members, size = [], 0
    with tarfile.open(path) as archive:
        for member in archive:
            check_size(str(path), size := size + member.size + tarfile.BLOCKSIZE)
            members.append(member)

    @contextmanager
    def opened(member: tarfile.TarInfo) -> Iterator[Any]:
        with tarfile.open(path) as archive:
            yield archive.extractfile(member)

    return {member.name: partial(opened, member) for member in members if member.isfile()}
