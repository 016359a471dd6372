"""The Cypher files, as written or rewritten for a mapping.

Each is plain Cypher for the default schema. A mapping renames `:Label` and `:TYPE`, `x.property`,
and `property:` in a pattern's braces. Columns, parameters, strings, comments and the keys of other
maps keep their names, and `name` changes only on a variable that the file binds to `:Genre`.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from neorec.database.mapping import Mapping
from neorec.errors import NeorecError

_PACKAGE = Path(__file__).parents[1]
# A checkout reads its own folder: the copy that an editable install makes goes stale.
FOLDER = _PACKAGE / "cypher" if (_PACKAGE / "cypher").exists() else _PACKAGE.parent / "cypher"

Names = dict[str, str]

DEFAULT = Mapping()
LABELS = ("user", "movie", "genre", "rated", "in_genre")
PROPERTIES = ("user_key", "movie_key", "title", "year", "rating", "timestamp")

_TOKEN = re.compile(
    r"""
      //[^\n]* | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" | `[^`]*`
    | (?P<pattern> [(\[] \w* (?: [:|]\w+ )+ \s* \{ [^{}]* \} )
    | (?<= [:|!&] ) (?P<label> \w+ )
    | (?P<owner> \w* ) \. (?P<property> \w+ )
    """,
    re.VERBOSE,
)
_PATTERN_KEY = re.compile(r"(?<=[{,])(\s*)(\w+)(?=:)")


@dataclass(frozen=True)
class Generic:
    """A statement that serves several labels. Its file says `:Node`, `key` and `:LINK`."""

    name: str
    label: str = "Node"
    key: str = "key"
    link: str = "LINK"
    mapping: Mapping = DEFAULT

    @property
    def text(self) -> str:
        labels, properties = _renames(self.mapping)
        labels |= {"Node": self.label, "LINK": self.link}
        return _renamed(text(self.name), labels, properties | {"key": self.key}, {})


def names() -> list[str]:
    """The tour's statements, in order."""
    return sorted(file.stem for file in FOLDER.glob("*.cypher"))


@cache
def text(name: str, mapping: Mapping | None = None) -> str:
    """A statement of the tour, or one of the package's own in internal/."""
    file = FOLDER / ("internal" if "/" in name else "") / f"{name}.cypher"
    if not file.exists():
        raise NeorecError(f"There is no query {name!r}. Choose from: {', '.join(names())}.")
    return rewrite(file.read_text("utf-8"), mapping or DEFAULT)


def rewrite(cypher: str, mapping: Mapping) -> str:
    """Cypher for the default schema, in the names of `mapping`."""
    return _renamed(cypher, *_renames(mapping), {DEFAULT.genre_key: mapping.genre_key})


def _renames(mapping: Mapping) -> tuple[Names, Names]:
    labels, properties = (
        {getattr(DEFAULT, role): getattr(mapping, role) for role in roles}
        for roles in (LABELS, PROPERTIES)
    )
    return labels, properties


def _renamed(cypher: str, labels: Names, properties: Names, of_genres: Names) -> str:
    labels, properties, of_genres = (
        {old: quoted(new) for old, new in table.items()}
        for table in (labels, properties, of_genres)
    )
    genres = re.findall(rf"\((\w+):{DEFAULT.genre}\b", cypher)

    def renamed(token: re.Match[str]) -> str:
        if token["pattern"]:
            head, brace, body = token[0].partition("{")
            keys = of_genres if f":{DEFAULT.genre}" in head else properties
            parts = _PATTERN_KEY.split(brace + body)  # text, space, key, text, space, key...
            parts[::3] = [_TOKEN.sub(renamed, part) for part in parts[::3]]
            parts[2::3] = [keys.get(key, key) for key in parts[2::3]]
            return _TOKEN.sub(renamed, head) + "".join(parts)
        if name := token["property"]:
            keys = of_genres if token["owner"] in genres else properties
            return f"{token['owner']}.{keys.get(name, name)}"
        return labels.get(token["label"], token[0])

    return _TOKEN.sub(renamed, cypher)


def quoted(name: str) -> str:
    """A label, type or property as Cypher that can mean nothing else."""
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        return name
    # Cypher expands \uXXXX before it parses, so a backslash could spell a closing backtick.
    return "`" + name.replace("\\", "\\u005C").replace("`", "``") + "`"
