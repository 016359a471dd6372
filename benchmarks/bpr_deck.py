"""The BPR deck's experiment on MovieLens 100K: BPR against CA-BPR for 10 to 50 factors.

    python -m benchmarks.bpr_deck FOLDER

FOLDER is the unpacked ml-100k. Every variant gets the same number of tuning trials, on a
validation split cut from `ua.base`. It is then trained on all of `ua.base` with each seed, and
tested on `ua.test`.
"""

import sys
from pathlib import Path

import pandas as pd

import neorec
from neorec import Dataset
from neorec.evaluation import tune
from neorec.methods import Method, create
from neorec.sources import read_test

FACTORS = (10, 20, 30, 40, 50)
ABLATED_AT = 30
SEEDS = (0, 1, 2)
TRIALS = 6
CUTOFFS = (3, 5, 10, 20)
METRICS = {"map": "MAP"} | {f"ndcg@{k}": f"nDCG@{k}" for k in CUTOFFS}

# What each variant fixes; the rest is tuned. One candidate is the deck's own sampler.
COMPARED = {
    "bpr": ("bpr", {}),
    "ca-bpr, one candidate": ("ca-bpr", {"candidates": 1}),
    "ca-bpr": ("ca-bpr", {}),
}
NO_CONTENT = {"movie_content": False, "user_content": False, "content_weight": 0}
ABLATIONS = {
    "sampler only, one candidate": ("ca-bpr", NO_CONTENT | {"candidates": 1}),
    "sampler only": ("ca-bpr", NO_CONTENT),
    "content only": ("ca-bpr", {"sampler": False, "candidates": 1, "spread": 1}),
}


def tuned(data: Dataset, test: Dataset, name: str, fixed: dict) -> Method:
    method, held = create(name, **fixed), [*fixed, "epochs"]
    return tune(data, method, seconds=3600, trials=TRIALS, fixed=held, test=test).method


def runs(data: Dataset, test: Dataset, variants: dict, factors: int) -> pd.DataFrame:
    """A row for each variant and seed."""
    frames = []
    for label, (name, fixed) in variants.items():
        best = tuned(data, test, name, fixed | {"factors": factors})
        seeded = [create(best, seed=seed) for seed in SEEDS]
        results = neorec.evaluate(data, seeded, test=test, cutoffs=CUTOFFS)
        frames.append(results[list(METRICS)].assign(method=label, k=factors))
    return pd.concat(frames).rename(columns=METRICS)


def summary(results: pd.DataFrame) -> pd.DataFrame:
    """Means over the seeds, with nDCG@10's deviation and its gain over `bpr` at the same k."""
    groups = results.groupby(["k", "method"], sort=False)
    means = groups.mean()
    gain = means["nDCG@10"].div(means["nDCG@10"].xs("bpr", level="method"), level="k") - 1
    deviation = groups["nDCG@10"].std()
    return means.assign(**{"s.d.": deviation, "gain": gain.map("{:+.1%}".format)}).reset_index()


def cold_movies(data: Dataset) -> pd.DataFrame:
    """Defaults on movies whose ratings are all held out. `popular` ties them all: it is chance."""
    methods = ["popular", "bpr", "ca-bpr"]
    frames = [neorec.evaluate(data, methods, split="cold", seed=seed) for seed in SEEDS]
    columns = {"agreement": "agreement", "map": "MAP", "ndcg@10": "nDCG@10"}
    means = pd.concat(frames).groupby("method")[list(columns)].mean().loc[methods]
    return means.rename(columns=columns, index={"popular": "chance"}).reset_index()


def show(title: str, table: pd.DataFrame) -> None:
    rows = [list(table), ["---"] * table.shape[1], *table.itertuples(index=False)]
    print(f"### {title}\n")
    for row in rows:
        print("|", " | ".join(f"{x:.4f}" if isinstance(x, float) else str(x) for x in row), "|")
    print(flush=True)


def main(folder: Path) -> None:
    data, test = neorec.read(folder), read_test(folder / "ua.test")
    compared = pd.concat(runs(data, test, COMPARED, k) for k in FACTORS)
    show("BPR against CA-BPR", summary(compared))
    whole = compared[compared["k"] == ABLATED_AT]
    parts = runs(data, test, ABLATIONS, ABLATED_AT)
    ablation = pd.concat([whole[whole["method"] == "bpr"], parts, whole[whole["method"] != "bpr"]])
    show("Each part alone", summary(ablation))
    show("Movies with no ratings", cold_movies(data))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
