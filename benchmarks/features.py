"""Every job and question on a generated shop, at a usual size and at ten times that.

    python -m benchmarks.features [--events 100000] [--only read --only forget]

Each is run once as a command and once from Python. The shop has three kinds of event, repeats,
friends, brands and descriptions. `benchmarks.serving` times HTTP.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import neorec
from benchmarks.homes import home
from neorec.graph import Graph

Step = tuple[str, list[object], Callable[[], object] | None]  # name, command, call


def write_shop(folder: Path, events: int) -> None:
    """Ten times the events come with ten times the users, and three times the products."""
    rng, users, products = np.random.default_rng(0), events // 40, int(5 * events**0.5)
    user, shelf = rng.integers(users, size=events), rng.integers(20, size=users)
    place = (rng.random(events) ** 3 * (products // 20)).astype(int)
    product = 20 * place + np.where(
        rng.random(events) < 0.7, shelf[user], rng.integers(20, size=events)
    )
    words, each = np.char.add("word", np.arange(2000).astype(str)), np.arange(products)
    tables = {
        "ratings": {
            "user": user,
            "movie": product,
            "event": rng.choice(["view", "cart", "buy"], events, p=[0.6, 0.1, 0.3]),
            "timestamp": rng.integers(16 * 10**8, 17 * 10**8, events),
        },
        "movies": {
            "movie": each,
            "title": [f"Product {number}" for number in each],
            "genres": [f"Shelf {number % 20}" for number in each],
            "brand": [f"Brand {number % 97}" for number in each],
            "price": rng.integers(1, 100, products),
            "description": [" ".join(rng.choice(words, 20)) for _ in each],
        },
        "friends": {"user": np.arange(users), "friend": rng.permutation(users)},
    }
    folder.mkdir()
    for name, table in tables.items():
        pd.DataFrame(table).to_csv(folder / f"{name}.csv", index=False)


def steps(graph: Graph, shop: Path) -> Iterator[Step]:
    """In an order in which each finds what it needs."""

    def read() -> neorec.Dataset:
        return neorec.read(shop, repeats=True)

    def ask(**options: object) -> Callable[[], object]:
        return lambda: graph.recommend("1", **options)

    yield "read", ["load", shop, "--repeats", "--dry-run"], read
    yield "load", ["load", shop, "--repeats"], None
    yield "load again", ["load", shop, "--repeats"], lambda: graph.load(read())
    yield "score", ["score", "-m", "blend"], None
    yield "score again", ["score", "-m", "blend"], lambda: graph.score("blend")
    yield "refresh", ["score", "--changed"], graph.refresh
    yield "status", ["status"], graph.status
    yield "recommend", ["recommend", 1], ask()
    yield "where", ["recommend", 1, "--where", "price<20"], ask(where="price<20")
    yield "visit", ["recommend", 1, "--visit", 3], ask(visit=["3"])
    yield "among", ["recommend", 1, "--among", 3, "--among", 4], ask(among=["3", "4"])
    yield "offset", ["recommend", 1, "--offset", 100], ask(offset=100)
    yield "liked", ["recommend", "--liked", 3], lambda: graph.recommend(liked=["3"])
    yield "explain", ["explain", 1, 3], lambda: graph.explain("1", "3")
    yield "similar", ["similar", 3], lambda: graph.similar("3")
    yield "audience", ["audience", 3], lambda: graph.audience("3")
    yield "rollback", ["rollback", "--yes"], None
    yield "forget", ["forget", 2, "--yes"], lambda: graph.forget("3")
    yield "the other methods", ["score", "-m", "lplus", "-m", "commute", "-m", "bpr"], None
    yield "init", ["init", "--yes"], None


def measure(events: int, only: list[str] | None) -> dict[str, float]:
    found = {}
    with home() as own:
        write_shop(shop := own.folder / "shop", events)
        os.environ.pop("NEO4J_URI", None)
        os.environ["NEOREC_HOME"] = str(own.folder)
        with neorec.connect() as graph:
            for name, command, call in steps(graph, shop):
                if only and name not in ("load", "score", *only):
                    continue
                cost = own.run(*command)
                found[f"{name}, command"] = cost.seconds
                if call:
                    started = time.perf_counter()
                    call()
                    found[f"{name}, Python"] = time.perf_counter() - started
                print(f"{name} of {events:,}: {cost.seconds:.1f} s\n{cost.said}", file=sys.stderr)
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--events", type=int, default=100_000, help="the usual size")
    parser.add_argument("--only", action="append", help="a step besides load and score")
    given = parser.parse_args()
    usual, large = (measure(times * given.events, given.only) for times in (1, 10))
    print(f"| Seconds | {given.events:,} events | Ten times | Growth |\n| --- | --- | --- | --- |")
    for step, seconds in usual.items():
        print(f"| {step} | {seconds:.3g} | {large[step]:.3g} | {large[step] / seconds:.1f}x |")
