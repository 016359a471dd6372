"""The package's own Cypher: the files of cypher/internal, with their placeholders filled in.

A placeholder is a word in angle brackets. Each entry of the mapping is one, such as `<user>` or
`<movie_key>`. `placeholders` has the others, and `Generic` some more.
"""

import re
from dataclasses import asdict, dataclass
from functools import cache

from neorec.database.mapping import Mapping
from neorec.database.paths import Path, quoted
from neorec.resources import CYPHER

# A placeholder for a pattern is replaced together with its arrows.
_PLACEHOLDER = re.compile(r"-<(rated|event|link_path)>->?|<(\w+)>")


@dataclass(frozen=True)
class Generic:
    """A statement that serves several kinds of node, with its `<label>`, `<key>` and `<link>`.

    `-<link_path>-` is the pattern of `path`.
    """

    name: str
    label: str = ""
    key: str = ""
    link: str = ""
    path: str = ""


Statement = str | Generic


@cache
def text(statement: Statement, mapping: Mapping) -> str:
    """The Cypher of a statement, which is named by its topic and file: `lock/take`."""
    generic = Generic(statement) if isinstance(statement, str) else statement
    values = placeholders(mapping) | _quoted_fields(generic)
    values["link_path"] = Path.parse(generic.path).pattern(unmarked="")
    template = (CYPHER / "internal" / f"{generic.name}.cypher").read_text("utf-8")
    return _PLACEHOLDER.sub(lambda found: values[found[1] or found[2]], template)


def placeholders(mapping: Mapping) -> dict[str, str]:
    """The Cypher that stands for each placeholder.

    The goal's path from a user to a movie is a whole pattern, as in `(user)-<rated>->(movie)`, so
    that a statement does not depend on its shape. `<event>` is the same, where a statement goes
    on to read `<event_rating>` or `<event_time>`.

    Given a `user`, `<events>` returns a row of `kind`, `movie`, `rating` and `time` for each event
    of every kind, and `<friends>` is the list of their friends.

    `<unedited>` holds if neorec loaded the relationship `r`, and nobody has changed its rating.
    The mark `true` does not tell: links have it, and so do the ratings that 0.1.0 loaded.
    """
    names, goal = _quoted_fields(mapping), Path.parse(mapping.rated)
    events = [
        f"MATCH (user){path.pattern('event')}(movie) RETURN {kind} AS kind, movie, "
        f"{path.value('event', mapping.rating)} AS rating, "
        f"{path.value('event', mapping.timestamp)} AS time"
        for kind, path in enumerate(map(Path.parse, mapping.events))
    ]
    friends = [
        f"[(user){Path.parse(path).pattern(unmarked='')}(other:{names['user']}) | other]"
        for path in mapping.friends
    ]
    thousandths = f"toIntegerOrNull(toFloatOrNull(r.{names['rating']}) * 1000)"
    return names | {
        "rated_type": names["rated"],
        "rated": goal.pattern(),
        "event": goal.pattern("event"),
        "event_rating": goal.value("event", mapping.rating),
        "event_time": goal.value("event", mapping.timestamp),
        "unedited": f"r.neorec IN [true, coalesce({thousandths}, false)]",
        "events": " UNION ALL ".join(events),
        "friends": " + ".join(friends) or "[]",
    }


def _quoted_fields(names: Mapping | Generic) -> dict[str, str]:
    return {role: quoted(name) for role, name in asdict(names).items() if isinstance(name, str)}
