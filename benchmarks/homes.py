"""Timing whole `neorec` commands as a user runs them, on the managed database of a home."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from benchmarks.race import peak_of
from benchmarks.release import ROOT

STAGE = re.compile(r"([A-Z][^:\]\n]+): ([\d.]+) s$", re.MULTILINE)


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak: int  # bytes
    said: str

    @property
    def stages(self) -> dict[str, float]:
        return {stage: float(seconds) for stage, seconds in STAGE.findall(self.said)}


@dataclass(frozen=True)
class Home:
    """A NEOREC_HOME, and the folder of the package that works in it."""

    folder: Path
    package: Path = ROOT
    environment: dict[str, str] = field(default_factory=dict)

    def run(self, *words: object) -> Cost:
        own = {
            name: x for name, x in os.environ.items() if not name.startswith(("NEO4J_", "NEOREC_"))
        }
        own |= {"NEOREC_HOME": str(self.folder), "PYTHONPATH": str(self.package)}
        with TemporaryFile("w+") as messages:
            started = time.perf_counter()
            child = subprocess.Popen(
                [sys.executable, "-m", "neorec", *map(str, words)],
                cwd=self.folder,
                env=own | self.environment,
                stdout=subprocess.DEVNULL,
                stderr=messages,
            )
            peak, seconds = peak_of(child), time.perf_counter() - started
            messages.seek(0)
            said = messages.read()
        assert child.returncode == 0, said
        return Cost(seconds, peak, said)


@contextmanager
def home(package: Path = ROOT, kept: Path | None = None) -> Iterator[Home]:
    """The home `kept`, or else one that is thrown away. Its server is stopped at the end."""
    with TemporaryDirectory() as scratch:
        opened = Home((kept or Path(scratch)).resolve(), package)
        opened.folder.mkdir(parents=True, exist_ok=True)
        try:
            yield opened
        finally:
            opened.run("db", "stop")
