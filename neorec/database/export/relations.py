"""What an export reads beside events: the movies' links, and the users' friends."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neorec.data.links import NO_GENRE, Links
from neorec.database import kinds, values
from neorec.database.export import checks
from neorec.database.export.nodes import Found, are_vectors
from neorec.database.session import Row, Transaction
from neorec.database.statements import Generic


def links(tx: Transaction, movies: Found) -> dict[str, Links]:
    """Genres, tags, the mapping's further links, and the properties that are lists of names."""
    mapping = tx.mapping
    statements = {kind.name: kind.statement("export/links") for kind in kinds.linked(mapping)}
    statements |= {path: Generic("export/further-links", path=path) for path in mapping.links}
    found = {}
    for kind, statement in statements.items():
        rows = [
            row for row in tx.stream(statement) if kind != "genre" or row["name"] not in NO_GENRE
        ]
        if rows:
            found[kind] = _gathered(kind, rows, movies, distinct=kind in mapping.links)
        elif kind in mapping.links and "links" in mapping.given:
            raise checks.no_path(tx, mapping.movie, kind, None, "links")
    for name, cells in movies.lists.items():
        if not are_vectors(cells):
            names = cells.explode().dropna().astype("str")
            pairs = pd.DataFrame({"movie": names.index, "name": names.array})
            found.setdefault(name, Links.of(name, movies.ids, pairs))
    return found


def with_origins(tx: Transaction, tags: Links, users: Found, movies: Found) -> Links:
    """The same tags, with who gave each and when, as far as the graph tells."""
    if not (rows := tx.run("export/tag-origins")):
        return tags
    made = pd.DataFrame(rows, dtype=object)
    made["timestamp"] = values.seconds(made["timestamp"].tolist(), "timestamp")
    made = made.assign(movie=movies.ids.find(made["movie"]), name=tags.names.find(made["name"]))
    made["user"] = users.ids.find(made["user"])
    movie, name = tags.matrix.nonzero()
    origins = pd.DataFrame({"movie": movie, "name": name}).merge(made, how="left")
    return replace(tags, origins=origins.fillna({"user": -1}).astype({"user": np.int32}))


def friends(tx: Transaction, users: Found, everyone: bool) -> Links | None:
    """The friends of `users`, who may be outside them unless these are `everyone`."""
    mapping = tx.mapping
    if not mapping.friends:
        return None
    for path in mapping.friends if everyone and "friends" in mapping.given else ():
        if not tx.run(Generic("export/has-friends", path=path)):
            raise checks.no_path(tx, mapping.user, path, mapping.user, "friends")
    rows = tx.run("export/friends", users=users.nodes.tolist())
    user = np.repeat([row["i"] for row in rows], [len(row["friends"]) for row in rows]).astype(int)
    pairs = {"user": users.ids[user], "friend": values.ids(values.joined(rows, "friends"))}
    found = Links.of_friends(users.ids, pd.DataFrame(pairs))
    return found.onto(users.ids) if everyone else found


def _gathered(kind: str, rows: list[Row], movies: Found, distinct: bool) -> Links:
    names = pd.Series([str(row["name"]) for row in rows])
    if distinct:  # Two actors of one name stay two.
        namesake = names.groupby(names).cumcount()
        names = names.where(namesake == 0, names + " #" + (namesake + 1).astype(str))
    movie = movies.nodes.get_indexer(values.joined(rows, "movies"))
    name = names.repeat([len(row["movies"]) for row in rows]).to_numpy()
    pairs = pd.DataFrame({"movie": movies.ids[movie], "name": name})
    return Links.of(kind, movies.ids, pairs[movie >= 0])
