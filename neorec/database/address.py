"""Which server to talk to: the arguments', an env file's, the environment's or the managed one."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from dotenv import dotenv_values

from neorec.errors import InvalidInput, NotFound, option
from neorec.localdb import Address, Server

URI = re.compile(r"(bolt|neo4j)(\+s|\+ssc)?://([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?/?(\?.*)?")


def locate(
    uri: str | None = None,
    username: str | None = None,
    password: str | None = None,
    database: str | None = None,
    env_file: str | PathLike[str] | None = None,
) -> Address:
    """The address to connect to. With no URI anywhere, the managed server is started.

    An empty database name stands for the login's home database.
    """
    settings = os.environ if env_file is None else _settings_in(Path(env_file))
    given = {"username": username, "password": password, "database": database}
    if not (uri := uri or settings.get("NEO4J_URI")):
        server = Server()
        return replace(server.start(), server=server, **{name: x for name, x in given.items() if x})
    if "@" in uri:
        raise InvalidInput("Take the login out of the URI: set NEO4J_USERNAME and NEO4J_PASSWORD.")
    if not URI.fullmatch(uri):
        raise InvalidInput(
            f"{uri!r} is not a Neo4j URI, such as bolt://HOST:7687 or neo4j+s://HOST."
        )
    return Address(
        uri,
        username or settings.get("NEO4J_USERNAME") or "neo4j",
        password or settings.get("NEO4J_PASSWORD") or "",
        database or settings.get("NEO4J_DATABASE") or "",
    )


def _settings_in(file: Path) -> Mapping[str, str | None]:
    """An env file stands alone, so that one server's password never goes to another."""
    if not file.exists() or file.is_dir():
        raise NotFound(f"There is no env file {file}.")
    try:
        settings = dotenv_values(file, interpolate=False, encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    if not settings.get("NEO4J_URI"):
        raise InvalidInput(
            f"{file} has no NEO4J_URI line. Add one, or leave out {option('env_file')}."
        )
    return settings
