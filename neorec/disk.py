"""neorec's folders, and files that are written whole or not at all."""

import errno
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from neorec.errors import Unavailable

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def home() -> Path:
    """Where the managed database and the saved models live."""
    chosen = os.environ.get("NEOREC_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("neorec")


def cache() -> Path:
    """Where downloads live. All homes share it."""
    return platformdirs.user_cache_path("neorec")


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Name `path` if the disk fills up inside this block, as a failed write itself does not."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise full(path, os.strerror(error.errno)) from None
        if re.search("requested and|Not enough free space", str(error)):  # NumPy gives no errno.
            raise full(path) from None
        raise


def full(path: Path | str, cause: str = "No space left on device") -> Unavailable:
    return Unavailable(f"Cannot write {path}: {cause}. Make room there, or choose another place.")


@contextmanager
def private_file(file: Path) -> Iterator[Path]:
    """A draft that only its owner can read, and that takes the place of `file` once it is whole."""
    draft = file.with_name(f"{file.name}.partial")
    with writing(file):
        try:
            draft.unlink(missing_ok=True)  # An earlier one could be open to others.
            draft.touch(mode=0o600, exist_ok=False)
            yield draft
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(folder: Path) -> Iterator[Path]:
    """An empty draft that takes the place of `folder` once it is whole. The caller holds a lock."""
    draft = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        yield draft
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
