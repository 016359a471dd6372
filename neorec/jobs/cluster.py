"""Scoring on Dask: each worker ranks blocks of users and writes their lists to Neo4j itself.

The model travels over Dask's own connections, so the workers need no shared file system.
"""

import logging
import math
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np

from neorec import machine, progress
from neorec.database.mapping import Mapping
from neorec.database.scores import lists
from neorec.database.session import Session
from neorec.errors import Unavailable
from neorec.jobs.publish import Workers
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


def _room(share: float, dask_worker: distributed.Worker) -> float:
    """Runs on a worker: the bytes that it can spare."""
    limit = dask_worker.memory_manager.memory_limit or math.inf
    return min(share * limit, machine.available_memory())


@contextmanager
def connected(scheduler: str) -> Iterator[Workers]:
    """Reach the cluster first, so that a wrong address costs no export and no fit.

    Yields `Cluster.write`. Every worker holds a whole model, so fits must suit the smallest.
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
        if odd := [worker for worker, theirs in found.items() if theirs != version("neorec")]:
            raise Unavailable(
                f"Worker {odd[0]} lacks neorec {version('neorec')}. Install it there."
            )
        room = min(client.run(_room, WORKER_SHARE).values())
        progress.log.info(f"The smallest worker has {machine.gigabytes(room)} free for a model.")
        with machine.memory_limited(room):
            yield cluster.write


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
        share = -(-users // (BLOCKS_PER_WORKER * self.workers()))
        left = dict(enumerate(lists.blocks_of(users, top, share)))
        found = 0
        with progress.task(f"Writing {method}'s scores on the cluster", users) as advance:
            for _ in range(TRIES):
                for number, written in self._finished(job, model, dict(left)):
                    found += written
                    advance(len(left.pop(number)))
                if not left:
                    return found
        raise Unavailable("Dask workers keep dying. Check their logs and memory, and run again.")

    def _finished(
        self, job: Job, model: FittedModel, blocks: dict[int, np.ndarray]
    ) -> Iterator[tuple[int, int]]:
        """The number and result of each block that gets done.

        Dask itself reruns a dead worker's blocks, unless the last copy of the model died with it.
        """
        self.workers()
        name = f"neorec-{job.method}-{uuid.uuid4().hex}"
        [shipped] = self.client.scatter([model], broadcast=True, hash=False)
        tasks: dict[Any, int] = {
            self.client.submit(score_block, job, shipped, users, key=(name, number)): number
            for number, users in blocks.items()
        }
        try:
            for task in distributed.as_completed(tasks, loop=self.client.loop):
                try:
                    yield tasks[task], task.result()
                except (distributed.CancelledError, distributed.KilledWorker):
                    continue
        finally:
            self.client.cancel([*tasks, shipped])
