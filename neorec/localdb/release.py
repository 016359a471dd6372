"""A Neo4j release as a list of pinned jars, and its one checked copy in the cache."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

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

    @property
    def folder(self) -> Path:
        edition = hashlib.sha256(self.pins.encode()).hexdigest()[:8]
        return machine.cache() / f"neo4j-{self.version}-{edition}"

    def main_class(self) -> str:
        """The installed server's entry point, which recent releases have renamed."""
        with ZipFile(self.folder / f"neo4j-{self.version}.jar") as jar:
            renamed = "org/neo4j/server/Neo4jCommunity.class" in jar.namelist()
        return "org.neo4j.server." + ("Neo4jCommunity" if renamed else "CommunityEntryPoint")

    def install(self) -> Path:
        """The folder of jars, fetched if need be. It only ever appears whole and checked."""
        from filelock import FileLock

        folder = self.folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            # Hashing every jar is a small part of a start, and mends a cache that was damaged.
            if sorted(map(sha256, folder.glob("*.jar"))) != sorted(self.checksums.values()):
                self._fetch(folder)
        return folder

    def _fetch(self, folder: Path) -> None:
        partial = Path(f"{folder}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        try:
            self._download(partial)
            shutil.rmtree(folder, ignore_errors=True)
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)

    def _download(self, folder: Path) -> None:
        from neorec.localdb import maven

        checksums = self.checksums
        with progress.task(f"Fetching Neo4j {self.version}", len(checksums)) as advance:
            for jar, source in maven.download(list(checksums)):
                if sha256(Path(shutil.copy(source, folder))) != checksums[jar]:
                    raise NeorecError(
                        f"{source.name} does not match its pinned SHA-256, so it was not "
                        "installed. Run the command again. If you use Maven, first delete that "
                        "file from its local repository, and check your mirror."
                    )
                advance(1)


def since(version: str, year: int, month: int) -> bool:
    """Whether `version` is that month's release or a later one. 5.26 comes before them all."""
    return tuple(map(int, version.split(".")[:2])) >= (year, month)


def sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
