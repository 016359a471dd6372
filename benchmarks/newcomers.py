"""What a user loses by being scored from their history alone, rather than by retraining.

    python -m benchmarks.newcomers SOURCE

Each tenth of the users in turn is left out of the fit, and then folded in.
"""

import sys

import numpy as np
import pandas as pd

import neorec
from neorec.data.dataset import Dataset
from neorec.evaluation import folds_of, measure
from neorec.recommenders.fitted import FittedModel

GROUPS = 10


def main(data: Dataset) -> None:
    fold = next(folds_of(data))
    train, group = fold.train, np.arange(len(data.users)) % GROUPS

    def ndcg(model: FittedModel, users: np.ndarray) -> pd.Series:
        held_out = fold.held_out.where(users[fold.held_out.ratings.user])
        return measure(model, held_out).per_user["ndcg@10"]

    for name in "blend", "lplus", "bpr":
        retrained, alone = ndcg(neorec.fit(name, train), group >= 0).mean(), []
        for new in (group == number for number in range(GROUPS)):
            model = neorec.fit(name, train.where(~new[train.ratings.user]))
            alone.append(ndcg(model.fold_in(train), new))
        kept = pd.concat(alone).mean()
        print(f"{name}: nDCG@10 {kept:.4f} against {retrained:.4f}, {kept / retrained:.1%}")


if __name__ == "__main__":
    main(neorec.read(sys.argv[1]))
