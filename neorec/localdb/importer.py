"""Neo4j's offline importer, which builds a new database from CSV files while no server has it."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from neorec.errors import TooLarge
from neorec.localdb import backups, java, settings
from neorec.localdb.release import Release
from neorec.localdb.scratch import Scratch


def build(scratch: Scratch, arguments: Sequence[str], release: Release, heap: int) -> bool:
    """Make `scratch` the home of the database that `arguments` describe. False if that failed."""
    jvm = java.command(release, heap)
    settings.configure(scratch.folder, release.version, settings.Ports())
    memory = f"--max-off-heap-memory={settings.page_cache()}"
    arguments = ["import", "full", *arguments, memory, "--"]  # The database's name follows.
    try:
        with backups.admin(jvm, scratch.folder, *arguments, pass_fds=[scratch.pipe]) as tool:
            return tool.wait() == 0
    except TooLarge:
        return False


def commits(data: Path) -> dict[str, str]:
    """Digests of the transaction logs, which every commit changes, to data or to the schema.

    Their sizes would not do: a log may have been made at its full length.
    """
    digests = {}
    for log in (data / "transactions" / settings.DATABASE).glob("neostore.transaction.db.*"):
        with suppress(FileNotFoundError), log.open("rb") as file:  # The server prunes old logs.
            digests[log.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests


def carry_over(data: Path, new: Path) -> None:
    """Copy all that a stopped server keeps besides its graph, such as its logins."""
    others = shutil.ignore_patterns(settings.DATABASE)
    shutil.copytree(data, new, ignore=others, copy_function=_copy_durably, dirs_exist_ok=True)


def _copy_durably(source: str, target: str) -> None:
    with Path(shutil.copy2(source, target)).open("rb") as copy:
        os.fsync(copy.fileno())
