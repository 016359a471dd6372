"""The second process that compiles kernels for the demo."""

import subprocess
import sys

from neorec.jobs import warm_up


def test_it_runs_to_its_end():
    """The demo never hears from it, so a fault would only make the first run slower."""
    ended = subprocess.run([sys.executable, "-P", "-m", warm_up.__name__], capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")
