"""A model's lists, ranked in large blocks and written in small transactions."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from neorec.data.ids import Ids
from neorec.database import kinds
from neorec.database.failures import Rejected
from neorec.database.session import Row, Session
from neorec.database.statements import Generic
from neorec.errors import InvalidInput, Unavailable
from neorec.parallel import spans
from neorec.progress import Advance
from neorec.ranking.top_k import Lists
from neorec.recommenders.fitted import FittedModel

ENTRIES_PER_BLOCK = 640_000  # Reasons are found movie by movie, so many users share the work.
FEW_USERS = 1024
ENTRIES_PER_TRANSACTION = 2_560
LISTS_PER_TRANSACTION = 128  # Bounds a transaction whose new lists are shorter than the old.
BATCH_SECONDS = 60  # the longest that a vanished run can keep an application from its nodes
WRITERS = 2  # One sends and plans while the other writes.


@dataclass(frozen=True, eq=False)
class Block:
    """The lists of some users, with a list of reasons per entry; or of some movies, without."""

    owners: Ids
    positions: np.ndarray
    movies: Ids
    lists: Lists
    reasons: Lists | None = None
    shares: np.ndarray | None = None  # entries x parts


def blocks_of(count: int, top: int, at_most: int = ENTRIES_PER_BLOCK) -> list[np.ndarray]:
    """The positions of `count` users or movies, in blocks whose lists fit in memory."""
    size = min(at_most, ENTRIES_PER_BLOCK // top)
    return [np.arange(span.start, span.stop) for span in spans(count, size)]


def user_blocks(model: FittedModel, count: int, top: int) -> list[np.ndarray]:
    """`blocks_of`. They are small if users share no work, so that the writing starts soon."""
    return blocks_of(count, top, FEW_USERS) if model.model.keeps_memo else blocks_of(count, top)


def scores(
    model: FittedModel, users: np.ndarray, top: int, allowed: np.ndarray | None = None
) -> Block:
    """These users' lists. That of a user with nothing to go by is empty."""
    offers = model.offers(model.histories[users], top, allowed)
    require_numbers(model, users[offers.lists.counts == 0])  # Ranking passes over NaN.
    if not np.isfinite(offers.lists.value).all():
        raise _no_number(model)
    return Block(model.data.users, users, model.data.movies, *offers[:3])


def neighbours(
    model: FittedModel, movies: np.ndarray, top: int, allowed: np.ndarray | None
) -> Block:
    return Block(
        model.data.movies, movies, model.data.movies, model.neighbours(movies, top, allowed)
    )


def require_numbers(model: FittedModel, users: np.ndarray) -> None:
    """Refuse a model that gives one of these users a score of NaN or infinity."""
    users = users[model.model.knows(model.histories[users])] if len(users) else users
    for rows in model.blocks(len(users)):
        if not model.model.scores(model.histories[users[rows]]).max() < np.inf:
            raise _no_number(model)


def _no_number(model: FittedModel) -> InvalidInput:
    return InvalidInput(
        f"{model.name} gave a score that is not a number, so its run was stopped. "
        "Check its parameters, and the ratings' values."
    )


def write(session: Session, run: str, method: str, block: Block, advance: Advance) -> int:
    """Replace each list of a block. Returns how many of their owners the graph has."""
    of_users = block.owners.kind == "user"
    owners = kinds.users(session.mapping) if of_users else kinds.movies(session.mapping)
    statement = Generic("lists/write", owners.label, owners.key, "SCORE" if of_users else "SIMILAR")
    names: Row = {"run": run, "method": method}
    keys = _movie_keys(session, block)
    longest = max(1, block.lists.counts.max(initial=0))
    size = max(1, min(LISTS_PER_TRANSACTION, ENTRIES_PER_TRANSACTION // longest))

    def write_batch(span: slice) -> int:
        batch = f"{block.owners.kind} {block.positions[span.start]}"
        columns = _columns(session, block, keys, span)
        found = _send(session, statement, names | columns | {"batch": batch})
        advance(span.stop - span.start)
        return found

    pool = ThreadPoolExecutor(WRITERS)
    try:
        return sum(pool.map(write_batch, spans(len(block.lists), size)))
    finally:
        pool.shutdown(cancel_futures=True)


def _movie_keys(session: Session, block: Block) -> np.ndarray:
    """By position, the stored key of each movie that the block names."""
    named = np.zeros(len(block.movies), bool)
    named[block.lists.movie] = True
    if block.reasons is not None:
        named[block.reasons.movie] = True
    keys = np.empty(len(block.movies), object)
    keys[named] = [session.movie_key(id) for id in block.movies[named]]
    return keys


def _columns(session: Session, block: Block, keys: np.ndarray, span: slice) -> Row:
    """The parameters of one transaction: a flat list per property, which is quickest to send."""
    lists, entries = _part(block.lists, span)
    key_of = session.user_key if block.owners.kind == "user" else session.movie_key
    owners = map(key_of, block.owners[block.positions[span]])
    places = zip(lists.split(block.movies[lists.movie]), lists.offsets.tolist(), strict=False)
    columns: dict[str, Any] = {
        "lists": [
            (owner, {movie: entry for entry, movie in enumerate(movies, first)})
            for owner, (movies, first) in zip(owners, places, strict=True)
        ],
        "movie": keys[lists.movie].tolist(),
        "rank": lists.rank.tolist(),
        "score": lists.value.tolist(),
        **dict.fromkeys(["because", "contributions", "shares"]),
    }
    if block.reasons is not None:
        reasons, _ = _part(block.reasons, entries)
        columns["because"] = reasons.split(keys[reasons.movie])
        columns["contributions"] = reasons.split(reasons.value)
        columns["shares"] = None if block.shares is None else block.shares[entries].tolist()
    return columns


def _part(lists: Lists, span: slice) -> tuple[Lists, slice]:
    """Some consecutive lists, and where their entries lie."""
    offsets = lists.offsets[span.start : span.stop + 1]
    entries = slice(offsets[0], offsets[-1])
    return Lists(offsets - offsets[0], lists.movie[entries], lists.value[entries]), entries


def _send(session: Session, statement: Generic, parameters: Row, tries: int = 3) -> int:
    try:
        rows = session.transact(lambda tx: tx.run(statement, **parameters), seconds=BATCH_SECONDS)
    except Rejected as error:  # A node was deleted meanwhile, or an application held it for long.
        if tries > 1 and re.search("EntityNotFound|TimedOut", error.code):
            return _send(session, statement, parameters, tries - 1)
        raise
    if not rows:
        raise Unavailable("This run's ScoreRun node was deleted. Run the same command again.")
    return rows[0]["found"]
