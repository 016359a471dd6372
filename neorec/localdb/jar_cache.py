"""The one checked copy of a release's jars, in the user's cache."""

import shutil
from pathlib import Path

from filelock import FileLock

from neorec import disk, progress
from neorec.errors import Unavailable
from neorec.localdb import maven
from neorec.localdb.release import Release, sha256


def install(release: Release) -> Path:
    """The folder of jars, fetched if need be. It only ever appears whole and checked."""
    folder = release.folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with disk.writing(folder), FileLock(f"{folder}.lock"):
        # Hashing every jar is a small part of a start, and mends a cache that was damaged.
        if sorted(map(sha256, folder.glob("*.jar"))) != sorted(release.checksums.values()):
            with disk.whole_folder(folder) as draft:
                _download(release, draft)
    return folder


def _download(release: Release, folder: Path) -> None:
    checksums = release.checksums
    with progress.task(f"Fetching Neo4j {release.version}", len(checksums)) as advance:
        for jar, source in maven.download(list(checksums)):
            if sha256(Path(shutil.copy(source, folder))) != checksums[jar]:
                raise Unavailable(
                    f"{source.name} does not match its pinned SHA-256, so it was not "
                    "installed. Run the command again. If you use Maven, first delete that "
                    "file from its local repository, and check your mirror."
                )
            advance(1)
