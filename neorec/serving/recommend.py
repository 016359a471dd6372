"""Recommendations: from the stored lists where they suffice, and else from the saved model."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from neorec import progress
from neorec.arguments import listed
from neorec.database.session import Row, Session
from neorec.errors import NeorecError
from neorec.serving import lookup
from neorec.serving.answer import EVIDENCE, Answer
from neorec.serving.lookup import Scored, User
from neorec.serving.wish import Wish

if TYPE_CHECKING:
    from neorec.data.dataset import Dataset
    from neorec.graph import Graph
    from neorec.recommenders.fitted import FittedModel

NEWCOMER = "you"
POPULAR = "popular"
VOTES = "similar"  # the method of a list made of SIMILAR relationships


def recommend(
    graph: "Graph",
    user: str | int | None,
    k: int,
    method: str | None,
    liked: str | Iterable[str] = (),
    history: "Dataset | None" = None,
    **filters: Any,
) -> Answer:
    session, liked = graph.session, listed(liked)
    if (user is not None) + bool(liked) + (history is not None) != 1:
        raise NeorecError("Give one of these: a user's id, --liked TITLE or --history FILE.")
    run = lookup.scored(session, method)
    wish = Wish.checked(session, k, **filters)
    if user is not None:
        return _for_user(graph, lookup.user(session, user), run, wish)
    return _for_history(graph, history or _liking(session, liked), run, wish)


def saved(graph: "Graph", method: str) -> "FittedModel | None":
    """The method's saved model, or a remark that the answer must do without."""
    if (model := graph.saved_model(method)) is None:
        progress.log.warning(
            "This machine has no saved model of %s, so this is only what the graph stores. "
            "`neorec score -m %s` saves one.",
            method,
            method,
        )
    return model


def _for_user(graph: "Graph", user: User, run: Scored, wish: Wish) -> Answer:
    session = graph.session
    if not user.has_history:
        return _answer(user.id, wish.of_query(session, "popular"), Scored(POPULAR))
    rows = wish.of_query(session, "top", userId=user.key, method=run.method)
    if len(rows) == wish.k and not wish.variety:
        return _answer(user.id, rows, run)
    stored = session.read("serve/list", key=user.key, method=run.method)
    if stored and stored[0]["whole"] and not wish.variety:
        return _answer(user.id, rows, run)
    if model := saved(graph, run.method):
        from neorec.serving.current import current

        if now := current(graph, model, user.id):
            return _answer(user.id, wish.without(now.barred).of_model(now.model, user.id), run)
    return _answer(user.id, rows, run) if stored else _for_late_user(session, user, wish)


def _for_late_user(session: Session, user: User, wish: Wish) -> Answer:
    progress.log.info("User %s has no stored list yet. `neorec score` makes one.", user.id)
    liked_from = _liked_from(session)
    return _voted(session, user.id, wish, "late-user", userId=user.key, likedFrom=liked_from)


def _liked_from(session: Session) -> float:
    """The lowest rating that shows liking, on this graph's scale. Without stars, any does."""
    import numpy as np

    from neorec.data.events import LIKED, Events

    values = np.array(session.read("serve/some-ratings")[0]["ratings"])
    entries = np.arange(len(values))
    scale = Events.of(entries, entries, len(values), values).scale
    return LIKED * scale if scale else -np.inf


def _voted(session: Session, user: str, wish: Wish, query: str, **parameters: Any) -> Answer:
    """A list made of SIMILAR relationships, whichever method wrote them."""
    method = lookup.scored(session, similar=True).method
    return _answer(user, wish.of_query(session, query, method=method, **parameters), Scored(VOTES))


def _liking(session: Session, liked: list[str]) -> "Dataset":
    """A history with no stars, in which every movie counts as liked."""
    keys = lookup.movies(session, liked)
    import pandas as pd

    from neorec.data.dataset import Dataset

    return Dataset.from_tables(pd.DataFrame({"user": NEWCOMER, "movie": keys}))


def _for_history(graph: "Graph", history: "Dataset", run: Scored, wish: Wish) -> Answer:
    if len(history.users) != 1:
        raise NeorecError(f"A history is one user's, and this one has {len(history.users):,}.")
    user = history.users[0]
    if model := saved(graph, run.method):
        return _answer(user, wish.of_model(model.fold_in(history), user), run)
    movies = history.movies[history.ratings.movie]
    keys = [graph.session.movie_key(movie) for movie in movies[history.ratings.liked]]
    return _voted(graph.session, user, wish.without(movies), "new-user", movieIds=keys)


def _answer(user: str, found: list[Row], run: Scored) -> Answer:
    """Rows of Cypher's or of a model's, which says itself when it fell back on popular movies."""
    method = found[0].get("method", run.method) if found else run.method
    rows = [
        {
            "user": user,
            "movie": str(row["movie"]),
            "title": lookup.title_in(row),
            "rank": rank,
            "score": float(row["score"]),
            "method": method,
            "because": list(map(str, row.get("becauseIds", row.get("because")) or ())),
        }
        for rank, row in enumerate(found, 1)
    ]
    whom = NEWCOMER if user == NEWCOMER else f"user {user}"
    if method == POPULAR:
        return Answer(rows, f"Popular movies for {whom}", "These are not personal: only popular.")
    by = "votes of similar movies" if method == VOTES else method
    return Answer(rows, f"Recommended for {whom}, by {by}", None if run.exact else EVIDENCE)
