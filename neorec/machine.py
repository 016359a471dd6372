"""What this machine offers: folders and memory, container limits included."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import psutil

from neorec.errors import TooLarge

CGROUP = Path("/sys/fs/cgroup")

_ceilings: list[float] = []


def home() -> Path:
    """Where the managed database and the saved models live."""
    chosen = os.environ.get("NEOREC_HOME")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_data_path("neorec")


def cache() -> Path:
    """Where downloads live. All homes share it."""
    return platformdirs.user_cache_path("neorec")


def total_memory() -> int:
    """Bytes of memory on this machine, or in this container."""
    return min([psutil.virtual_memory().total, *(limit for limit, _ in _container_memory())])


def available_memory() -> float:
    """Bytes that this process could still allocate."""
    spare = (limit - used for limit, used in _container_memory())
    return min([psutil.virtual_memory().available, *spare, *_ceilings])


@contextmanager
def memory_limited(size: float) -> Iterator[None]:
    """Plan inside this block as if no more than `size` bytes were ever free."""
    _ceilings.append(size)
    try:
        yield
    finally:
        _ceilings.remove(size)


def fits(size: float) -> bool:
    """Whether an allocation of `size` bytes leaves room for the work around it."""
    return size <= 0.8 * available_memory()


def require_memory(size: float, job: str, remedy: str) -> None:
    """Refuse `job` before it allocates `size` bytes that are not there."""
    if not fits(size):
        raise TooLarge(
            f"{job} needs {gigabytes(size)} of memory, and {gigabytes(available_memory())} "
            f"is free. {remedy}"
        )


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"


def _container_memory() -> list[tuple[int, int]]:
    """The limit and use, in bytes, of each control group (v2 or v1) that bounds this process."""
    membership = Path("/proc/self/cgroup")
    lines = membership.read_text().splitlines() if membership.exists() else []
    own = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    groups = {Path(), *own, *(parent for group in own for parent in group.parents)}
    bounds = []
    for root, limit_file, used_key in (
        (CGROUP, "memory.max", "anon"),
        (CGROUP / "memory", "memory.limit_in_bytes", "total_rss"),
    ):
        for folder in (root / group for group in groups if (root / group / limit_file).exists()):
            limit = (folder / limit_file).read_text().strip()
            if limit.isdigit():
                words = (folder / "memory.stat").read_text().split()
                bounds.append((int(limit), int(words[words.index(used_key) + 1])))
    return bounds
