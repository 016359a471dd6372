"""Large graphs.

python -m benchmarks.scale job [--share 0.1]    # load and a default score, on generated data
python -m benchmarks.scale bpr [--share 0.1]    # BPR alone
python -m benchmarks.scale exact                # L+ beside LAPACK, and its residual
python -m benchmarks.scale solvers FOLDER       # sparse against dense, on gowalla
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np

import neorec
from benchmarks import generated
from benchmarks.baselines import TOP
from benchmarks.numerics import lapack_floor
from benchmarks.race import forget_peak, memory, run_module, scratch_server
from neorec.engine.pseudoinverse import Pseudoinverse
from neorec.evaluation import folds_of
from neorec.sources import read_test


@contextmanager
def timed(what: str) -> Iterator[None]:
    forget_peak()
    started = time.perf_counter()
    yield
    seconds, peak = time.perf_counter() - started, memory("VmHWM") / 1e9
    print(f"{what}: {seconds:.1f} s, peak {peak:.1f} GB", flush=True)


def job(folder: Path) -> None:
    with scratch_server() as (server, _):
        for command in ["load", folder], ["score"]:
            started, peak = time.perf_counter(), run_module(server, "neorec", *command) / 1e9
            seconds = time.perf_counter() - started
            print(f"neorec {command[0]}: {seconds:.1f} s, peak {peak:.1f} GB", flush=True)


def bpr(folder: Path) -> None:
    data = neorec.read(folder)
    with timed(f"bpr on {data}"):
        neorec.fit("bpr", data)


def exact(folder: Path) -> None:
    data = neorec.read(folder)
    with timed("LAPACK alone"):
        lapack_floor(min(data.biadjacency.shape))
    with timed(f"lplus top {TOP} on {data}"):
        neorec.fit("lplus", data).top(np.arange(len(data.users)), TOP)
    inverse = Pseudoinverse.of_dataset(data)
    laplacian = inverse.laplacian
    nodes = len(data.movies) + np.random.default_rng(0).permutation(len(data.users))[:16]
    rows = inverse.rows(nodes)
    residual = rows * laplacian.degree - rows @ laplacian.adjacency + 1 / len(laplacian)
    residual[np.arange(len(nodes)), nodes] -= 1
    print(f"{inverse.notes}; largest entry of L x - (e_u - 1/n): {np.abs(residual).max():.1e}")


def solvers(folder: Path) -> None:
    """The sparse solver runs first, as on a machine with 4 GB to spare."""
    data = next(folds_of(neorec.read(folder), test=read_test(folder / "test.csv"))).train
    users, found = np.arange(len(data.users)), []
    for spare in 4e9, neorec.machine.available_memory():
        with mock.patch("neorec.machine.available_memory", return_value=spare), timed("lplus"):
            model = neorec.fit("lplus", replace(data))
            top = model.top(users, TOP)
            print(model.notes)
        found.append(top.owner * len(data.movies) + top.movie)
    print(f"The lists agree on {np.isin(*found).mean():.3%} of entries.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=["job", "bpr", "exact", "solvers"])
    parser.add_argument("folder", type=Path, nargs="?", help="default: generated data")
    parser.add_argument("--share", type=float, default=1, help="of 20 million ratings")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if not arguments.folder:
            generated.write(Path(scratch), arguments.share)
        globals()[arguments.part](arguments.folder or Path(scratch))
