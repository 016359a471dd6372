"""Starting the managed server in the background, while a command does work that needs none."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from neorec.localdb.server import Server


@contextmanager
def starting() -> Iterator[None]:
    """Run `neorec db start` beside this block.

    A later `Server.start` waits for it and, if it failed, tries again and says why. If the block
    fails, the start is called off. A first start is left to the foreground, which shows its
    downloads.
    """
    server = Server()
    if server.pid or not server.release.folder.exists():
        yield
        return
    starter = subprocess.Popen(
        [sys.executable, "-P", "-m", "neorec", "db", "start"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    threading.Thread(target=starter.wait, daemon=True).start()  # Leaves no zombie.
    try:
        yield
    except BaseException:
        if starter.returncode is None:
            _call_off(starter.pid)
        raise


def _call_off(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        starter = psutil.Process(pid)
        starter.suspend()  # so that it launches nothing more
        try:
            for java in starter.children():
                java.terminate()
        finally:
            starter.kill()
