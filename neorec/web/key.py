"""The key that every question must bring."""

import os
import re
import secrets
from pathlib import Path

from filelock import FileLock

from neorec import disk
from neorec.errors import InvalidInput

VARIABLE = "NEOREC_API_KEY"
SHORTEST = 16


def file() -> Path:
    """Where the key is kept if the environment sets none."""
    return disk.home() / "api-key"


def source() -> str:
    """For a message: where to find the key."""
    return VARIABLE if os.environ.get(VARIABLE) else str(file())


def current() -> str:
    """The environment's key, or else this home's, which is generated on first use."""
    key = (os.environ.get(VARIABLE) or _kept()).strip()
    if not re.fullmatch(f"[!-~]{{{SHORTEST},}}", key):
        raise InvalidInput(
            f"The key in {source()} must have {SHORTEST} or more ASCII characters, and no spaces."
        )
    return key


def _kept() -> str:
    file().parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file().with_suffix(".lock")):
        if not file().exists():
            with disk.private_file(file()) as draft:
                draft.write_text(secrets.token_urlsafe(32) + "\n", "ascii")
    return file().read_text("ascii", "replace")
