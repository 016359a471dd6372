"""The random-walk deck's table of nine methods on MovieLens 100K, beside ours.

    python -m benchmarks.walk_deck FOLDER

FOLDER is the unpacked ml-100k. Methods learn from `ua.base` and are tested on `ua.test`.
"""

import sys
from pathlib import Path

import pandas as pd

import neorec
from neorec.methods import create
from neorec.sources import read_test

# The deck's degree of agreement. It gives no parameters: those of pca-commute, katz and knn were
# chosen to land near its figures, so these three confirm nothing.
DECK = [
    ("lplus", {}, 0.9101),
    ("knn", {"neighbours": 10}, 0.8720),
    ("pca-commute", {"axes": 60}, 0.8710),
    ("commute", {}, 0.8566),
    ("one-way", {}, 0.8564),
    ("katz", {"attenuation": 0.85}, 0.8506),
    ("return", {}, 0.8065),
    ("cosine", {"neighbours": 50}, 0.7358),
    ("dijkstra", {}, 0.5034),
]


def table(folder: Path) -> pd.DataFrame:
    data, test = neorec.read(folder), read_test(folder / "ua.test")
    methods = [create(name, **parameters) for name, parameters, _ in DECK]
    plain, with_genres = (
        neorec.evaluate(data, methods, test=test, genres=g) for g in (False, True)
    )
    deck = [figure for _, _, figure in DECK]
    columns = {
        "method": plain["method"],
        "settings": [" ".join(f"{k}={v}" for k, v in given.items()) for _, given, _ in DECK],
        "deck": deck,
        "ours": plain["agreement"],
        "±95%": plain["agreement_ci"],
        "difference": plain["agreement"] - deck,
        "with genres": with_genres["agreement"],
        "nDCG@10": plain["ndcg@10"],
    }
    return pd.DataFrame(columns)


def main(folder: Path) -> None:
    print("Degree of agreement on MovieLens 100K, ua.base against ua.test")
    print(table(folder).to_string(index=False, float_format="{:.4f}".format), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
