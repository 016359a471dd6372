"""The sparse solver against the dense one, and every method's accuracy, on gowalla's own split.

python -m benchmarks.solvers FOLDER    # FOLDER holds train.csv and test.csv
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import neorec
from benchmarks.baselines import TOP
from benchmarks.race import scratch_server, timed
from neorec import machine
from neorec.data.dataset import Dataset
from neorec.evaluation import Fold, folds_of, measure
from neorec.graph import Graph
from neorec.methods import METHODS, method_class
from neorec.sources import read_test

FREE = 3.5e9  # what a container of 4 GB leaves, once the libraries are loaded
COMPARED = "lplus", "commute"
STORED = """
MATCH (u:User)-[:SCORE {method: $method}]->(m:Movie)
RETURN u.userId AS user, collect(m.movieId) AS movies
"""


def both_ways(train: Dataset) -> None:
    """A default `score` with too little memory for a dense matrix, and then the exact lists."""
    with scratch_server() as (server, graph):
        os.environ["NEOREC_HOME"] = str(server.folder.parent)
        graph.load(train)
        with machine.memory_limited(FREE), timed("The default methods, sparse"):
            runs = graph.score()
        print(*(f"  {run['method']}: {run['notes']}" for run in runs), sep="\n")
        sparse = {method: _entries(graph, method) for method in COMPARED}
        for method in COMPARED:
            with timed(f"{method}, dense"):
                run = graph.publish(neorec.fit(method, train), similar=False)
            dense = _entries(graph, method)
            shared = len(dense & sparse[method]) / len(dense)
            print(f"  {run['notes']}: the sparse lists have {shared:.3%} of {len(dense):,} entries")


def accuracy(fold: Fold, names: list[str]) -> None:
    """The methods fitted on one Dataset share what they can, such as the factorisation."""
    for name in names:
        with timed(name):
            model = neorec.fit(name, fold.train)
            means = measure(model, fold.held_out, cutoffs=[TOP]).means
        print(f"| `{name}` | {means[f'recall@{TOP}']:.4f} | {means[f'ndcg@{TOP}']:.4f} |")
        del model


def _entries(graph: Graph, method: str) -> set[tuple[str, str]]:
    rows = graph.session.run(STORED, {"method": method})
    return {(row["user"], movie) for row in rows for movie in row["movies"]}


def main(folder: Path) -> None:
    fold = next(folds_of(neorec.read(folder), test=read_test(folder / "test.csv")))
    walks = [name for name in METHODS if method_class(name).reads_lplus]
    both_ways(fold.train)
    accuracy(fold, walks)
    fold = replace(fold, train=replace(fold.train))  # without the factorisation
    accuracy(fold, [name for name in METHODS if name not in walks])
    with machine.memory_limited(FREE):
        accuracy(fold, ["blend"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds train.csv and test.csv")
    main(parser.parse_args().folder)
