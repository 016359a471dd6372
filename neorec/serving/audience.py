"""The users for a movie: a quick shortlist, and then their exact scores as they are now."""

import numpy as np

from neorec import parallel
from neorec.database import history
from neorec.database.history import CurrentUser
from neorec.database.session import Row, Session
from neorec.serving.live import Live

SHORTLIST = 1_000  # users, and `SPARE` times as many as are asked for if that is more
SPARE = 3
NEIGHBOURS = 100
OWN_WEIGHT = 10  # of the movie itself, against its nearest neighbour
BATCH = 250  # histories in one statement


def best(session: Session, live: Live, movie: str, k: int, listed: list[str]) -> list[Row]:
    """Rows of `user` and `score`. Those whose stored lists hold the movie are `listed`."""
    position = live.translator.movie[movie]
    ids = list(dict.fromkeys([*listed, *_shortlist(live, position, max(SHORTLIST, SPARE * k))]))

    def scored(span: slice) -> list[Row]:
        users = history.read(session, ids[span]).users
        users = [x for x in users if live.model.training.repeats or movie not in x.had]
        return _scores(live, users, position) if users else []

    rows = [row for some in parallel.each(scored, parallel.spans(len(ids), BATCH)) for row in some]
    return sorted(rows, key=lambda row: (-row["score"], row["user"]))[:k]


def _shortlist(live: Live, movie: int, size: int) -> list[str]:
    """The users whose histories lie closest to a movie's neighbours, or to the movie itself."""
    training = live.model.training
    if len(training.users) <= size:
        return training.users[:].tolist()
    near, weights = live.model.neighbours(np.array([movie]), NEIGHBOURS), np.zeros(len(live.ids))
    weights[near.movie], weights[movie] = near.value, OWN_WEIGHT * near.value.max(initial=1)
    edges = training.histories.walked.edges
    closeness = edges @ weights / np.sqrt(np.diff(edges.indptr) + 1)
    if not training.repeats:
        ratings = training.ratings
        closeness[ratings.user[ratings.movie == movie]] = -1
    return training.users[np.argsort(-closeness, kind="stable")[:size]].tolist()


def _scores(live: Live, users: list[CurrentUser], movie: int) -> list[Row]:
    """As each one's stored list would have it. Someone whom the model cannot score is left out."""
    ranker, histories = live.ranker(), live.translator.histories(users)
    scorable = ranker.model.knows(histories) & (histories.trained | ranker.model.takes_histories)
    known, only = np.flatnonzero(scorable), np.arange(histories.n_movies) == movie
    top = ranker.top(histories[known], 1, only)
    pairs = zip(known[top.owner], top.value.tolist(), strict=True)
    return [{"user": users[i].id, "score": score} for i, score in pairs]
