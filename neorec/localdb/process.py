"""The server's process. It is known by a mark on its command line, never by a pid or port alone."""

import os
import re
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from neorec.errors import Unavailable
from neorec.localdb import java

PATIENCE = 600  # Seconds. Recovering or flushing a large graph on a slow disk takes minutes.


class PortTaken(Unavailable):
    """Another program took a port between our choosing it and the server's binding it."""


def is_ours(pid: int, folder: Path) -> bool:
    """Whether `pid` is a live server that this user's neorec started in `folder`."""
    try:
        process = psutil.Process(pid)
        return mark(folder) in process.cmdline() and process.uids().real == os.getuid()
    except psutil.Error:
        return False


def launch(jvm: list[str], main_class: str, folder: Path) -> int:
    """Start a server that outlives this process. Returns its pid once it takes queries."""
    command = [*jvm, mark(folder), main_class]
    command += [f"--home-dir={folder}", f"--config-dir={folder / 'conf'}", "--console-mode"]
    log = folder / "logs" / "console.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=folder,
            env=java.environment(folder),
            start_new_session=True,
        )
    threading.Thread(target=server.wait, daemon=True).start()  # Leaves no zombie.
    deadline = time.monotonic() + PATIENCE
    while b" Started.\n" not in log.read_bytes():
        if server.returncode is not None or time.monotonic() > deadline:
            server.kill()
            raise _failure(log)
        time.sleep(0.05)
    return server.pid


def terminate(folder: Path) -> None:
    """Stop the server of `folder`, also one whose start was interrupted before it was recorded."""
    for pid in (pid for pid in psutil.pids() if is_ours(pid, folder)):
        with suppress(psutil.NoSuchProcess):
            server = psutil.Process(pid)
            server.terminate()
            deadline = time.monotonic() + PATIENCE
            # A zombie has let go of its files, and only another process may be able to reap it.
            while server.status() != psutil.STATUS_ZOMBIE or server.num_threads() > 1:
                if time.monotonic() > deadline:
                    server.kill()
                time.sleep(0.05)


def mark(folder: Path) -> str:
    """The argument by which a JVM that works in `folder` is known, also to later releases."""
    return f"-Dneorec.server={folder}"


def _failure(log: Path) -> Unavailable:
    output = log.read_text(errors="replace")
    java.raise_if_out_of_room(output, log.parents[1])
    causes = re.findall(r"(?:^Caused by:| ERROR|^Error:?) (.+)", output, re.MULTILINE)
    cause = f": {causes[-1].rstrip('.')}" if causes else ""
    kind = PortTaken if "already in use" in output else Unavailable
    return kind(f"Neo4j did not start{cause}. Its log is {log}.")
