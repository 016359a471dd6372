"""What this machine offers: memory and cores, container limits included."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from neorec.errors import TooLarge

CGROUP = Path("/sys/fs/cgroup")
BLAS_BUFFERS = 400_000_000  # bytes of address space: OpenBLAS hangs if it cannot get them
LEAST_ULIMIT = 1_500_000_000  # bytes: the numerical libraries take about 1 GB of addresses

_ceilings: list[float] = []


def cpu_quota() -> int | None:
    """How many cores' worth of time this container may use, rounded up. None if it has no limit."""
    quotas = [file.read_text().split() for file in _control_files(CGROUP, "cpu.max")]
    for file in _control_files(CGROUP / "cpu", "cpu.cfs_quota_us"):
        quotas.append([file.read_text().strip(), file.with_name("cpu.cfs_period_us").read_text()])
    cores = [math.ceil(int(quota) / int(period)) for quota, period in quotas if quota.isdigit()]
    return min(cores, default=None)


def total_memory() -> int:
    """Bytes of memory on this machine, or in this container."""
    return min([psutil.virtual_memory().total, *(limit for limit, _ in _container_memory())])


def available_memory() -> float:
    """Bytes that this process could still allocate."""
    spare = (limit - used for limit, used in [*_container_memory(), *_process_memory()])
    return max(0, min([psutil.virtual_memory().available, *spare, *_ceilings]))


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
            f"is free. {remedy} {memory_limit()}"
        )


def memory_limit() -> str:
    """A sentence that names the tightest limit on this process's memory."""
    size, holder = min(
        [
            (psutil.virtual_memory().total, "This machine has"),
            *((limit, "This container is limited to") for limit, _ in _container_memory()),
            *((limit, "`ulimit` limits this process to") for limit, _ in _process_memory()),
        ]
    )
    return f"{holder} {gigabytes(size)} of memory."


def ulimit_is_tight() -> bool:
    """Whether the numerical libraries could fail to load, which some do by hanging."""
    return any(limit < LEAST_ULIMIT for limit, _ in _process_memory())


def gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"


def _process_memory() -> list[tuple[int, int]]:
    """The limit and use, in bytes, of `ulimit -v` and `ulimit -d`, where they are set."""
    if not psutil.LINUX:
        return []
    process = psutil.Process()
    used = process.memory_info()
    kinds = {psutil.RLIMIT_AS: used.vms, psutil.RLIMIT_DATA: used.data}
    bounds = [(process.rlimit(kind)[0], size) for kind, size in kinds.items()]
    return [(limit, size + BLAS_BUFFERS) for limit, size in bounds if limit != psutil.RLIM_INFINITY]


def _container_memory() -> list[tuple[int, int]]:
    """The limit and use, in bytes, of each control group (v2 or v1) that bounds this process."""
    bounds = []
    for root, limit_file, used_key in (
        (CGROUP, "memory.max", "anon"),
        (CGROUP / "memory", "memory.limit_in_bytes", "total_rss"),
    ):
        for file in _control_files(root, limit_file):
            if (limit := file.read_text().strip()).isdigit():
                words = file.with_name("memory.stat").read_text().split()
                bounds.append((int(limit), int(words[words.index(used_key) + 1])))
    return bounds


def _control_files(root: Path, name: str) -> list[Path]:
    """The file of that name in this process's control groups and in those above them."""
    membership = Path("/proc/self/cgroup")
    lines = membership.read_text().splitlines() if membership.exists() else []
    own = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    groups = {Path(), *own, *(parent for group in own for parent in group.parents)}
    return [root / group / name for group in groups if (root / group / name).exists()]
