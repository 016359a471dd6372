"""Generated graphs of up to 20 million ratings.

python -m benchmarks.scale job      # load and a default score, at a tenth of the size and in full
python -m benchmarks.scale exact    # L+ beside LAPACK, and its residual
python -m benchmarks.scale frugal   # the methods that do without a dense matrix, on some users

`benchmarks.waits` can load and score the same graph in a home that is kept.
"""

import argparse
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

import neorec
from benchmarks import generated
from benchmarks.baselines import TOP
from benchmarks.homes import home
from benchmarks.numerics import lapack_floor
from benchmarks.race import timed
from neorec import machine, parallel
from neorec.linalg.laplacian import Laplacian
from neorec.linalg.pseudoinverse import Pseudoinverse

WRITING = re.compile(r"Writing \w+'s")
ON_DISK = {"Graph": "neo4j/data/databases", "Models": "models"}
SAMPLED_USERS = 32
RANKED_USERS = 256
FRUGAL = "lplus", "commute", "knn", "cosine", "dijkstra", "rp3beta", "popular", "ca-bpr"


def job(folder: Path, share: float) -> None:
    small, large = (_job(folder, size) for size in (share / 10, share))
    print("| Step | A tenth | In full | Growth |\n| --- | --- | --- | --- |")
    for step, figure in large.items():
        if small.get(step):
            print(f"| {step} | {small[step]:.1f} | {figure:.1f} | {figure / small[step]:.1f}x |")


def _job(folder: Path, share: float) -> dict[str, float]:
    """The seconds of each command and of each stage that it reports, in a home of its own."""
    generated.write(folder, share)
    figures = {}
    with home() as own:
        for name, cost in ("load", own.run("load", folder)), ("score", own.run("score")):
            print(cost.said, end="", flush=True)
            figures |= cost.stages
            figures |= {f"`{name}`": cost.seconds, f"`{name}`'s peak, GB": cost.peak / 1e9}
        figures["Write-back"] = sum(x for step, x in figures.items() if WRITING.match(step))
        for name, place in ON_DISK.items():
            files = (own.folder / place).rglob("*")
            figures[f"{name} on disk, GB"] = sum(file.stat().st_size for file in files) / 1e9
    data = neorec.read(folder)
    with timed(f"bpr on {data}") as cost:
        neorec.fit("bpr", data)
    return figures | {"BPR": cost.seconds}


def exact(folder: Path, share: float) -> None:
    generated.write(folder, share)
    data = neorec.read(folder)
    # OpenBLAS's threaded Cholesky crashes at this size, so credit it with perfect scaling.
    with timed("LAPACK on one core") as alone, threadpool_limits(1):
        lapack_floor(min(data.biadjacency.shape))
    floor = alone.seconds / parallel.threads()
    with timed(f"lplus top {TOP} on {data}") as cost:
        with timed("  of which fitting"):
            model = neorec.fit("lplus", data)
        top = model.top(data.histories, TOP)
    print(f"{cost.seconds / floor:.2f} times LAPACK's {floor:.1f} s on all cores, {model.notes}")

    users = np.random.default_rng(0).permutation(len(data.users))[:SAMPLED_USERS]
    inverse, nodes = Pseudoinverse.of(Laplacian.of_dataset(data)), len(data.movies) + users
    laplacian, x = inverse.laplacian, inverse.rows(nodes)
    residual = x * laplacian.degree - x @ laplacian.adjacency + 1 / len(laplacian)
    residual[np.arange(len(nodes)), nodes] -= 1
    print(f"Largest entry of L x - (e_u - 1/n): {np.abs(residual).max():.1e}")
    print(f"Largest sum of an x: {np.abs(x.sum(axis=1)).max():.1e}")
    unseen = np.where(data.edges[users].toarray() > 0, -np.inf, x[:, : len(data.movies)])
    np.testing.assert_allclose(top.value.reshape(-1, TOP)[users], -np.sort(-unseen)[:, :TOP])
    print(f"The lists of these {len(users)} users are the best entries of their x.")


def frugal(folder: Path, share: float) -> None:
    generated.write(folder, share)
    data = neorec.read(folder)
    users = np.random.default_rng(0).permutation(len(data.users))[:RANKED_USERS]
    with machine.memory_limited(3.5e9):
        for name in FRUGAL:
            with timed(f"{name}, fitting"):
                model = neorec.fit(name, data)
            model.top(data.histories[users[:1]], TOP)
            with timed(f"  top {TOP} of {len(users)} users, with {model.notes}"):
                model.top(data.histories[users], TOP)


if __name__ == "__main__":
    parts = {"job": job, "exact": exact, "frugal": frugal}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--share", type=float, default=1, help="of 20 million ratings")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        parts[arguments.part](Path(scratch), arguments.share)
