"""Scoring on Dask: workers fit the models, rank blocks of users and write their lists to Neo4j.

Data and models travel over Dask's own connections, so the workers need no shared file system.
"""

import logging
import math
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np

from neorec import machine, parallel, progress
from neorec.data.dataset import Dataset
from neorec.database.mapping import Mapping
from neorec.database.scores import lists
from neorec.database.session import Session
from neorec.errors import Unavailable
from neorec.jobs.fits import Fit, Outcome, in_turn
from neorec.localdb import Address
from neorec.recommenders.fitted import FittedModel

try:
    import distributed
except ImportError:
    raise Unavailable(
        "A scheduler needs Dask. Install neorec with its `dask` extra, here and on the workers."
    ) from None

CONNECT_SECONDS = 5
WORKER_SECONDS = 30
BLOCKS_PER_WORKER = 4  # A worker that dies then loses little, and a slow one holds up little.
TRIES = 3
WORKER_SHARE = 0.6  # of its memory limit, past which a worker starts moving data to disk


@dataclass(frozen=True)
class Job:
    """All that a worker needs besides the model. Dask logs a task's arguments by their `repr`."""

    address: Address = field(repr=False)
    mapping: Mapping
    lease: str | None = field(repr=False)
    run: str
    method: str
    top: int
    allowed: np.ndarray | None = field(default=None, repr=False)


def score_block(job: Job, model: FittedModel, users: np.ndarray) -> int:
    """Runs on a worker, and is safe to run twice."""
    block = lists.scores(model, users, job.top, job.allowed)
    with Session(job.address, job.mapping, job.lease) as session:
        return lists.write(session, job.run, job.method, block, lambda steps: None)


def fit_group(
    room: float, data: Dataset, fits: list[Fit]
) -> tuple[list[Outcome], list[tuple[int, str]]]:
    """Runs on a worker, planning for `room` bytes. Also returns the messages for the user."""
    messages, thread = [], threading.get_ident()

    class Keeper(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread:
                messages.append((record.levelno, record.getMessage()))

    progress.log.setLevel(logging.INFO)
    progress.log.addHandler(keeper := Keeper())
    try:
        with machine.memory_limited(room):
            return list(in_turn(data, fits, _spread)), messages
    finally:
        progress.log.removeHandler(keeper)


def _spread(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    """Runs on a worker, inside a fit: `map` on all workers, this one included."""
    with distributed.worker_client() as client:
        done = dict(Cluster(client).each("part", _fit_part, work, list(items)))
    return [done[number] for number in sorted(done)]


def _fit_part(work: Callable[[Any], Any], item: Any) -> Any:
    with parallel.one_blas_thread():  # With more, rounding would depend on the cores.
        return work(item)


def _room(share: float, dask_worker: distributed.Worker) -> float:
    """Runs on a worker: the bytes that it can spare."""
    limit = dask_worker.memory_manager.memory_limit or math.inf
    return min(share * limit, machine.available_memory())


@contextmanager
def connected(scheduler: str) -> Iterator["Cluster"]:
    """Reach the cluster first, so that a wrong address costs no export and no fit.

    Every worker holds a whole model, so fits must suit the smallest.
    """
    logging.getLogger("distributed.utils").setLevel(logging.CRITICAL)  # It logs what it raises.
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise Unavailable(
            f"No Dask scheduler answers at {scheduler!r}. Give its address as tcp://HOST:8786."
        ) from None
    with client:
        cluster = Cluster(client)
        cluster.workers()
        found = client.run(version, "neorec", on_error="return")
        if mismatched := [
            worker for worker, theirs in found.items() if theirs != version("neorec")
        ]:
            raise Unavailable(
                f"Worker {mismatched[0]} lacks neorec {version('neorec')}. Install it there."
            )
        room = min(client.run(_room, WORKER_SHARE).values())
        progress.log.info(f"The smallest worker has {machine.gigabytes(room)} free for a model.")
        with machine.memory_limited(room):
            yield cluster


@dataclass(frozen=True)
class Cluster:
    client: distributed.Client

    def workers(self) -> int:
        """How many workers there are, once there is one."""
        try:
            self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise Unavailable("The Dask cluster has no workers. Start some.") from None
        return len(self.client.nthreads())

    def write(
        self, session: Session, run: str, model: FittedModel, top: int, allowed: np.ndarray | None
    ) -> int:
        """Write every list of a model. Returns how many of its users the graph has."""
        method = model.name
        job = Job(session.address, session.mapping, session.lease, run, method, top, allowed)
        users = len(model.data.users)
        share = math.ceil(users / (BLOCKS_PER_WORKER * self.workers()))
        blocks, found = lists.blocks_of(users, top, share), 0
        work = partial(score_block, job)
        with progress.task(f"Writing {method}'s scores on the cluster", users) as advance:
            for number, written in self.each(method, work, model, blocks):
                found += written
                advance(len(blocks[number]))
        return found

    def fit(self, data: Dataset, fits: list[Fit]) -> Iterator[Outcome]:
        """Fit each on a worker, and those that share L+ together."""
        groups = [[each] for each in fits if not each.reads_lplus]
        if sharing := [each for each in fits if each.reads_lplus]:
            groups.append(sharing)
        work = partial(fit_group, machine.available_memory())
        for _, (outcomes, messages) in self.each("fit", work, data, groups):
            for level, message in messages:
                progress.log.log(level, "%s", message)
            progress.log.info("A worker has fitted %s.", ", ".join(x.name for x in outcomes))
            yield from outcomes

    def each(
        self, name: str, work: Callable[[Any, Any], Any], common: Any, items: list[Any]
    ) -> Iterator[tuple[int, Any]]:
        """The position and result of `work(common, item)` for each item, as they get done.

        Dask itself reruns a dead worker's tasks, unless the last copy of an argument died with it.
        """
        left = dict(enumerate(items))
        for _ in range(TRIES):
            self.workers()
            key = f"neorec-{name}-{uuid.uuid4().hex}"
            [shared] = self.client.scatter([_Parcel(common)], broadcast=True, hash=False)
            own = self.client.scatter([_Parcel(item) for item in left.values()], hash=False)
            tasks: dict[Any, int] = {
                self.client.submit(_unpack, work, shared, item, key=(key, number)): number
                for number, item in zip(left, own, strict=True)
            }
            try:
                for task in distributed.as_completed(tasks, loop=self.client.loop):
                    with suppress(distributed.CancelledError, distributed.KilledWorker):
                        yield tasks[task], task.result()
                        del left[tasks[task]]
            finally:
                self.client.cancel([*tasks, *own, shared])
            if not left:
                return
        raise Unavailable("Dask workers keep dying. Check their logs and memory, and run again.")


@dataclass(frozen=True)
class _Parcel:
    """Wraps an argument, so that Dask neither searches it for tasks nor logs it."""

    content: Any = field(repr=False)


def _unpack(work: Callable[[Any, Any], Any], common: _Parcel, item: _Parcel) -> Any:
    return work(common.content, item.content)
