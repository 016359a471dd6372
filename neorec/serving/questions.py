"""Which source answers each question: the model, or the stored lists where they say the same."""

import time
from dataclasses import replace

import numpy as np

from neorec import database, serving
from neorec.database.history import CurrentUser
from neorec.database.session import Row
from neorec.errors import NotFound
from neorec.ranking.filters import Filters
from neorec.serving import answer
from neorec.serving.answer import Answer
from neorec.serving.request import Request
from neorec.serving.scored import Scored

ACTIVE_SECONDS = 30 * 60

Page = tuple[list[Row], str]  # some rows of a list, and the method that made them


def recommend(
    scored: Scored, voter: Scored, user: CurrentUser, request: Request, is_warm: bool
) -> Answer:
    """Unless `is_warm`, the model stays shut if it can. `voter` wrote the SIMILAR relationships."""
    visit = scored.movies.ids_of(request.visit)
    request = replace(request, filters=scored.ruled(request.filters), visit=visit).without(visit)
    rows, method = _page(scored, voter, user, request, is_warm)
    if (among := request.filters.among) and len(rows) < request.k:
        if request.offset:
            whole = replace(request, offset=0, k=len(among))
            rows, method = _page(scored, voter, user, whole, is_warm)
        rows = [*rows, *_unscored(scored, user, request, rows)][request.offset : request.end]
    exact = scored.run["exact"] and method == scored.name
    return answer.offers(scored.movies, user.id, rows, request, method, exact)


def explain(scored: Scored, user: CurrentUser, movie: str, visit: tuple[str, ...]) -> Answer:
    """One score, split up: in full by the model, and else as far as the graph stores it."""
    name, movies = scored.name, scored.movies
    [movie], visit = movies.ids_of([movie]), movies.ids_of(visit)
    live = scored.live
    history = live.history(user, visit) if live and live.has(movie) else None
    is_known = live.model.model.knows(history)[0] if live and history else not user.is_blank
    if not (is_known or user.movies):
        raise NotFound(f"User {user.id} has no ratings, so no score: they get popular movies.")
    title = movies.titles_of([movie]).get(movie, movie)
    if live and history:
        score, rows = live.account(history, _is_active(user, visit), movie)
        if not np.isfinite(score):
            raise NotFound(f"{name} gives user {user.id} no score for {title}: it finds no path.")
        return answer.account(movies, user.id, movie, score, rows, name)
    if not live:
        scored.do_without_model()
    if stored := user.is_in_graph and scored.stored.account(user.id, movie):
        return answer.account(movies, user.id, movie, *stored, name)
    raise NotFound(
        f"{title} is not in user {user.id}'s stored {name} list, and no model here can score it. "
        f"Run `neorec score -m {name}`."
    )


def similar(scored: Scored, movie: str, k: int, filters: Filters) -> Answer:
    """The stored SIMILAR list, or else the model's."""
    [movie], filters = scored.movies.ids_of([movie]), scored.ruled(filters)
    rows, is_whole = scored.stored.similar(movie, k, filters)
    if not (is_whole and scored.stored.match_model(scored.where)):
        if not (live := scored.live):
            scored.do_without_model(is_whole)
        elif live.has(movie):
            rows = live.similar(movie, k, filters, scored.movies.catalogue.get())
    return answer.neighbours(scored.movies, movie, rows, scored.name)


def audience(scored: Scored, movie: str, k: int) -> Answer:
    """By the model, or else only among the users whose stored lists hold the movie."""
    [movie] = scored.movies.ids_of([movie])
    rows = scored.stored.audience(movie, k)
    if not (live := scored.live):
        scored.do_without_model()
    elif live.has(movie):
        rows = serving.audience.best(scored.session, live, movie, k, [x["user"] for x in rows])
    else:
        raise NotFound(f"This movie is newer than the run. Run `neorec score -m {scored.name}`.")
    return answer.audience(scored.movies, movie, rows, scored.name)


def _page(
    scored: Scored, voter: Scored, user: CurrentUser, request: Request, is_warm: bool
) -> Page:
    if user.is_blank and not request.visit:
        return scored.stored.popular(request), answer.POPULAR
    is_active = _is_active(user, request.visit)
    if not (is_warm and scored.live) and (rows := _as_stored(scored, user, request, is_active)):
        return rows, scored.name
    if not (live := scored.live) or not (history := live.history(user, request.visit)):
        return _without_model(scored, voter, user, request)
    if not live.model.model.takes_histories:
        request = request.without(scored.seen_by(user))
        if not live.translator.histories([user]).trained[0]:
            _cannot_follow(scored)
    rows = live.offers(history, is_active, request, scored.movies.catalogue.get())
    if rows or live.model.model.knows(history)[0]:
        return rows, scored.name
    return scored.stored.popular(request.without(scored.seen_by(user))), answer.POPULAR


def _as_stored(scored: Scored, user: CurrentUser, request: Request, is_active: bool) -> list[Row]:
    """The stored page if the model would give the same, and else no rows."""
    stored = scored.stored
    if is_active or request.variety or request.words or not user.is_in_graph:
        return []
    if not stored.is_current(user.id):
        return []
    rows, is_whole = stored.offers(user.id, request)
    return rows if is_whole and stored.match_model(scored.where) else []


def _without_model(scored: Scored, voter: Scored, user: CurrentUser, request: Request) -> Page:
    """The stored list however old; else the votes of similar movies; else popular ones."""
    stored = scored.stored
    has_list = user.is_in_graph and stored.has_list(user.id)
    rows, is_whole = stored.offers(user.id, request) if has_list else ([], False)
    if scored.live:
        _cannot_follow(scored)
    else:
        scored.do_without_model(is_whole and not (request.variety or request.visit))
    if has_list:  # A reason whose rating has been deleted since is none.
        own = set(user.movies)
        return [
            x | {"because": [id for id in x["because"] if id in own]} for x in rows
        ], scored.name
    request = request.without(scored.seen_by(user))
    if not (user.movies or request.visit):
        return stored.popular(request), answer.POPULAR
    liked = serving.histories.liked(user, database.meaning.scale_of(scored.session))
    return voter.stored.votes([*liked, *request.visit], request), answer.VOTES


def _unscored(scored: Scored, user: CurrentUser, request: Request, rows: list[Row]) -> list[Row]:
    """The caller's candidates that pass the filters but have no score, in the caller's order."""
    taken = [*scored.seen_by(user), *(row["movie"] for row in rows)]
    candidates = [{"movie": id, "score": None} for id in dict.fromkeys(request.filters.among or ())]
    return list(scored.movies.passing(candidates, request.without(taken).filters))


def _is_active(user: CurrentUser, visit: tuple[str, ...]) -> bool:
    return bool(visit) or bool((abs(user.timestamp - time.time()) < ACTIVE_SECONDS).any())


def _cannot_follow(scored: Scored) -> None:
    name = scored.name
    scored.say(
        f"{name} cannot use ratings newer than its run. `neorec score -m {name}` takes them in."
    )
