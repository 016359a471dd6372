"""`blend`, untuned, against the strongest other methods and against tuned peers.

    python -m benchmarks.quality FOLDER [--data ml-100k]

FOLDER holds a folder for each data set. Ten ratings per user are held out, at random and, where
there are timestamps, the latest. Each peer is tuned on a split of what is left, for as long as
blend's whole fit took.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

import neorec
from benchmarks.peers import PEERS, Peer
from neorec.data.dataset import Dataset
from neorec.evaluation import Fold, folds_of, measure
from neorec.evaluation.comparison import paired
from neorec.evaluation.tuning import search, validation_fold
from neorec.recommenders.fitted import FittedModel

DATA_SETS = "ml-100k", "ml-1m", "ml-latest-small", "movietweetings-100k", "lastfm-2k"
OTHERS = "ease", "rp3beta", "katz", "ca-bpr", "order", "laplacian-filter"
METRIC = "ndcg@10"
SEED = 0
LINE = "  {method:17}{relevant:9}{agreement:9.4f}{ndcg@10:9.4f}  {gap:+.4f}±{gap_ci:.4f}  {remark}"

Entry = tuple[str, str, FittedModel, str]  # name, what is relevant, model, remark


def tuned_peer(
    peer: Peer, validation: Fold, test: Fold, aims: list[str], seconds: float
) -> Iterator[Entry]:
    """For each aim, the peer's configuration that did best on validation, refitted.

    One search serves both aims. Its best for "liked" is then also trained on likes alone.
    """
    tried: dict[Peer, dict[str, float]] = {}

    def validate(candidate: Peer) -> float:
        model = neorec.fit(candidate, validation.train)
        found = {aim: measure(model, validation.held_out, relevant=aim) for aim in aims}
        tried[candidate] = {aim: found[aim].means[METRIC] for aim in aims}
        return tried[candidate]["watched"]

    def best(aim: str) -> Peer:
        return max(tried, key=lambda candidate: tried[candidate][aim])

    search(peer, validate, seconds, seed=SEED)
    if "liked" in aims:
        validate(replace(best("liked"), liked_only=True))
    models = {chosen: neorec.fit(chosen, test.train) for chosen in set(map(best, aims))}
    for aim in aims:
        settings = " ".join(f"{name}={value}" for name, value in best(aim).parameters.items())
        yield peer.name, aim, models[best(aim)], f"{len(tried)} trials: {settings}"


def contest(data: Dataset, split: str, seconds: float) -> Iterator[dict]:
    """A row per method and aim, each compared with `blend` user by user."""
    aims = ["watched", "liked"] if data.ratings.scale.has_stars else ["watched"]
    test, validation = next(folds_of(data, split, SEED)), validation_fold(data, split, SEED)

    def entries() -> Iterator[Entry]:
        started = time.perf_counter()
        model = neorec.fit("blend", test.train, shared=test.shared)
        budget = max(seconds, time.perf_counter() - started)
        yield from (("blend", aim, model, f"each peer is tuned for {budget:.0f} s") for aim in aims)
        for name in OTHERS:
            if name != "order" or split == "latest":
                model = neorec.fit(name, test.train)
                yield from ((name, aim, model, "") for aim in aims)
        for peer in PEERS:
            yield from tuned_peer(peer, validation, test, aims, budget)

    blend = {}
    for name, aim, model, remark in entries():
        found = measure(model, test.held_out, relevant=aim)
        if name == "blend":
            blend[aim] = found.per_user[METRIC]
        lead = paired(blend[aim], found.per_user[METRIC])
        yield {"relevant": aim, "method": name, **found.means, **lead, "remark": remark}


def summary(rows: pd.DataFrame) -> str:
    """For each contest, `blend` beside the best other method and the best peer."""
    columns = "Data", "Split", "Relevant", "`blend`", "Best other method", "Best peer", "Verdict"
    lines = [columns, ["---"] * len(columns)]
    for key, group in rows.groupby(["data", "split", "relevant"], sort=False):
        group = group.set_index("method")
        others = group.drop("blend").sort_values(METRIC, ascending=False)
        is_peer = others.index.isin([peer.name for peer in PEERS])
        rivals = (
            f"{x.index[0]} {x[METRIC].iloc[0]:.4f}" for x in (others[~is_peer], others[is_peer])
        )
        closest = others.iloc[0]
        verdict = "win" if closest["gap"] > 0 else "**loss**"
        verdict += "" if closest["p_value"] < 0.05 else ", within noise"
        lines.append((*key, f"{group.loc['blend', METRIC]:.4f}", *rivals, verdict))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main(folder: Path, names: tuple[str, ...] = DATA_SETS, seconds: float = 8) -> pd.DataFrame:
    rows = []
    for name in names:
        data = neorec.read(folder / name)
        for split in ["random"] if data.ratings.timestamp is None else ["random", "latest"]:
            print(f"\n{name}, {split} split")
            print(f"  {'method':17}{'relevant':9}agreement  {METRIC}  blend's lead", flush=True)
            for row in contest(data, split, seconds):
                rows.append({"data": name, "split": split} | row)
                print(LINE.format_map(row).rstrip(), flush=True)
    results = pd.DataFrame(rows)
    print(f"\n{METRIC}\n{summary(results)}")
    return results


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds a folder for each data set")
    parser.add_argument("--data", action="append", help="a data set; repeatable (default: five)")
    parser.add_argument("--seconds", type=float, default=8, help="the least that a peer is tuned")
    parser.add_argument("--csv", type=Path, help="also write every row here")
    arguments = parser.parse_args()
    results = main(arguments.folder, arguments.data or DATA_SETS, arguments.seconds)
    if arguments.csv:
        results.to_csv(arguments.csv, index=False)
