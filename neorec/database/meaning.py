"""What loaded data means, kept in the graph so that no later command needs an option for it.

One NeorecLoad node, beside those of the journal, holds entries of a mapping: the types of events,
friends and links, the text, the scale, and whether repeats count.
"""

import math
from dataclasses import replace

import numpy as np

from neorec import progress
from neorec.data.dataset import Dataset
from neorec.data.events import LIKED, type_name
from neorec.data.scale import FEW, NO_SCALE, Scale
from neorec.database.mapping import Mapping
from neorec.database.paths import Path
from neorec.database.session import Row, Session
from neorec.errors import InvalidInput, option

FRIEND = "FRIEND"


def event_types(mapping: Mapping, data: Dataset) -> list[str]:
    """The type that each of the data's kinds of event is written as."""
    mapped = {path.casefold(): path for path in mapping.events}
    types = [mapped.get(kind.casefold()) or type_name(kind) for kind in data.events.kinds]
    for path in (types := types or [mapping.rated]):
        if not Path.parse(path).is_plain:
            raise InvalidInput(
                f"Events cannot be loaded along the path {path}. Write them to the graph yourself, "
                f"or load them under one type with {option('mapping', {'rated': 'TYPE'})}."
            )
    return types


def friend_type(mapping: Mapping) -> str:
    return next((path for path in mapping.friends if Path.parse(path).is_plain), FRIEND)


def recorded(session: Session) -> Row:
    """What earlier loads under this very mapping recorded."""
    stored = session.stored_meaning()
    return stored if stored.get("loadedAs") == session.configured.rated else {}


def after_load(session: Session, data: Dataset, fresh: bool, add: bool) -> Row:
    """The record once `data` is in. With `fresh`, nothing that was loaded before remains."""
    configured, before = session.configured, {} if fresh else recorded(session)
    mapping = configured.completed(before)
    if data.repeats and not (mapping.repeats or add) and before.get("scale") == "counts":
        raise InvalidInput(
            "The graph's counts are totals for each user and movie, so the same events loaded as "
            f"repeats would count twice. Nothing was written. Pass {option('replace', True)} to "
            f"load them anew, or {option('add', True)} if the graph has none of them yet."
        )
    values = np.empty(0) if fresh else some_values(session)
    earlier = before.get("rated", [])
    if not (earlier or fresh) and session.read("graph/size")[0]["ratings"]:
        earlier = [mapping.rated]
    types = _goal_first(earlier, own := event_types(mapping, data))
    if earlier and "rated" not in configured.given and own[0] != earlier[0]:
        progress.log.info("The graph's goal is %s. The mapping's `rated` names another.", types[0])
    if "rated" in configured.given and (unread := set(types) - set(configured.events)):
        progress.log.warning("Add %s to the mapping's `rated` to use them.", ", ".join(unread))
    links = [type_name(kind) for kind in data.links if kind not in ("genre", "tag")]
    friends = [friend_type(mapping)] if data.friends and data.friends.matrix.nnz else []
    added = {"links": links, "friends": friends, "text": data.text}
    meaning: Row = {"user": mapping.user, "movie": mapping.movie, "loadedAs": configured.rated}
    meaning |= {"rated": types, "repeats": data.repeats or before.get("repeats", False)}
    meaning |= {key: sorted({*before.get(key, ()), *names}) for key, names in added.items()}
    scale = _scale(before, values, data, lenient=add or bool(configured.scale))
    if scale != NO_SCALE or scale.stated:
        meaning |= {"scale": str(scale), "scaleStated": scale.stated}
    try:
        configured.overridden({"rated": types}).completed(meaning)
    except InvalidInput as error:
        raise InvalidInput(f"{error} Or rename that event or column in the data.") from None
    return meaning


def record(session: Session, meaning: Row) -> None:
    session.write("meaning/write", meaning=meaning)
    session.forget_keys()


def some_values(session: Session) -> np.ndarray:
    """A sample of the goal's values."""
    return np.array(session.read("meaning/some-values")[0]["values"], np.float64)


def scale_of(session: Session) -> Scale:
    """The scale that the mapping states or a load recorded, or else the likeliest for a sample."""
    mapping = session.mapping
    if mapping.scale:
        return Scale.parse(mapping.scale)
    return Scale.likeliest(some_values(session), mapping.rating)


def liked_from(session: Session) -> float:
    """The least value that shows a like."""
    scale = scale_of(session)
    if scale.has_stars:
        return float(scale.stars(LIKED))
    return math.ulp(0) if scale.meaning == "counts" else -math.inf


def _goal_first(earlier: list[str], new: list[str]) -> list[str]:
    """The types of all events. Only data that has the graph's goal can put another in its place,
    so that a day without a purchase does not make the checkout the goal."""
    goal = new[0] if not earlier or earlier[0] in new else earlier[0]
    return list(dict.fromkeys([goal, *earlier, *new]))


def _scale(before: Row, values: np.ndarray, data: Dataset, lenient: bool) -> Scale:
    """One scale for the graph's `values` and the data's. A small sample yields to a larger."""
    new = data.events.scale
    old = Scale.parse(before["scale"]) if "scale" in before else Scale.likeliest(values)
    old = replace(old, stated=before.get("scaleStated", False))
    if new.stated or (old == NO_SCALE and not old.stated):
        return new
    if new in (NO_SCALE, old):
        return old
    alike = old.has_stars and new.has_stars and (old.low < 0) == (new.low < 0)
    if alike and 2 / 3 < new.high / old.high < 3 / 2:  # Each has shown a part of one scale.
        low = max(old.low, new.low) if 0 in (old.low, new.low) else min(old.low, new.low)
        return old if old.stated else Scale("stars", low, max(old.high, new.high))
    if min(len(values), len(data.events)) < 2 * FEW:
        return old if old.stated or len(values) >= len(data.events) else new
    if lenient or old.meaning == "none":
        return old
    raise InvalidInput(
        f"The graph's values are {old.description}, and these seem to be {new.description}. "
        f"Nothing was written. State one scale for all with {option('scale', str(old))}, "
        f"or pass {option('replace', True)} if this is other data."
    )
