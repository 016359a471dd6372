"""The graph's movies as they are now, for filters to choose from."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from neorec.database import values
from neorec.database.session import Row, Session
from neorec.ranking.catalogue import Catalogue, no_property
from neorec.ranking.filters import Filters


def read(session: Session) -> tuple[Catalogue, int]:
    """The movies, and how many nodes have their label. Properties are read as they are needed."""
    [row] = session.read("serve/catalogue")
    keys, titles, years = ([movie[i] for movie in row["movies"]] for i in range(3))
    ids, year_of = values.ids(keys), {text: _year(text) for text in set(years)}
    catalogue = Catalogue(
        ids,
        [id if title is None else str(title) for id, title in zip(ids, titles, strict=True)],
        np.array([year_of[text] for text in years], float),
        {},
        partial(_property, session, ids),
    )
    for name, members in sorted(row["genres"], key=lambda genre: str(genre[0])):
        if members:
            positions = catalogue.positions(values.ids(members))
            catalogue.genres[str(name)] = positions[positions >= 0]
    return catalogue, row["count"]


def barred(catalogue: Catalogue, where: Iterable[str]) -> list[str]:
    """The ids of the movies that fail one of these conditions."""
    return list(compress(catalogue.ids, ~Filters.of(where=where).allowed(catalogue)))


def conditions(session: Session, run: Row) -> list[str]:
    """The mapping's `where`, and a run's own, which so holds where there is no neorec.toml too."""
    return list(dict.fromkeys([*run.get("where", ()), *session.mapping.where]))


def barred_now(session: Session, where: Sequence[str]) -> list[str]:
    """`barred`, for the movies as they are at this moment."""
    return barred(read(session)[0], where) if where else []


def barred_changed(session: Session, run: Row) -> bool:
    """Whether `where` now keeps out other movies than a run's lists were made without."""
    return digest(barred_now(session, conditions(session, run))) != run.get("barred", "")


def digest(ids: Iterable[str]) -> str:
    """A short text that is equal for equal sets of ids, and empty for none."""
    text = "\0".join(sorted(ids))
    return text and hashlib.sha256(text.encode()).hexdigest()[:16]


def _property(session: Session, ids: Sequence[str], name: str) -> list[Any]:
    [row] = session.read("serve/property", name=name)
    if not row["keys"]:
        raise no_property(name, set(session.read("serve/property-names")[0]["names"]) - {"neorec"})
    found = dict(zip(values.ids(row["keys"]), row["values"], strict=True))
    return [found.get(id) for id in ids]


def _year(text: str | None) -> float:
    found = re.match(r"\d{4}\b", text or "")
    return float(found[0]) if found else np.nan
