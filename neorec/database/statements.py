"""The package's own Cypher: the files of cypher/internal, with their placeholders filled in.

A placeholder is a word in angle brackets. Each entry of the mapping is one, such as `<user>` or
`<movie_key>`. `placeholders` has the others, and `Generic` three more.
"""

import re
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from neorec.database.mapping import Mapping

_PACKAGE = Path(__file__).parents[1]
# A checkout reads its own folder: the copy that an editable install makes goes stale.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").exists() else _PACKAGE.parent / "cypher"


@dataclass(frozen=True)
class Generic:
    """A statement that serves several kinds of node, with its `<label>`, `<key>` and `<link>`."""

    name: str
    label: str = ""
    key: str = ""
    link: str = ""


Statement = str | Generic


@cache
def text(statement: Statement, mapping: Mapping) -> str:
    """The Cypher of a statement, which is named by its topic and file: `lock/take`."""
    generic = Generic(statement) if isinstance(statement, str) else statement
    values = placeholders(mapping) | _quoted_fields(generic)
    template = (FOLDER / "internal" / f"{generic.name}.cypher").read_text("utf-8")
    return re.sub(r"<(\w+)>", lambda found: values[found[1]], template)


def placeholders(mapping: Mapping) -> dict[str, str]:
    """The Cypher that stands for each placeholder.

    The way from a user to a movie is a whole pattern, as in `(user)-<rated>->(movie)`, so that a
    statement does not depend on its shape. `<event>` is the same way, where a statement goes on
    to read `<event_rating>` or `<event_time>`.
    """
    names = _quoted_fields(mapping)
    return names | {
        "rated_type": names["rated"],
        "rated": f"[:{names['rated']}]",
        "event": f"[event:{names['rated']}]",
        "event_rating": f"event.{names['rating']}",
        "event_time": f"event.{names['timestamp']}",
    }


def _quoted_fields(names: Mapping | Generic) -> dict[str, str]:
    return {role: quoted(name) for role, name in asdict(names).items() if isinstance(name, str)}


def quoted(name: str) -> str:
    """A label, type or property as Cypher that can mean nothing else."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        return name
    # Cypher expands \uXXXX before it parses, so a backslash could spell a closing backtick.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"
