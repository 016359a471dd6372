"""Start, find, stop, back up, restore and reset the managed server of one home."""

import json
import secrets
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlencode

from neorec import disk, progress
from neorec.errors import InvalidInput, NotFound, Unavailable
from neorec.localdb import backups, importer, java, process, scratch, settings
from neorec.localdb.release import Release
from neorec.localdb.settings import DATABASE, HOST, USERNAME, Ports


@dataclass(frozen=True)
class Address:
    """How to reach a Neo4j database. `browser` is where Neo4j Browser is served, if it is.

    `server` is set only where nobody named a server, and the managed one was taken.
    """

    uri: str
    username: str
    password: str = field(repr=False)
    database: str
    browser: str | None = None
    server: "Server | None" = field(default=None, repr=False, compare=False)

    def link(self, cypher: str) -> str:
        """The page of Neo4j Browser with the login filled in, bar the password, and `cypher`."""
        login = self.uri.replace("://", f"://{self.username}@")
        # Browser cuts the text at these two, however encoded. Cypher reads the escapes anywhere.
        cypher = cypher.replace("&", r"\u0026").replace("#", r"\u0023")
        query = urlencode({"dbms": login, "cmd": "edit", "arg": cypher}, quote_via=quote)
        return f"{self.browser}?{query}"


def require_supported_system() -> None:
    """Refuse a system on which the managed server cannot run."""
    if sys.platform == "win32":
        raise Unavailable(
            "neorec cannot run a Neo4j of its own on Windows. Start one with Neo4j Desktop, "
            "Docker or Aura, and set NEO4J_URI, NEO4J_USERNAME and NEO4J_PASSWORD."
        )


