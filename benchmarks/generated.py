"""Generated ratings with the shape of MovieLens 20M: heavy-tailed degrees and planted tastes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
from pyarrow import csv

USERS, MOVIES, RATINGS = 138_000, 27_000, 20_000_000
TASTES = 20


def write(folder: Path, share: float = 1, seed: int = 0) -> None:
    """Write ratings.csv and movies.csv, with this share of the users and ratings."""
    rng, users, wanted = np.random.default_rng(seed), int(share * USERS), int(share * RATINGS)
    genre, taste = rng.integers(TASTES, size=MOVIES), rng.integers(TASTES, size=users)
    fame = rng.permutation((np.arange(MOVIES) + 150.0) ** -1.6)
    activity = 15 + np.minimum(rng.lognormal(4.1, 1.25, users), 9000)
    pairs = np.empty(0, np.int64)
    while len(pairs) < wanted:  # repeats drop out, so draw until there are enough
        draws = rng.poisson(activity / activity.sum() * 1.4 * (wanted - len(pairs)) + 0.1)
        drawn = [pairs]
        for liked in range(TASTES):
            user = np.repeat(np.flatnonzero(taste == liked), draws[taste == liked])
            odds = fame * np.where(genre == liked, 12, 1)
            drawn.append(user * MOVIES + rng.choice(MOVIES, len(user), p=odds / odds.sum()))
        pairs = np.sort(np.concatenate(drawn))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    user, movie = np.divmod(np.delete(pairs, rng.permutation(len(pairs))[wanted:]), MOVIES)
    stars = rng.normal(3.3 + 0.8 * (genre[movie] == taste[user]), 0.9)
    ratings = {
        "userId": user + 1,
        "movieId": movie + 1,
        "rating": np.clip(np.round(2 * stars) / 2, 0.5, 5),
        "timestamp": rng.integers(10**9, 14 * 10**8, wanted),
    }
    movies = {
        "movieId": np.arange(MOVIES) + 1,
        "title": [f"Generated film {m + 1} ({1930 + m % 85})" for m in range(MOVIES)],
        "genres": [f"Genre {g}" for g in genre],
    }
    folder.mkdir(parents=True, exist_ok=True)
    csv.write_csv(pyarrow.table(ratings), folder / "ratings.csv")
    pd.DataFrame(movies).to_csv(folder / "movies.csv", index=False)
