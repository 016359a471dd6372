"""What a page needs around the answers: a user's history, movies by title, and what is scored."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain, islice

import numpy as np

from neorec import database
from neorec.data import titles
from neorec.database import values
from neorec.database.session import Row
from neorec.ranking.catalogue import Catalogue
from neorec.serving import lookup
from neorec.serving.service import Service

EXAMPLES = 50


def history(service: Service, user: str, k: int, method: str | None) -> list[Row]:
    """A user's events, the latest first."""
    scored, [now], _ = service.present(method, user)
    catalogue, kinds = scored.movies.catalogue.get(), scored.session.mapping.events
    has_stars = database.meaning.scale_of(scored.session).has_stars
    order = np.lexsort((-now.rating, -now.timestamp))[:k].tolist()
    return [
        movie
        | {"event": kinds[now.kind[i]], "rating": _given(now.rating[i]), "stars": has_stars}
        | {"timestamp": _given(now.timestamp[i])}
        for i in order
        for movie in _described(catalogue, [now.movies[i]])
    ]


def movies(
    service: Service, movie: Sequence[str], title: str, k: int, method: str | None
) -> list[Row]:
    """Movies by id, or by part of their title."""
    scored, _, _ = service.present(method)
    catalogue = scored.movies.catalogue.get()
    if movie:
        return _described(catalogue, movie)
    counts, wanted = scored.movies.popular.get(), titles.key(title)
    ids = chain(counts, (id for id in catalogue.ids if id not in counts))
    present = (id for id in ids if id in catalogue.position)
    found = (id for id in present if wanted in titles.key(catalogue.titles[catalogue.position[id]]))
    return _described(catalogue, islice(found, k))


def overview(service: Service) -> Row:
    """The scored recommenders, the best first; the graph's size and genres; and some users."""
    scored, _, snapshot = service.present(None)
    session, best = scored.session, dict[str, Row]()
    for run in lookup.best_first(snapshot.runs, service.session.mapping):
        facts = {"name": run["method"], "run": run["run"], "status": run["status"]}
        best.setdefault(run["method"], facts | _quality(run))
    return {name: scored.run[name] for name in ("users", "movies", "ratings")} | {
        "recommenders": list(best.values()),
        "genres": list(scored.movies.catalogue.get().genres),
        "examples": values.ids(session.read("serve/some-users", k=EXAMPLES)[0]["keys"]),
    }


def _quality(run: Row) -> Row:
    """What a run recorded; or, where that had too few users to judge a run by, the model's note."""
    own = json.loads(run.get("notes", "{}")).get("validation", {})
    return {
        "metric": "nDCG@10",
        "quality": run.get("quality", own.get("ndcg")),
        "popular": run.get("popularQuality", own.get("popular")),
        "users": run.get("validatedUsers", own.get("users")),
    }


def _described(catalogue: Catalogue, ids: Iterable[str]) -> list[Row]:
    return [
        {"movie": catalogue.ids[i], "title": catalogue.titles[i]}
        | {"year": None if np.isnan(catalogue.years[i]) else int(catalogue.years[i])}
        | {"genres": [name for name, members in catalogue.genres.items() if i in members]}
        for i in catalogue.positions(ids).tolist()
        if i >= 0
    ]


def _given(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
