"""Fitted models become SCORE and SIMILAR relationships, under a ScoreRun each.

No list changes before all of a run's models are fitted and saved. Each waits for its turn on disk,
so a run needs the memory of its largest model, and not of their sum.
"""

import json
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import chain

import numpy as np

from neorec import progress
from neorec.artifacts.saving import Saved
from neorec.data.dataset import Dataset
from neorec.database import catalogue, schema
from neorec.database.scores import fingerprints, lists, models, runs
from neorec.database.scores.fingerprints import Fingerprints
from neorec.database.scores.lists import Block
from neorec.database.session import Row, Session, Transaction
from neorec.errors import InvalidInput, NeorecError, option
from neorec.jobs import unscore
from neorec.recommenders import named
from neorec.recommenders.fitted import FittedModel

MOST = 1000
PROBED = 32  # users, whose scores show before any write whether a model gives numbers

# Writes a model's scores elsewhere, given the session, the run's id, the model, `top`
# and the mask of the movies that may be offered.
Workers = Callable[[Session, str, FittedModel, int, np.ndarray | None], int]


@dataclass(frozen=True, eq=False)
class PendingModel:
    """A saved model whose lists are yet to be written. `run` has the properties of its ScoreRun."""

    session: Session  # under its recommender's mapping
    saved: Saved
    run: Row
    users: int
    movies: int
    fingerprints: Fingerprints | None  # of the ratings that it was fitted on
    barred: list[str] = field(default_factory=list)  # movies that the mapping's `where` keeps out

    @classmethod
    def of(
        cls, session: Session, model: FittedModel, run: Row, ratings: Fingerprints | None = None
    ) -> "PendingModel":
        """Save a model, and add what it says of itself to the properties in `run`."""
        some = np.linspace(0, len(model.data.users) - 1, PROBED, dtype=int)
        lists.require_numbers(model, np.unique(some))
        texts = {
            "graph": run["graph"],
            "parameters": model.method.parameters,
            "options": asdict(model.data.options),
            "notes": model.notes,
        }
        run = run | {key: json.dumps(x, default=lambda n: n.tolist()) for key, x in texts.items()}
        run |= {"method": model.name, "algorithm": model.method.name, "parts": model.parts}
        run |= {"scope": session.mapping.scope, "formatVersion": runs.FORMAT_VERSION}
        run |= {"scale": str(model.data.events.scale), "repeats": model.data.repeats}
        run |= {"exact": bool(model.model.exact), "userKey": session.mapping.user_key}
        with progress.task(f"Saving {model.name}"):
            saved = models.save(session, run, model)
        return cls(session, saved, run, len(model.data.users), len(model.data.movies), ratings)


def check_top(top: int) -> None:
    if top not in range(1, MOST + 1):
        raise InvalidInput(f"{option('top')} must be from 1 to {MOST}, not {top}.")


@contextmanager
def writing(session: Session) -> Iterator[None]:
    """Hold the lock, and leave no saved model behind that no run needs."""
    with runs.writing(session, "score"):
        models.prune(session)
        try:
            yield
        finally:
            with suppress(NeorecError):  # With the server away, the next run does it.
                models.prune(session)


def publish(session: Session, model: FittedModel, top: int, similar: bool) -> Row:
    """Write a model that was fitted elsewhere, under the mapping that its name stands for."""
    check_top(top)
    declared = named.every().get(model.name)
    graph = dict(declared.graph) if declared else {}
    with writing(session):
        session = session.mapped(graph)
        runs.refuse_overwriting(session, model.name, model.method.name)
        schema.ensure_indexes(session)
        session.forget_keys()
        users = [session.user_key(id) for id in model.data.users[:]]
        if not session.read("graph/users-present", keys=users)[0]["keys"]:
            raise InvalidInput("None of this model's users is in the graph. Load its data first.")
        run = {"run": runs.new_id(), "top": top, "similar": similar, "graph": graph}
        return write_back(
            [PendingModel.of(session, model, fingerprints.graph_facts(session) | run)]
        )[0]


