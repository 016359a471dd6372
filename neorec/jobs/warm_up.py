"""Compiling a default run's kernels in a second process, while this one waits for the server.

The kernels reach the first process through numba's cache on disk.
"""

import subprocess
import sys
import threading

import numpy as np

import neorec
from neorec.methods import DEFAULT_METHODS

USERS = 40  # of the sample: so few that blend trains no head


def start() -> None:
    """Run `compile_kernels` beside this process. Nothing depends on how far it gets.

    It ends by itself within seconds. Killed, it could leave a half-written entry in the cache.
    """
    command, unused = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=unused, stdout=unused, stderr=unused)
    threading.Thread(target=process.wait, daemon=True).start()  # Leaves no zombie.


def compile_kernels() -> None:
    """Fit and rank a few users, in the order in which a run needs the kernels."""
    data = neorec.read("demo").only_users(np.arange(USERS))
    models = [neorec.fit(method, data) for method in DEFAULT_METHODS]
    for model in models:
        model.recommend()


if __name__ == "__main__":
    compile_kernels()
