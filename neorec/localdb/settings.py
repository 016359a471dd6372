"""What the managed server is told: its ports, its memory, its password, and to keep quiet."""

import hashlib
import secrets
import socket
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from neorec import machine
from neorec.localdb import browser
from neorec.localdb.release import since

HOST = "127.0.0.1"
USERNAME = "neo4j"
DATABASE = "neo4j"
MB = 1 << 20

# Browser calls crash-report and analytics hosts even with telemetry off, if its page may.
BROWSER_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    f"connect-src 'self' http://{HOST}:* ws://{HOST}:* ws://localhost:*; "
    "base-uri 'none'; object-src 'none'; frame-ancestors 'none'"
)


class Ports(NamedTuple):
    bolt: int = 7687
    http: int = 7474


def free_ports(wanted: Ports) -> Ports:
    """The wanted ports, each replaced by a free one if it is busy."""
    with ExitStack() as held:  # Held together, so that the two replacements differ.
        sockets = [held.enter_context(_claim(port)) for port in wanted]
        return Ports(*(claimed.getsockname()[1] for claimed in sockets))


def _claim(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError:
        return socket.create_server((HOST, 0))


def default_heap() -> int:
    """An eighth of the machine. Writes come in batches, so more than 4 GB would lie idle."""
    return min(max(machine.total_memory() // 8, 512 * MB), 4096 * MB)


def page_cache() -> int:
    """A sixth of the machine, taken only as the graph grows. Scoring needs the rest."""
    return max(machine.total_memory() // 6, 128 * MB)


def quiet(version: str) -> dict[str, str]:
    """Switch off all that reports home or to the network. An unknown setting stops a start."""
    names = ["dbms.usage_report.enabled", "client.allow_telemetry", "server.bolt.telemetry.enabled"]
    if since(version, 2025, 11):
        names.append("dbms.fleet_manager.enabled")
    if since(version, 2026, 5):
        names.append("server.fleet_discovery.enabled")
    return dict.fromkeys(names, "false")


def configure(folder: Path, version: str, ports: Ports) -> None:
    """Write the configuration of the server whose home is `folder`."""
    settings = {
        "server.default_listen_address": HOST,
        "server.bolt.listen_address": f"{HOST}:{ports.bolt}",
        "server.bolt.advertised_address": f"{HOST}:{ports.bolt}",
        "server.http.listen_address": f"{HOST}:{ports.http}",
        "server.http.advertised_address": f"{HOST}:{ports.http}",
        "dbms.security.auth_enabled": "true",
        **quiet(version),
        "dbms.security.http_static_content_security_policy_header": BROWSER_POLICY,
        "browser.post_connect_cmd": browser.login_commands(),
        # Unset, LOAD CSV could read any file of the user's.
        "server.directories.import": "import",
        "server.memory.pagecache.size": f"{page_cache() // MB}m",
        # A log can go only after a checkpoint, and a bulk load outruns checkpoints by the clock.
        "db.checkpoint": "VOLUME",
        "db.checkpoint.interval.volume": "1g",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.preallocate": "false",
    }
    if not since(version, 2025, 1):  # Later releases spell it differently.
        # Otherwise each of two thread pools idles for five seconds before the server stops.
        settings["internal.dbms.bolt.netty_server_shutdown_quiet_period"] = "0"
    for name in ("conf", "import", "logs", "web"):  # Without web/, Browser is not served.
        (folder / name).mkdir(exist_ok=True)
    lines = [f"{name}={value}\n" for name, value in settings.items()]
    (folder / "conf" / "neo4j.conf").write_text("".join(lines))


def set_initial_password(data: Path, password: str) -> None:
    """Write what `neo4j-admin dbms set-initial-password` would, which takes it as an argument.

    The server reads this salted, iterated hash when it creates its system database.
    """
    salt, rounds = secrets.token_bytes(32), 1024
    digest = salt + password.encode()
    for _ in range(rounds):
        digest = hashlib.sha256(digest).digest()
    (data / "dbms").mkdir(parents=True, exist_ok=True)
    record = f"{USERNAME}:SHA-256,{digest.hex().upper()},{salt.hex().upper()},{rounds}:\n"
    (data / "dbms" / "auth.ini").write_text(record)
