"""A Neo4j release as a list of pinned jars, and its one checked copy in the cache."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from neorec import machine, progress
from neorec.errors import NeorecError

PINS = Path(__file__).with_name("pins.txt")
SERVER = "org.neo4j:neo4j"


@dataclass(frozen=True)
class Release:
    """`pins` has a line `SHA-256 group:artifact:jar[:classifier]:version` for each jar."""

    pins: str

    @classmethod
    def pinned(cls) -> "Release":
        """The release that neorec runs."""
        return cls(PINS.read_text())

    @property
    def checksums(self) -> dict[str, str]:
        """The SHA-256 of each jar, by its Maven coordinates."""
        return {jar: checksum for checksum, jar in map(str.split, self.pins.splitlines())}

    @property
    def version(self) -> str:
        server = next(jar for jar in self.checksums if jar.startswith(f"{SERVER}:"))
        return server.rpartition(":")[2]

    def install(self) -> Path:
        """The folder of jars, fetched if need be. It only ever appears whole and checked."""
        edition = hashlib.sha256(self.pins.encode()).hexdigest()[:8]
        folder = machine.cache() / f"neo4j-{self.version}-{edition}"
        if not self._is_in(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{folder}.lock"):
                if not self._is_in(folder):
                    self._fetch(folder)
        return folder

    def _is_in(self, folder: Path) -> bool:
        # Hashing every jar is a small part of a start, and mends a cache that was half cleaned.
        return sorted(map(sha256, folder.glob("*.jar"))) == sorted(self.checksums.values())

    def _fetch(self, folder: Path) -> None:
        from neorec.server import maven

        partial, checksums = Path(f"{folder}.partial"), self.checksums
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        with progress.task(f"Fetching Neo4j {self.version}, once", len(checksums)) as advance:
            for jar, source in maven.download(list(checksums)):
                copy = Path(shutil.copyfile(source, partial / source.name))
                if sha256(copy) != checksums[jar]:
                    raise NeorecError(
                        f"{source.name} does not match its pinned SHA-256, so it was not "
                        "installed. Run the command again. If you use Maven, first delete that "
                        "file from its local repository, and check your mirror."
                    )
                advance(1)
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)


def since(version: str, year: int, month: int) -> bool:
    """Whether `version` is that month's release or a later one. 5.26 comes before them all."""
    return tuple(map(int, version.split(".")[:2])) >= (year, month)


def sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
