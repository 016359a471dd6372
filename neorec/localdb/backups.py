"""Backups in Neo4j's own dump format, made and read by its admin tool while no server runs."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from neorec import progress
from neorec.errors import InvalidInput, Unavailable
from neorec.localdb import java, process, settings
from neorec.localdb.release import Release
from neorec.localdb.scratch import Scratch


def dump(folder: Path, release: Release, heap: int, file: Path) -> None:
    """Write the database of the server in `folder` to `file`."""
    jvm = java.command(release, heap)
    with progress.task("Backing up"), file.open("wb") as output:
        file.chmod(0o600)
        # Writing to the file itself, the tool would take a full disk for success.
        with admin(jvm, folder, "dump", "--to-stdout", stdout=subprocess.PIPE) as tool:
            assert tool.stdout
            shutil.copyfileobj(tool.stdout, output)
    if tool.returncode:
        raise Unavailable(f"neo4j-admin could not dump the database. See the logs in {folder}.")


def unpack(file: Path, scratch: Scratch, release: Release, heap: int) -> None:
    """Make `scratch` the home of the database in `file`, if that is whole and consistent."""
    jvm = java.command(release, heap)
    settings.configure(scratch.folder, release.version, settings.Ports())
    steps = {"load": "--from-stdin", "check": f"--max-off-heap-memory={settings.page_cache()}"}
    with progress.task("Checking the backup"), file.open("rb") as source:
        streams = {"stdin": source, "pass_fds": [scratch.pipe]}
        for step, argument in steps.items():
            with admin(jvm, scratch.folder, step, argument, "--verbose", **streams) as tool:
                tool.wait()
            if tool.returncode:
                raise InvalidInput(
                    f"{file} cannot be restored: neo4j-admin could not {step} the database. "
                    "Nothing was changed. Give a file made by `neorec db backup`."
                )


@contextmanager
def admin(
    jvm: list[str], folder: Path, *arguments: str, **streams: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """Run `neo4j-admin database ...` on `folder`, marked so that stopping that server stops it."""
    command = [*jvm, process.mark(folder), "org.neo4j.cli.AdminTool", "database", *arguments]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL} | streams
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        with subprocess.Popen(
            [*command, settings.DATABASE],
            stderr=log,
            cwd=folder,
            env=java.environment(folder),
            **streams,
        ) as tool:
            try:
                yield tool
            except BaseException:
                tool.kill()
                raise
        if tool.returncode:
            log.seek(0)
            java.raise_if_out_of_room(log.read(), folder)
