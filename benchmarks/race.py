"""Timing contenders in turn, on the same data and cores. Memory is read from Linux's /proc."""

import gc
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import neorec
from neorec.graph import Graph
from neorec.localdb import Server

HEADER = (
    "| Step | neorec | Beside | Ratio | Peak memory, neorec / peer | Floor |\n"
    "| --- | --- | --- | --- | --- | --- |"
)


@dataclass
class Runs:
    seconds: list[float] = field(default_factory=list)
    peak: int = 0
    result: Any = None


@dataclass(frozen=True)
class Race:
    """`ours` against the fastest of `peers`. `floor` is the least that any solution must do."""

    step: str
    ours: Callable[[], Any]
    peers: dict[str, Callable[[], Any]]
    check: Callable[[Any, Any], object]  # given our result and a peer's; may return a remark
    floor: Callable[[], Any] | None = None
    reset: Callable[[], object] = lambda: None
    repeat: int = 1  # of a quick step, within each round
    whole_processes: bool = False  # whose peak memory is the result

    def run(self, rounds: int) -> str:
        """A row of the table. One untimed run of ours comes first, to compile the kernels."""
        contenders = {"neorec": self.ours, **self.peers}
        contenders |= {"floor": self.floor} if self.floor else {}
        runs = {name: Runs() for name in contenders}
        self.reset()
        self.ours()
        for _ in range(rounds * self.repeat):
            for name, contender in contenders.items():
                self.reset()
                _timed(contender, runs[name])
        ours = runs["neorec"]
        remarks = [self.check(ours.result, runs[name].result) for name in self.peers]
        rival = runs[min(self.peers, key=lambda name: median(runs[name].seconds))]
        ratio = median(b / a for a, b in zip(ours.seconds, rival.seconds, strict=True))
        peaks = (x.result if self.whole_processes else x.peak for x in (ours, rival))
        cells = [
            self.step,
            _duration(ours),
            "; ".join(
                f"{name} {_duration(runs[name])}" + (f" ({remark})" if remark else "")
                for name, remark in zip(self.peers, remarks, strict=True)
            ),
            f"**{ratio:.1f}x**",
            " / ".join(f"{peak / 1e6:,.0f}" for peak in peaks) + " MB",
            _duration(runs["floor"]) if self.floor else "",
        ]
        return f"| {' | '.join(cells)} |"


@contextmanager
def scratch_server() -> Iterator[tuple[Server, Graph]]:
    """A managed server with its default memory, in a home that is thrown away."""
    with TemporaryDirectory() as home:
        server = Server(Path(home))
        address = server.start()
        try:
            with neorec.connect(address.uri, address.username, address.password) as graph:
                yield server, graph
        finally:
            server.stop()


def run_module(server: Server, *arguments: object) -> int:
    """Run a Python module against `server`, in its home. Returns the process's peak memory."""
    address, command = server.start(), [sys.executable, "-m", *map(str, arguments)]
    login = {f"NEO4J_{x.upper()}": getattr(address, x) for x in ("uri", "username", "password")}
    environment = os.environ | login | {"NEOREC_HOME": str(server.folder.parent)}
    child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    peak = peak_of(child)
    assert child.returncode == 0, command
    return peak


def peak_of(child: subprocess.Popen) -> int:
    """Wait for a process, and return its peak memory."""
    peak = 0
    while child.poll() is None:  # the child's own resource usage would start from this process's
        with suppress(OSError, IndexError):
            peak = memory("VmHWM", child.pid)
        time.sleep(0.02)
    return peak


@contextmanager
def timed(what: str) -> Iterator[SimpleNamespace]:
    """Print the time of a block, and the process's peak memory in it. Yields its `seconds`."""
    cost, started = SimpleNamespace(), time.perf_counter()
    forget_peak()
    yield cost
    cost.seconds = time.perf_counter() - started
    print(f"{what}: {cost.seconds:.1f} s, peak {memory('VmHWM') / 1e9:.1f} GB", flush=True)


def memory(figure: str, pid: int | str = "self") -> int:
    """A process's VmRSS (now) or VmHWM (at its peak), in bytes."""
    return 1024 * int(re.findall(rf"{figure}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def forget_peak() -> None:
    Path("/proc/self/clear_refs").write_text("5")


def _timed(contender: Callable[[], Any], runs: Runs) -> None:
    runs.result = None
    gc.collect()
    forget_peak()
    before, started = memory("VmRSS"), time.perf_counter()
    runs.result = contender()
    runs.seconds.append(time.perf_counter() - started)
    runs.peak = max(runs.peak, memory("VmHWM") - before)


def _duration(runs: Runs) -> str:
    seconds = median(runs.seconds)
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1000:.3g} ms"
