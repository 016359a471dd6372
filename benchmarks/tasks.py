"""`blend`, untuned, on each kind of task: the future, the next step, events, repeats, new movies.

    python -m benchmarks.tasks FOLDER [TASK ...] [-m ease]

FOLDER holds a folder for each data set, as docs/quality.md describes.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import neorec
from neorec.data import holdout
from neorec.data.dataset import Dataset
from neorec.data.histories import Histories
from neorec.evaluation import Fold, folds_of, measure
from neorec.methods import Method
from neorec.methods.model import Model
from neorec.methods.shared import Shared

SHOWN = "ndcg@10", "recall@10", "ndcg@20", "recall@20", "agreement"
KEPT_ARTISTS = 3

Task = Callable[[Path], Fold]


@dataclass(frozen=True)
class OwnFrequency(Method):
    """What each user has had most often; of equals, the more popular."""

    name = "own-frequency"

    def fit(self, data: Dataset, shared: Shared) -> Model:
        return Counts(data.popularity / (data.popularity.max() + 1))


@dataclass(frozen=True, eq=False)
class Counts(Model):
    tie_break: np.ndarray

    def scores(self, histories: Histories) -> np.ndarray:
        events = histories.events.latest(per_moment=True)
        return events.matrix(events.interested * 1.0, histories.n_movies).toarray() + self.tie_break


def split(name: str, how: str, **options: object) -> Task:
    """Options that are paths are relative to the folder of all data sets."""

    def fold(root: Path) -> Fold:
        given = {key: root / x if isinstance(x, Path) else x for key, x in options.items()}
        return next(folds_of(neorec.read(root / name, **given), how))

    return fold


def given(train: str, test: str, **options: bool) -> Task:
    def fold(root: Path) -> Fold:
        data, held = (neorec.read(root / name, **options) for name in (train, test))
        return next(folds_of(data, test=held))

    return fold


def cut_short(task: Task) -> Task:
    """A quarter of the users keep only a few of their training events, and only they are tested."""

    def fold(root: Path) -> Fold:
        whole, rng = task(root), np.random.default_rng(0)
        ratings = whole.train.ratings
        chosen = rng.random(len(ratings.counts)) < 1 / 4
        kept = holdout.per_user(ratings, KEPT_ARTISTS, seed=0) | ~chosen[ratings.user]
        tested = whole.held_out.where(chosen[whole.held_out.ratings.user])
        return replace(whole, train=whole.train.where(kept), held_out=tested)

    return fold


FRIENDS = Path("lastfm-2k-friends/user_friends.dat")
CONTENT = Path("ml-latest-small-content/movies.csv.gz")
TASKS: dict[str, Task] = {
    "movietweetings-later": split("movietweetings-100k", "time:0.1"),
    "ml-100k-later": split("ml-100k", "time:0.2"),
    "ml-1m-later": split("ml-1m-timed", "time:0.1"),
    "ml-1m-next": split("ml-1m-ordered", "latest:1"),
    "beauty-next": split("beauty", "latest:1"),
    "ml-100k-next": split("ml-100k", "latest:10"),
    "ml-latest-small-next": split("ml-latest-small", "latest:10"),
    "ml-100k-ua": given("ml-100k", "ml-100k/ua.test"),
    "ml-1m-random": split("ml-1m", "random:10"),
    "gowalla": given("gowalla/train.csv", "gowalla/test.csv"),
    "yelp2018": given("yelp2018/train.csv.gz", "yelp2018/test.csv.gz"),
    "taobao": given("taobao/train.csv.gz", "taobao/test.csv.gz"),
    "tafeng": given("tafeng/train.csv.gz", "tafeng/test.csv.gz", repeats=True),
    "retail": split(
        "online-retail/online_retail.csv.gz",
        "time:0.1",
        columns={"movie": "StockCode"},
        repeats=True,
    ),
    "new-movies": split("ml-latest-small/ratings.csv", "cold:0.2", movies=CONTENT),
    "lastfm": split("lastfm-2k", "random:10"),
    "lastfm-friends": split("lastfm-2k", "random:10", friends=FRIENDS),
    "lastfm-short": cut_short(split("lastfm-2k", "random:10")),
    "lastfm-short-friends": cut_short(split("lastfm-2k", "random:10", friends=FRIENDS)),
}


def lines(fold: Fold, methods: list[str]) -> Iterator[str]:
    for method in [*methods, *[OwnFrequency()] * fold.train.repeats]:
        started = time.perf_counter()
        model = neorec.fit(method, fold.train, shared=fold.shared)
        seconds = time.perf_counter() - started
        means = measure(model, fold.held_out, cutoffs=[10, 20], among=fold.among).means
        yield f"{model.name:17}" + "".join(f"{means[x]:11.4f}" for x in SHOWN) + f"{seconds:8.1f}"


def main(root: Path, names: list[str], methods: list[str]) -> None:
    print(f"{'task':22}{'method':17}" + "".join(f"{name:>11}" for name in SHOWN) + "   fit s")
    for name in names:
        for line in lines(TASKS[name](root), methods):
            print(f"{name:22}{line}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds a folder for each data set")
    parser.add_argument("tasks", nargs="*", metavar="task", help=f"default: {', '.join(TASKS)}")
    parser.add_argument("-m", "--method", action="append", help="default: blend and popular")
    arguments = parser.parse_args()
    main(arguments.folder, arguments.tasks or list(TASKS), arguments.method or ["blend", "popular"])
