"""Quality against training time: neorec's methods beside a transformer, on each user's last event.

    python -m benchmarks.transformer ml-1m-ordered/ --python ENVIRONMENT/bin/python

The environment is that of `sasrec.py`. SASRec trains on the same cores and the same split, for 20
times blend's fit or an hour, whichever is less. The same code measures every list.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import neorec
from neorec.evaluation import Fold, folds_of

TIMES, HOUR = 20, 3600
METHODS = "popular", "order", "blend"

Point = tuple[str, float, pd.DataFrame]  # a name, seconds, and lists of user, movie and rank


def own(fold: Fold) -> Iterator[Point]:
    for name in METHODS:
        neorec.fit(name, neorec.read("demo"))  # compiles the kernels
        started = time.perf_counter()
        model = neorec.fit(name, fold.train, shared=fold.shared)
        seconds, top = time.perf_counter() - started, model.top(model.histories, 10)
        yield name, seconds, pd.DataFrame({"user": top.owner, "movie": top.movie, "rank": top.rank})


def sasrec(fold: Fold, python: str, seconds: float) -> list[Point]:
    ratings, script = fold.train.ratings, Path(__file__).with_name("sasrec.py")
    events = {"user_id": ratings.user, "item_id": ratings.movie, "time": ratings.timestamp}
    with tempfile.TemporaryDirectory() as scratch:
        pd.DataFrame(events).to_csv(train := Path(scratch, "train.csv"), index=False)
        subprocess.run([python, "-I", script, train, scratch, str(seconds)], check=True)
        points = []
        for path in Path(scratch).glob("*-*.csv"):
            spent, epochs = map(int, path.stem.split("-"))
            lists = pd.read_csv(path).rename(columns={"user_id": "user", "item_id": "movie"})
            points.append((f"SASRec, epoch {epochs}", spent, lists))
    return sorted(points, key=lambda point: point[1])


def report(point: Point, fold: Fold) -> None:
    (name, seconds, lists), held = point, fold.held_out.ratings
    hits = lists.merge(pd.DataFrame({"user": held.user, "movie": held.movie}))["rank"]
    ndcg, hit_rate = (1 / np.log2(hits + 1)).sum() / len(held), len(hits) / len(held)
    print(f"| {name} | {seconds:.0f} | {ndcg:.4f} | {hit_rate:.4f} |", flush=True)


def main(folder: Path, python: str, seconds: float | None) -> None:
    fold = next(folds_of(neorec.read(folder), "latest:1"))
    print("| Method | Seconds of training | nDCG@10 | Hit rate@10 |\n| --- | --- | --- | --- |")
    for point in own(fold):
        report(point, fold)
    for later in sasrec(fold, python, seconds or min(TIMES * point[1], HOUR)):
        report(later, fold)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--python", required=True, help="of an environment that has RecTools")
    parser.add_argument("--seconds", type=float, help="another budget for SASRec")
    arguments = parser.parse_args()
    main(arguments.folder, arguments.python, arguments.seconds)
