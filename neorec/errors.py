"""The exceptions that neorec raises on purpose, and how their messages name an option."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager


class NeorecError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


class InvalidInput(NeorecError):
    """An argument, a setting or some data that neorec cannot use as it is."""


class NotFound(NeorecError):
    """A user, movie, recommender or file that does not exist."""


class Unavailable(NeorecError):
    """A server, download or other resource that cannot be had now. A later try may work."""


class TooLarge(NeorecError):
    """A job that is refused because it is past a limit, or would not fit in memory."""


# The flags that are not simply their keyword with dashes.
FLAGS = {"columns": "column", "cutoffs": "cutoff", "mapping": "map"}

_on_command_line = False


@contextmanager
def on_command_line(flags: bool = True) -> Iterator[None]:
    """Inside this block, messages name options as flags; if not `flags`, as Python's keywords."""
    global _on_command_line
    before, _on_command_line = _on_command_line, flags
    try:
        yield
    finally:
        _on_command_line = before


def option(keyword: str, value: object = None) -> str:
    """An option, with a value if one is given, as the reader of a message would write it.

    | Call                               | In Python                 | On the command line |
    | `option("min_rating")`             | `min_rating`              | --min-rating        |
    | `option("replace", True)`          | `replace=True`            | --replace           |
    | `option("genres", False)`          | `genres=False`            | --no-genres         |
    | `option("mapping", {"user": "X"})` | `mapping={'user': 'X'}`   | --map user=X        |
    """
    if not _on_command_line:
        return f"`{keyword}`" if value is None else f"`{keyword}={value!r}`"
    flag = FLAGS.get(keyword, keyword).replace("_", "-")
    if isinstance(value, Mapping):
        return " ".join(f"--{flag} {key}={entry}" for key, entry in value.items())
    if value is False:
        return "--month-first" if keyword == "day_first" else f"--no-{flag}"
    return f"--{flag}" if value is None or value is True else f"--{flag} {value}"
