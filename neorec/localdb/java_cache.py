"""A Java of neorec's own, for a machine that has no suitable one: conda-forge's OpenJDK."""

import asyncio
import tempfile
from collections.abc import Callable, Coroutine
from itertools import chain
from multiprocessing.pool import ThreadPool
from pathlib import Path

import rattler
from filelock import FileLock
from rattler.exceptions import ExtractError, GatewayError
from rattler.package_streaming import download_to_path, extract

from neorec import disk, progress
from neorec.errors import Unavailable
from neorec.localdb.release import sha256

CHANNEL = "conda-forge"
TIMEOUT = 3600  # seconds, for one whole download

# The JDK's other dependencies are for windows, sound and printing, which a server never loads.
VERSIONS = {"libzlib": "1.3.2", "openjdk": "21.0.10"}

# On a platform that is not listed, a package is checked against the channel's index alone.
SHA256 = {
    ("linux-64", "libzlib"): "eb8a0db0aa570124f7d2a93d7c7f596e3390df5e047818d873baad32985fc736",
    ("linux-64", "openjdk"): "87126a0022812fb81df02f6807a6c844bf43bffbf51a1320fbc41647cae0fcb2",
}


def install(works: Callable[[Path], bool]) -> Path:
    """The `java` in the user's cache. It is fetched unless there is one that `works`."""
    folder = disk.cache() / f"openjdk-{VERSIONS['openjdk']}-{rattler.Subdir.current()}"
    java = folder / "bin" / "java"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with disk.writing(folder), FileLock(f"{folder}.lock"):
        if not works(java):
            with progress.task("Fetching Java"), disk.whole_folder(folder) as draft:
                for name in VERSIONS:
                    _unpack(name, draft)
                if not works(draft / "bin" / "java"):
                    raise _failure("its build does not run on this system")
    return java


def _unpack(name: str, folder: Path) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        try:
            archive, checksum = _run(_download(name, Path(scratch)))
            if sha256(archive) != checksum:
                raise _failure(f"{archive.name} does not match its SHA-256")
            extract(archive, folder)
        except (OSError, RuntimeError, ExtractError, GatewayError) as error:
            if "No space left on device" in str(error):
                raise disk.full(folder.parent) from None
            raise _failure(str(error).rpartition("Caused by: ")[2]) from error


def _run(download: Coroutine[None, None, tuple[Path, str]]) -> tuple[Path, str]:
    """In a thread of its own, since a notebook's thread has an event loop running already."""
    with ThreadPool(1) as pool:  # Unlike an executor, it does not hold up Ctrl-C.
        return pool.apply(asyncio.run, [download])


async def _download(name: str, folder: Path) -> tuple[Path, str]:
    """The package's archive, and the SHA-256 that it should have."""
    platform, client = rattler.Subdir.current(), rattler.Client(timeout=TIMEOUT)
    pinned = SHA256.get((str(platform), name))
    wanted = f"{name} =={VERSIONS[name]}"
    index = rattler.Gateway(cache_dir=folder, client=client)
    found = await index.query([CHANNEL], [platform], [wanted], recursive=False)
    builds = [b for b in chain(*found) if b.sha256 and pinned in (None, b.sha256.hex())]
    if not builds:
        raise _failure(f"it has no suitable {name} {VERSIONS[name]} for {platform}")
    build = max(builds, key=lambda each: each.build_number)
    archive = folder / Path(build.file_name).name
    await download_to_path(client, build.url, archive)
    return archive, build.sha256.hex()


def _failure(cause: str) -> Unavailable:
    return Unavailable(
        f"Neo4j needs Java, which could not be fetched from conda-forge: {cause}. Try again, "
        "point JAVA_HOME at a Java 21, or set NEO4J_URI to use a server of your own."
    )
