"""A private folder for a copy of the database, which goes however the command ends.

A process that is killed cannot tidy up after itself, so a second one does it: a shell that waits
for a pipe to close. If that dies too, as in a power cut, a link leads the next start to the folder.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from neorec.errors import Unavailable

LINK = "scratch"


class Scratch(NamedTuple):
    """`folder` is removed once every process that holds the file descriptor `pipe` has ended."""

    folder: Path
    pipe: int


@contextmanager
def beside(path: Path, server_folder: Path) -> Iterator[Scratch]:
    """A new folder on the same disk as `path`. The caller holds the lock of `server_folder`."""
    try:
        folder = Path(tempfile.mkdtemp(prefix=f"{path.name}.partial-", dir=path.absolute().parent))
    except OSError as error:
        raise Unavailable(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
    with subprocess.Popen(
        ["/bin/sh", "-c", 'read -r _; command -p rm -rf -- "$0"', folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as cleaner:
        assert cleaner.stdin
        (server_folder / LINK).symlink_to(folder)
        try:
            yield Scratch(folder, cleaner.stdin.fileno())
        finally:
            remove_leftover(server_folder)


def remove_leftover(server_folder: Path) -> None:
    """Remove the folder that the last backup or restore used, if it is still there."""
    link = server_folder / LINK
    if link.is_symlink():
        shutil.rmtree(link.readlink(), ignore_errors=True)
        link.unlink()
