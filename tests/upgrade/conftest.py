"""The released neorec, taken from this repository's own history."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

RELEASE = "c2a0e47"
HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def release(request):
    """The folder of the release's files. It is kept between runs, with its compiled kernels."""
    folder = request.config.cache.mkdir(f"release-{RELEASE}")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parents[1], capture_output=True)
    assert archive.returncode == 0, f"These tests need commit {RELEASE}: `git fetch --unshallow`."
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(
            folder, [x for x in files if not (folder / x.name).exists()], filter="data"
        )
    return folder


@pytest.fixture(scope="session")
def stored_by_release(release, tmp_path_factory):
    """The folder that `store_everything.py` fills."""
    folder = tmp_path_factory.mktemp("released")
    environment = os.environ | {"PYTHONPATH": str(release), "NEOREC_HOME": str(folder / "home")}
    command = [sys.executable, HERE / "store_everything.py"]
    ended = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return folder
