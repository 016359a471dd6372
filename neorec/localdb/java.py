"""A suitable Java, and the command that runs one of Neo4j's programs on it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from neorec import disk, machine, progress
from neorec.errors import TooLarge
from neorec.localdb.release import Release, since

FLAGS = [
    "-XX:+UseParallelGC",  # Bulk writes want throughput more than short pauses.
    "-XX:+ExitOnOutOfMemoryError",  # The next command restarts a dead server, not a stuck one.
    # The optimising compiler waits for 20 times its usual counts. It then spends the cores on the
    # loops of a bulk write, and not on code that runs only while the server starts.
    "-XX:Tier4InvocationThreshold=100000",
    "-XX:Tier4MinInvocationThreshold=12000",
    "-XX:Tier4CompileThreshold=300000",
    "-XX:Tier4BackEdgeThreshold=800000",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
]


def command(release: Release, heap: int) -> list[str]:
    """Everything that comes before the main class. Java is checked before anything is fetched."""
    # Slow to import, and finding a running server needs no jars.
    from neorec.localdb import jar_cache

    java = find(supported(release.version))
    return [java, f"-Xmx{heap >> 20}m", *FLAGS, "-cp", str(jar_cache.install(release) / "*")]


def environment(folder: Path) -> dict[str, str]:
    """This process's environment, less whatever it says about some other Neo4j."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
    return kept | {"NEO4J_HOME": str(folder), "NEO4J_CONF": str(folder / "conf")}


def raise_if_out_of_room(output: str, folder: Path) -> None:
    """Name the disk or the memory limit, if Java's `output` says that it failed for lack of one."""
    progress.log.debug("%s", output)
    if full := re.search("No space left on device|Disk quota exceeded|File too large", output):
        raise disk.full(folder, full[0])
    if re.search("Could not (reserve|allocate)|insufficient memory|OutOfMemoryError", output):
        raise TooLarge(f"Java could not get the memory that Neo4j needs. {machine.memory_limit()}")


def supported(version: str) -> tuple[int, ...]:
    """The Java versions on which that Neo4j release runs."""
    if since(version, 2025, 10):
        return (21, 25)
    return (21,) if since(version, 2025, 1) else (17, 21)


def find(versions: tuple[int, ...]) -> str:
    """The `java` of JAVA_HOME or of PATH if it is one of `versions`, and else neorec's own."""
    home = os.environ.get("JAVA_HOME")
    places = [str(Path(home, "bin")), None] if home else [None]
    for java in filter(None, (shutil.which("java", path=place) for place in places)):
        if _version(java) in versions:
            return java
    from neorec.localdb import java_cache  # slow to import, and many machines never need it

    return str(java_cache.install(works=lambda java: _version(java) in versions))


def _version(java: str | Path) -> int | None:
    try:
        banner = subprocess.run([java, "-version"], capture_output=True).stderr
    except OSError:
        return None
    found = re.search(rb'version "(?:1\.)?(\d+)', banner)
    return int(found[1]) if found else None