def write_back(waiting: list[PendingModel], workers: Workers | None = None) -> list[Row]:
    """Write every model's lists, and return the ScoreRuns. Written models leave `waiting`."""
    session, names = waiting[0].session, [(x.run["run"], x.run["method"]) for x in waiting]
    _begin(waiting)
    unscore.remove_lists(session, _unrenewed_neighbours(waiting), ["SIMILAR"])
    waiting.sort(key=lambda pending: not pending.saved.held)  # First those that tie up memory.
    blocks = chain.from_iterable([_blocks(pending, scores=not workers) for pending in waiting])
    with closing(_ahead(blocks)) as stream:
        while waiting:
            _write(waiting.pop(0), stream, workers)
    written = {(run["run"], run["method"]): run for run in runs.every(session)}
    return [written[name] for name in names]


def rewrite(session: Session, run: Row, model: FittedModel, data: Dataset, users: list[str]) -> int:
    """Replace some users' lists, from their histories in `data`. Returns how many it wrote."""
    model = model.fold_in(data)
    positions = model.data.users.find(users)
    positions = positions[positions >= 0]
    barred = catalogue.barred_now(session, catalogue.conditions(session, run))
    if catalogue.digest(barred) != run.get("barred", ""):
        runs.update(session, run, barred="varies")  # No one digest describes all its lists now.
    allowed = model.data.movies.index.isin(data.movies.index.difference(barred))
    written = 0
    with progress.task(f"Refreshing {run['method']}", len(positions)) as advance:
        for some in lists.user_blocks(model, len(positions), run["top"]):
            block = lists.scores(model, positions[some], run["top"], allowed)
            written += lists.write(session, run["run"], run["method"], block, advance)
    return written


def _begin(waiting: list[PendingModel]) -> None:
    for pending in waiting:
        if where := catalogue.conditions(pending.session, pending.run):
            pending.barred[:] = catalogue.barred_now(pending.session, where)
            pending.run.update(where=where, barred=catalogue.digest(pending.barred))
    waiting[0].session.write("runs/begin", runs=[pending.run for pending in waiting])


def _unrenewed_neighbours(waiting: list[PendingModel]) -> list[Row]:
    """The earlier runs whose SIMILAR relationships would otherwise outlive them."""
    return [
        run
        for pending in waiting
        for run in runs.named_here(pending.session, pending.run["method"])
        if run["similar"] and not pending.run["similar"]
    ]


def _blocks(pending: PendingModel, scores: bool) -> Iterator[Block]:
    """All that this process writes of a model, in the order in which it does."""
    model, run = pending.saved.open(), pending.run
    allowed = _allowed(pending, model)
    for users in lists.user_blocks(model, pending.users if scores else 0, run["top"]):
        yield lists.scores(model, users, run["top"], allowed)
    for movies in lists.blocks_of(pending.movies if run["similar"] else 0, runs.NEIGHBOURS):
        yield lists.neighbours(model, movies, runs.NEIGHBOURS, allowed)


def _allowed(pending: PendingModel, model: FittedModel) -> np.ndarray | None:
    return ~model.data.movies.index.isin(pending.barred) if pending.barred else None


def _ahead(blocks: Iterator[Block]) -> Generator[Block, None, None]:
    """The same blocks, each computed while the one before it is written."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = pool.submit(next, blocks, None)
            yield block


def _write(pending: PendingModel, blocks: Iterator[Block], workers: Workers | None) -> None:
    """Write one model's lists, which are the next in `blocks`, and complete its run."""
    session, run = pending.session, pending.run
    names = {"run": run["run"], "method": run["method"], "scopes": runs.scopes(session.mapping)}

    def write(what: str, count: int) -> int:
        found = 0
        with progress.task(f"Writing {run['method']}'s {what}", count) as advance:
            while count:
                block = next(blocks)
                found += lists.write(session, run["run"], run["method"], block, advance)
                count -= len(block.positions)
        return found

    def complete(tx: Transaction) -> None:
        tx.run("runs/keep-previous", **names)
        tx.run("runs/complete", users=users, movies=movies, **names)
        fingerprints.record_lists(tx, run, pending.fingerprints)

    if workers:
        model = pending.saved.open()
        users = workers(session, run["run"], model, run["top"], _allowed(pending, model))
    else:
        users = write("scores", pending.users)
    movies = write("similar movies", pending.movies) if run["similar"] else 0
    session.transact(complete)