class Server:
    """The Neo4j whose data is in `home`. `heap` is in bytes; by default it suits the machine.

    Any number of processes may hold one: whatever changes the server takes the home's lock.
    """

    def __init__(
        self, home: Path | None = None, heap: int | None = None, release: Release | None = None
    ) -> None:
        require_supported_system()
        self.folder = (home or disk.home()).resolve() / "neo4j"
        self.release = release or Release.pinned()
        self.password_file = self.folder / "password"
        self._heap = heap
        self._data = self.folder / "data"
        self._replaced = self.folder / "data.replaced"
        self._state_file = self.folder / "state.json"

    @property
    def heap(self) -> int:
        return self._heap or settings.default_heap()

    @property
    def has_data(self) -> bool:
        """Whether this home has a database yet."""
        return (self._data / "databases" / DATABASE).exists()

    @property
    def pid(self) -> int | None:
        """The server's process, or None unless it is up and takes queries."""
        pid, _ = self._state()
        return pid if pid and process.is_ours(pid, self.folder) else None

    def address(self) -> Address | None:
        """Where the server is, or None when it is not running."""
        return self._address() if self.pid else None

    def start(self) -> Address:
        """Start the server unless it is running. It outlives this process."""
        if not self.pid:
            with self._locked():
                if not self.pid:
                    self._start()
        return self._address()

    def stop(self) -> None:
        """Stop the server cleanly, if it is running."""
        if self.folder.exists():
            with self._locked():
                self._stop()

    def backup(self, file: Path) -> None:
        """Write the database to `file`, a Neo4j dump. A running server pauses meanwhile."""
        if not self.has_data:
            raise NotFound("There is no managed database to back up. `neorec load` makes one.")
        if file.is_dir():
            raise InvalidInput(f"{file} is a folder. Name a file, such as {file / 'neo4j.dump'}.")
        with (
            self._locked(),
            scratch.beside(file, self.folder) as (folder, _),
            self._paused(recover=True),
            disk.writing(file),
        ):
            backups.dump(self.folder, self.release, self.heap, folder / "dump")
            (folder / "dump").replace(file)

    def reset(self) -> Path:
        """Begin again with an empty database. Returns a dump of the old one, which is kept."""
        with (
            self._locked(),
            scratch.beside(self._data, self.folder) as (folder, _),
            self._paused(recover=True),
        ):
            file = self.folder / time.strftime("before-reset-%Y%m%d-%H%M%S.dump")
            backups.dump(self.folder, self.release, self.heap, folder / "dump")
            (folder / "dump").rename(file)
            self._data.rename(folder / "replaced")
        return file

    def restore(self, file: Path) -> None:
        """Replace the database by the dump in `file`, once that is unpacked and found sound."""
        if not file.is_file():
            raise NotFound(f"There is no file {file}. Give one made by `neorec db backup`.")
        with self._locked(), scratch.beside(self._data, self.folder) as staging:
            backups.unpack(file, staging, self.release, self.heap)
            with self._paused():
                self._swap_in(staging.folder)

    def fill(self, files: Callable[[Path], Sequence[str]], is_empty: Callable[[], bool]) -> bool:
        """Replace an empty database by an imported one. False if nothing was changed.

        `files` writes CSV files to a folder and returns the importer's arguments. The server runs
        on meanwhile. If anyone commits anything before it has stopped, the import is dropped.
        """
        with self._locked(), scratch.beside(self._data, self.folder) as staging:
            before = importer.commits(self._data)
            if not (before and is_empty()):
                return False
            built = importer.build(staging, files(staging.folder), self.release, self.heap)
            if not built or importer.commits(self._data) != before:
                return False
            with self._paused():
                if importer.commits(self._data) != before:
                    return False
                importer.carry_over(self._data, staging.folder / "data")
                self._swap_in(staging.folder)
        return True

    def _swap_in(self, staging: Path) -> None:
        """Take the data in `staging`, in steps after each of which `_settle_restore` can go on."""
        self._data.mkdir(exist_ok=True)
        self._data.rename(self._replaced)
        (staging / "data").rename(self._data)
        self._replaced.rename(staging / "replaced")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock  # Slow to import, and a running server needs no lock.

        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with disk.writing(self.folder), ExitStack() as held:
            with progress.task("Waiting for Neo4j"):
                held.enter_context(FileLock(self.folder / "lock"))
            self._settle_restore()
            scratch.remove_leftover(self.folder)
            yield

    def _settle_restore(self) -> None:
        """If a restore was cut short, put the old database back or, once replaced, remove it."""
        if self._replaced.exists() and not self._data.exists():
            self._replaced.rename(self._data)
        shutil.rmtree(self._replaced, ignore_errors=True)

    @contextmanager
    def _paused(self, recover: bool = False) -> Iterator[None]:
        """Keep the server down. With `recover`, mend first what a crash may have left."""
        was_running = self.pid is not None
        if recover and not was_running:
            self._start()
        self._stop()
        try:
            yield
        finally:
            if was_running:
                self._start()

    def _start(self) -> None:
        self._stop()  # Whatever an interrupted start or stop has left.
        self._settle_restore()
        command = java.command(self.release, self.heap)
        settings.set_initial_password(self._data, self._password())
        with progress.task("Starting Neo4j"):
            for _ in range(2):
                with suppress(process.PortTaken):
                    return self._launch(command)
            return self._launch(command)

    def _launch(self, command: list[str]) -> None:
        ports = settings.free_ports(self._state()[1])
        settings.configure(self.folder, self.release.version, ports)
        self._record(process.launch(command, self.release.main_class(), self.folder), ports)

    def _stop(self) -> None:
        try:
            self._record(None, self._state()[1])
        finally:  # A full disk must not keep the server from being stopped.
            process.terminate(self.folder)

    def _state(self) -> tuple[int | None, Ports]:
        """The pid and ports of the last start. Unreadable, they are simply forgotten."""
        try:
            state = json.loads(self._state_file.read_text())
        except (FileNotFoundError, ValueError):
            return None, Ports()
        return state.pop("pid"), Ports(**state)

    def _record(self, pid: int | None, ports: Ports) -> None:
        with disk.private_file(self._state_file) as draft:
            draft.write_text(json.dumps({"pid": pid, **ports._asdict()}))

    def _password(self) -> str:
        if not self.password_file.exists():
            # Logins live in the system database, which the server makes anew when it is missing.
            for kind in ("databases", "transactions"):
                shutil.rmtree(self._data / kind / "system", ignore_errors=True)
            with disk.private_file(self.password_file) as draft:
                draft.write_text(secrets.token_hex(16))
        return self.password_file.read_text().strip()

    def _address(self) -> Address:
        if not self.password_file.exists():
            raise Unavailable(
                f"{self.password_file} is gone. Run `neorec db stop`: the next start makes a "
                "new password and keeps the graph."
            )
        _, ports = self._state()
        browser = f"http://{HOST}:{ports.http}/browser/"
        return Address(f"bolt://{HOST}:{ports.bolt}", USERNAME, self._password(), DATABASE, browser)
