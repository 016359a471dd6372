"""The released neorec, and what it stores."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.release import extract

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def release():
    return extract()


@pytest.fixture(scope="session")
def stored_by_release(release, tmp_path_factory):
    """The folder that `store_everything.py` fills."""
    folder = tmp_path_factory.mktemp("released")
    environment = os.environ | {"PYTHONPATH": str(release), "NEOREC_HOME": str(folder / "home")}
    command = [sys.executable, HERE / "store_everything.py"]
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return folder
