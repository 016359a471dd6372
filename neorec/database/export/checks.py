"""Checking a mapping against the graph. An error for an unknown name lists those that exist."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from neorec.database import survey
from neorec.database.kinds import Kind
from neorec.database.mapping import DEFAULT, Mapping
from neorec.database.paths import Path
from neorec.database.session import Transaction
from neorec.errors import NotFound, option

MOST_LISTED = 30
INIT = "`neorec init` proposes a mapping for this graph."


def no_label(tx: Transaction, kind: Kind) -> NotFound:
    problem = f"The graph has no :{kind.label} nodes."
    if not (labels := survey.labels(tx)):
        return NotFound(f"{problem} Load data with `neorec load` or `neorec demo`.")
    remedy = option("mapping", {kind.name: "LABEL"})
    return NotFound(f"{problem} It has: {_listed(labels)}. Name one with {remedy}. {INIT}")


def no_property(tx: Transaction, kind: Kind, name: str, entry: str) -> NotFound:
    return NotFound(
        f"No :{kind.label} node has a {name} property. They have: "
        f"{_listed(survey.properties(tx, kind.label))}. "
        f"Name one with {option('mapping', {entry: 'NAME'})}."
    )


def no_path(tx: Transaction, start: str, path: str, end: str | None, entry: str) -> NotFound:
    """Nothing lies along `path`, which the mapping's `entry` names."""
    way = Path.parse(path)
    pattern = way.pattern(unmarked=">" if entry == "rated" else "")
    problem = f"The graph has no (:{start}){pattern}({f':{end}' if end else ''})."
    if not (joins := survey.joins(tx)):
        return NotFound(f"{problem} Load ratings with `neorec load`.")
    near = [x for x in joins if {x.start, x.end} & {start, end} or x.type in way.types]
    return NotFound(
        f"{problem} It has: {_listed(map(str, near or joins))}. "
        f"Name one with {option('mapping', {entry: 'TYPE'})}. {INIT}"
    )


def require_properties(
    tx: Transaction, configured: Mapping, kind: Kind, present: Collection[str]
) -> None:
    """Refuse a property that was named for these nodes, and that none of them has."""
    of_movies = ["title", "year", "text", "movie_attributes"]
    for entry in ["user_attributes"] if kind.name == "user" else of_movies:
        named = getattr(configured, entry)
        for name in [named] if isinstance(named, str) else named:
            if name not in present and name not in (kind.key, getattr(DEFAULT, entry)):
                raise no_property(tx, kind, name, entry)


def require_event_properties(tx: Transaction) -> None:
    """Refuse a `rating` or `timestamp` that was named, and that no event has."""
    mapping = tx.mapping
    for entry in ("rating", "timestamp"):
        name = getattr(mapping, entry)
        asking = replace(tx, mapping=replace(mapping, rating=name))
        if name == getattr(DEFAULT, entry) or asking.run("export/has-value"):
            continue
        paths = [Path.parse(path) for path in mapping.events]
        joins = [x for x in survey.joins(tx) if any(x.type in path.types for path in paths)]
        middles = {end for x in joins for end in (x.start, x.end)} - {mapping.user, mapping.movie}
        names = {name for join in joins for name in join.properties}
        if any(len(path.types) > 1 for path in paths):
            names.update(*(survey.properties(tx, label) for label in middles))
        raise NotFound(
            f"No {' or '.join(mapping.events)} event has a {name} property. They have: "
            f"{_listed(sorted(names))}. Correct {option('mapping', {entry: name})}."
        )


def _listed(names: Iterable[str]) -> str:
    found = list(names)
    return ", ".join(found[:MOST_LISTED]) + "..." * (len(found) > MOST_LISTED) or "none"
