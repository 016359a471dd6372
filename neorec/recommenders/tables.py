"""A model's answers as DataFrames, in the user's own ids."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from neorec.arguments import checked_length, listed
from neorec.errors import NeorecError
from neorec.methods.model import Model
from neorec.methods.popular import Popular


def recommendations(
    model: Model, users: str | Iterable[str] | None, k: int, allowed: np.ndarray
) -> pd.DataFrame:
    data = model.data
    rows = np.arange(len(data.users)) if users is None else data.users.positions(listed(users))
    known = model.knows(rows)
    if known.all():
        return _lists(model, rows, k, allowed)
    fallback = Popular().fit(data.trained_on).fold_in(data)
    tables = _lists(model, rows[known], k, allowed), _lists(fallback, rows[~known], k, allowed)
    table = pd.concat([table for table in tables if len(table)] or tables)
    place = pd.Index(pd.unique(data.users[rows])).get_indexer(table["user"])
    return table.iloc[np.argsort(place, kind="stable")].reset_index(drop=True)


def explanation(model: Model, user: str, movie: str) -> pd.DataFrame:
    data = model.data
    users, movies = data.users.positions([user]), data.movies.positions([movie])
    score = float(model.scores(users)[0, movies[0]])
    if not np.isfinite(score):
        raise NeorecError(
            f"{model.method.name} gives user {user} no score for {data.titles[movies[0]]}: "
            "it finds no path between them."
        )
    rows = [
        (part, kind, *((None, None) if j is None else (data.movies[j], data.titles[j])), amount)
        for part, kind, j, amount in model.account(users, movies, score)
    ]
    table = pd.DataFrame(rows, columns=["part", "kind", "movie", "title", "contribution"])
    table.attrs["score"] = score
    return table


def similar(model: Model, movie: str, k: int) -> pd.DataFrame:
    data = model.data
    nearest = model.neighbours(data.movies.positions([movie]), checked_length(k))
    return pd.DataFrame(
        {
            "movie": data.movies[nearest.movie],
            "title": data.titles[nearest.movie],
            "rank": nearest.rank,
            "score": nearest.value,
            "method": model.method.name,
        }
    )


def _lists(model: Model, users: np.ndarray, k: int, allowed: np.ndarray) -> pd.DataFrame:
    data, top = model.data, model.top(users, checked_length(k), allowed)
    reasons = model.reasons(users, top)
    return pd.DataFrame(
        {
            "user": data.users[users[top.owner]],
            "movie": data.movies[top.movie],
            "title": data.titles[top.movie],
            "rank": top.rank,
            "score": top.value,
            "method": model.method.name,
            "because": pd.Series(reasons.split(data.movies[reasons.movie]), dtype=object),
        }
    )
