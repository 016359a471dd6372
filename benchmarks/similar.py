"""Whether `similar` finds a film's sequel, and how often it shows big hits or obscure films.

    python -m benchmarks.similar ml-latest-small/ [-m blend -m ease]

The titles only say which film is whose sequel: the model does not see them.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import neorec
from neorec.data.dataset import Dataset
from neorec.recommenders.ranker import Ranker

HITS, BARELY_RATED, WELL_KNOWN = 50, 3, 20  # the biggest, and two numbers of ratings
LENGTH = 10


def sequels(data: Dataset) -> pd.DataFrame:
    """Films with 10 ratings or more, and their "... 2" or "... II" with 5 or more."""
    titles = pd.Series(data.titles, dtype="str").str.replace(r" \(.*", "", regex=True)
    names = titles.str.replace(r", (The|A)$|^(The|A) ", "", regex=True)
    stems = names.str.extract(r"^(.+?)[,:]? (?:Part )?(?:2|II)\b")[0].dropna()
    firsts = pd.DataFrame({"name": names, "first": names.index})[data.popularity >= 10]
    seconds = pd.DataFrame({"name": stems, "second": stems.index})
    return firsts.merge(seconds[data.popularity[stems.index] >= 5]).drop_duplicates("first")


def judged(model: Ranker, pairs: pd.DataFrame) -> dict[str, float]:
    popularity = model.training.popularity
    near = model.neighbours(pairs["first"].to_numpy(), LENGTH)
    shown = model.neighbours(np.flatnonzero(popularity >= WELL_KNOWN), LENGTH).movie
    return {
        "sequel found": np.sum(near.movie == pairs["second"].to_numpy()[near.owner]) / len(pairs),
        "big hits": np.isin(shown, np.argsort(-popularity)[:HITS]).mean(),
        "barely rated": np.mean(popularity[shown] < BARELY_RATED),
    }


def main(folder: Path, methods: list[str]) -> None:
    data = neorec.read(folder)
    pairs, untitled = (
        sequels(data),
        replace(data, movie_table=data.movie_table.drop(columns="title")),
    )
    rows = {name: judged(neorec.fit(name, untitled), pairs) for name in methods}
    print(f"{len(pairs)} films with a sequel\n{pd.DataFrame(rows).T.map('{:.1%}'.format)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("-m", "--method", action="append", help="repeatable (default: blend, ease)")
    arguments = parser.parse_args()
    main(arguments.folder, arguments.method or ["blend", "ease"])
