"""The released neorec, taken from this repository's own history."""

import io
import subprocess
import tarfile
from pathlib import Path

RELEASE = "c2a0e47"
ROOT = Path(__file__).parents[1]


def extract() -> Path:
    """The folder of the release's files. It is kept between runs, with its compiled kernels."""
    folder = ROOT / ".pytest_cache" / "d" / f"release-{RELEASE}"
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    assert archive.returncode == 0, f"This needs commit {RELEASE}: `git fetch --unshallow`."
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        missing = [x for x in files if not (folder / x.name).exists()]
        files.extractall(folder, missing, filter="data")
    return folder
