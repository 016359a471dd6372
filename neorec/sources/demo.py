"""The demo sample: real films, rated by generated viewers. No real person is behind a rating.

The films' genres, tastes and fame in `demo_films.csv` are model-labelled. The generator draws only
on `random.random`, whose sequence Python keeps the same on every platform and in every version.
"""

import csv
import random
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import Any

import pandas as pd

from neorec.sources.formats import FRAME_NAME

SEED = 3
VIEWERS = 300
FIRST_DAY = 1_577_836_800  # 2020-01-01, after the newest film
YEAR = 365 * 86_400
OCCUPATIONS = (
    "artist",
    "doctor",
    "engineer",
    "farmer",
    "lawyer",
    "programmer",
    "teacher",
    "writer",
)

# Each taste with its fans' usual age and the tastes that they tend to share. The order gives
# viewer 42 a love of science fiction.
TASTES = {
    "family": (34, ("anime", "musical", "quest", "comedy")),
    "crime": (42, ("thriller", "drama", "western", "war")),
    "romance": (33, ("musical", "drama", "comedy")),
    "horror": (26, ("thriller", "future")),
    "quest": (31, ("future", "heroes", "family", "action")),
    "classic": (60, ("drama", "western", "musical", "war")),
    "action": (32, ("heroes", "future", "crime")),
    "comedy": (35, ("quest", "romance", "family")),
    "thriller": (34, ("crime", "horror", "future")),
    "drama": (46, ("romance", "war", "crime")),
    "heroes": (23, ("action", "quest")),
    "future": (33, ("action", "quest", "thriller", "anime")),
    "anime": (24, ("family", "future", "quest")),
    "musical": (48, ("romance", "classic", "family")),
    "western": (57, ("war", "classic", "crime")),
}

Draw = Callable[[], float]


def tables() -> dict[str, pd.DataFrame]:
    """The sample's tables of ratings, movies and users."""
    text = files(__package__).joinpath("demo_films.csv").read_text("utf-8")
    films = list(csv.DictReader(text.splitlines()))
    draw = random.Random(SEED).random
    viewers, ratings = [], []
    for user in range(1, VIEWERS + 1):
        taste = list(TASTES)[(user - 1) % len(TASTES)]
        age, neighbours = TASTES[taste]
        viewers.append(
            {
                "user": user,
                "name": f"Generated viewer {user}",
                "age": age - 7 + int(15 * draw()),
                "gender": _pick("FM", draw),
                "occupation": _pick(OCCUPATIONS, draw),
            }
        )
        affinity = {_pick(neighbours, draw): 0.3, _pick(neighbours, draw): 0.55, taste: 1.0}
        ratings += [(user, *rating) for rating in _history(films, affinity, draw)]
    frames = {
        "ratings": pd.DataFrame(ratings, columns=["user", "movie", "rating", "timestamp"]),
        "movies": pd.DataFrame(films, columns=["movie", "title", "genres"]),
        "users": pd.DataFrame(viewers),
    }
    for kind, frame in frames.items():
        frame.attrs[FRAME_NAME] = "demo" if kind == "movies" else "demo (generated)"
    return frames


def _pick(choices: Sequence[Any], draw: Draw) -> Any:
    return choices[int(len(choices) * draw())]


def _history(
    films: Sequence[Mapping[str, str]], affinity: Mapping[str, float], draw: Draw
) -> list[tuple[str, int, int]]:
    """One viewer's ratings: mostly films to their taste, and a few that everyone has heard of."""
    activity = 0.7 + 0.3 * draw()
    joined = FIRST_DAY + int(2 * YEAR * draw())
    history = []
    for film in films:
        fit = max(affinity.get(taste, 0.0) for taste in film["tastes"].split("|"))
        fame = int(film["fame"]) / 5
        if draw() < activity * (fit * (0.45 + 0.45 * fame) + 0.08 * fame * fame):
            stars = 2.1 + 2.0 * min(1.0, 1.5 * fit) + 0.6 * fame + 1.2 * (draw() + draw() - 1)
            moment = joined + int(3 * YEAR * draw())
            history.append((film["movie"], max(1, min(5, round(stars))), moment))
    return history
