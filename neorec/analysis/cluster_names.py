"""What a cluster of movies is like, and a name that says only what holds for most of them."""

from collections import Counter

import numpy as np
import pandas as pd

from neorec.data.dataset import Dataset

# A trait names a cluster if MAJORITY of its movies have it, and LIFT times the share of all movies.
MAJORITY, LIFT = 0.6, 1.5
SPAN = 0.75  # the share of a cluster's movies that its `years` cover
GENRES, BEST_KNOWN = 3, 3


def describe(data: Dataset, groups: list[np.ndarray]) -> pd.DataFrame:
    """Each group's `name`, `years`, `genres` and `best_known`. No two names are the same.

    A group is the positions of its movies, the most typical first.
    """
    spans = [_span(data.years[group]) for group in groups]
    traits = [_traits(data, group) for group in groups]
    examples = [f"like {data.titles[group[0]]}" for group in groups]
    return pd.DataFrame(
        {
            "name": _distinct(traits, examples),
            "years": [span and _span_text(*span) for span in spans],
            "genres": [_leading_genres(data, group) for group in groups],
            "best_known": [_best_known(data, group) for group in groups],
        }
    )


def _traits(data: Dataset, group: np.ndarray) -> str:
    """Such as "Horror", "Rarely rated" or "Comedy, mostly 1993 to 1995". It may be empty."""
    low, high = np.quantile(data.popularity, [1 / 3, 0.8])
    candidates = {"Rarely rated": data.popularity < low, "Widely rated": data.popularity > high}
    found = [name for name, holds in candidates.items() if _sets_apart(holds, group)]
    if genres := data.links.get("genre"):
        for name in _leading_genres(data, group)[:2]:
            column = genres.matrix[:, genres.names.positions([name])].toarray().ravel()
            if _sets_apart(column, group):
                found.append(name)
    span = _span(data.years[group])
    if span and _sets_apart((span[0] <= data.years) & (data.years <= span[1]), group):
        found.append(f"{'mostly' if found else 'Mostly releases of'} {_span_text(*span)}")
    return ", ".join(found)


def _sets_apart(holds: np.ndarray, group: np.ndarray) -> bool:
    """Whether a trait, which `holds` for some of all movies, sets the group apart."""
    return holds[group].mean() >= max(MAJORITY, LIFT * holds.mean())


def _distinct(traits: list[str], examples: list[str]) -> list[str]:
    """Where traits are missing or shared, a typical movie tells the clusters apart."""
    uses = Counter(traits)
    names = [
        own if own and uses[own] == 1 else f"{own}, {example}" if own else f"Movies {example}"
        for own, example in zip(traits, examples, strict=True)
    ]
    uses = Counter(names)  # Two movies can have one title.
    return [name if uses[name] == 1 else f"{name} ({n})" for n, name in enumerate(names, 1)]


def _span(years: np.ndarray) -> tuple[int, int] | None:
    """The shortest run of years that covers SPAN of the movies, unless too few have a year."""
    known, needed = np.sort(years[np.isfinite(years)]), int(np.ceil(SPAN * len(years)))
    if len(known) < needed:
        return None
    firsts, lasts = known[: len(known) - needed + 1], known[needed - 1 :]
    shortest = np.argmin(lasts - firsts)
    return int(firsts[shortest]), int(lasts[shortest])


def _span_text(first: int, last: int) -> str:
    return str(first) if first == last else f"{first} to {last}"


def _leading_genres(data: Dataset, group: np.ndarray) -> list[str]:
    """The genres that are most over-represented in a group of movies."""
    if (genres := data.links.get("genre")) is None:
        return []
    excess = genres.matrix[group].mean(axis=0) - genres.matrix.mean(axis=0)
    leading = np.argsort(-excess, kind="stable")[:GENRES]
    return genres.names[leading[excess[leading] > excess.max(initial=0) / 4]].tolist()


def _best_known(data: Dataset, group: np.ndarray) -> list[str]:
    most_rated_first = group[np.argsort(-data.popularity[group], kind="stable")]
    return data.titles[most_rated_first[:BEST_KNOWN]].tolist()
