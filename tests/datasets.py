"""Small generated data sets."""

import numpy as np
import pandas as pd

from neorec.data.dataset import Dataset


def from_pairs(text, movies=""):
    """`from_pairs("a:x a:y:5", movies="z")`: user:movie[:rating], and movies that nobody rated."""
    rows = [[*pair.split(":"), None][:3] for pair in text.split()]
    ratings = pd.DataFrame(rows, columns=["user", "movie", "rating"]).astype({"rating": float})
    return Dataset.from_tables(ratings, pd.DataFrame({"movie": movies.split()}))


def random_graph(seed, users=12, movies=9, density=0.25, genres=2):
    """Ratings with no structure. Sparse ones fall into several components."""
    rng = np.random.default_rng(seed)
    rated = rng.random((users, movies)) < density
    rated[0, 0] = True
    user, movie = np.nonzero(rated)
    ratings = pd.DataFrame({"user": user, "movie": movie, "rating": rng.integers(1, 6, len(user))})
    member, genre = np.nonzero(rng.random((movies, genres)) < density)
    return Dataset.from_tables(
        ratings,
        pd.DataFrame({"movie": range(movies)}),
        pd.DataFrame({"user": range(users)}),
        {"genre": pd.DataFrame({"movie": member, "name": genre})},
    )


GENRES = ["Comedy", "Drama", "Horror", "Western"]


def planted_tastes(seed=0, users=160, movies=80, per_user=14):
    """User u mostly watches, and likes, the movies m with m % 4 == u % 4, which share a genre."""
    rng = np.random.default_rng(seed)
    movie = np.arange(movies)
    rows = []
    for user in range(users):
        odds = np.where(movie % 4 == user % 4, 20.0, 1.0) / np.sqrt(1 + movie // 4)
        for chosen in rng.choice(movies, per_user, replace=False, p=odds / odds.sum()):
            stars = rng.integers(4, 6) if chosen % 4 == user % 4 else rng.integers(1, 4)
            rows.append((user, chosen, stars, 1_600_000_000 + rng.integers(10**7)))
    return Dataset.from_tables(
        pd.DataFrame(rows, columns=["user", "movie", "rating", "timestamp"]),
        pd.DataFrame({"movie": movie, "title": [f"Film {m}" for m in movie], "year": 1940 + movie}),
        pd.DataFrame({"user": range(users), "occupation": [f"job {u % 4}" for u in range(users)]}),
        {"genre": pd.DataFrame({"movie": movie, "name": [GENRES[m % 4] for m in movie]})},
    )


def all_scores(model):
    """Every user's score of every movie, seen or not."""
    return model.model.scores(model.histories)
