"""Backups in Neo4j's own dump format, made and read by its admin tool while no server runs."""

import subprocess
from pathlib import Path
from typing import IO

from neorec import progress
from neorec.errors import InvalidInput, Unavailable
from neorec.localdb import java, settings
from neorec.localdb.release import Release


def dump(folder: Path, release: Release, heap: int, file: Path) -> None:
    """Write the database of the server in `folder` to `file`."""
    with progress.task("Backing up"), file.open("wb") as output:
        problem = _admin(folder, release, heap, ["dump", "--to-stdout"], stdout=output)
    if problem:
        raise Unavailable(f"The backup failed: {problem}. Check the free disk space, then retry.")


def unpack(file: Path, folder: Path, release: Release, heap: int) -> None:
    """Make `folder` the home of the database in `file`, if that is whole and consistent."""
    folder.mkdir()
    settings.configure(folder, release.version, settings.Ports())
    check = ["check", f"--max-off-heap-memory={settings.page_cache()}"]
    with progress.task("Checking the backup"), file.open("rb") as source:
        problem = _admin(folder, release, heap, ["load", "--from-stdin"], stdin=source)
        problem = problem or _admin(folder, release, heap, check)
    if problem:
        raise InvalidInput(
            f"{file} cannot be restored: {problem}. Nothing was changed. "
            "Give a file made by `neorec db backup`."
        )


def _admin(
    folder: Path,
    release: Release,
    heap: int,
    arguments: list[str],
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stdout: IO[bytes] | int = subprocess.DEVNULL,
) -> str | None:
    """Run `neo4j-admin database ...`. Returns its complaint, if it fails."""
    tool = [*java.command(release, heap), "org.neo4j.cli.AdminTool", "database"]
    result = subprocess.run(
        [*tool, *arguments, settings.DATABASE],
        stdin=stdin,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        cwd=folder,
        env=java.environment(folder),
    )
    if result.returncode == 0:
        return None
    progress.log.debug("%s", result.stderr)
    return f"neo4j-admin could not {arguments[0]} the database"
