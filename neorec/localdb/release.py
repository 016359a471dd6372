"""A Neo4j release as a list of pinned jars."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from neorec import disk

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
        digest = hashlib.sha256(self.pins.encode()).hexdigest()[:8]
        return disk.cache() / f"neo4j-{self.version}-{digest}"

    def main_class(self) -> str:
        """The installed server's entry point, which recent releases have renamed."""
        with ZipFile(self.folder / f"neo4j-{self.version}.jar") as jar:
            renamed = "org/neo4j/server/Neo4jCommunity.class" in jar.namelist()
        return "org.neo4j.server." + ("Neo4jCommunity" if renamed else "CommunityEntryPoint")


def since(version: str, year: int, month: int) -> bool:
    """Whether `version` is that month's release or a later one. 5.26 comes before them all."""
    return tuple(map(int, version.split(".")[:2])) >= (year, month)


def sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
