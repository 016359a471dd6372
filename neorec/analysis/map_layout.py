"""Where each movie goes on the map."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import linalg

from neorec import progress
from neorec.analysis import coordinates, proximity, scikit_learn
from neorec.analysis.clustering import Component
from neorec.analysis.network import MOVIE, Network
from neorec.errors import InvalidInput, option

LANDMARKS = 2_000
PERPLEXITY = 30
AXES = {"commute": coordinates.principal_components, "correspondence": coordinates.correspondence}
VIEWS = ("taste", *AXES)


def by_taste(embedded: list[Component], popularity: np.ndarray, seed: int) -> np.ndarray:
    """Flatten the movies' directions by t-SNE, which keeps neighbours together.

    It places the most rated movies, as landmarks. Each other movie goes beside its nearest one.
    """
    movies = np.concatenate([component.nodes for component in embedded])
    points = linalg.block_diag(*(component.points for component in embedded)).astype(np.float32)
    order = np.argsort(-popularity[movies], kind="stable")
    landmarks, others = order[:LANDMARKS], order[LANDMARKS:]
    rng = np.random.default_rng(seed)
    with progress.task("Laying out the map"):
        flat = _tsne(points[landmarks], rng)
    place = np.full((len(popularity), 2), np.nan)
    place[movies[landmarks]] = flat
    if len(others):
        beside = scikit_learn.module("metrics").pairwise_distances_argmin(
            points[others], points[landmarks]
        )
        place[movies[others]] = flat[beside] + rng.normal(0, flat.std() / 30, (len(others), 2))
    return place


def _tsne(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    if len(points) < 4:
        return _circle(len(points))
    # t-SNE starts from the principal axes, which identical points do not have.
    points = np.pad(points, ((0, 0), (0, 2)))
    points += rng.normal(0, 1e-4, points.shape)
    perplexity = min(PERPLEXITY, (len(points) - 1) / 3)
    manifold = scikit_learn.module("manifold")
    model = manifold.TSNE(perplexity=perplexity, max_iter=500, random_state=0)
    with scikit_learn.one_thread():
        return model.fit_transform(points)


def by_axes(network: Network, view: str) -> np.ndarray:
    """The two leading axes of the embedding, or of correspondence analysis.

    A few rare movies lie thousands of times farther out than the rest, which would shrink to one
    dot. So each axis is linear near its median and logarithmic far from it.
    """
    placed = AXES[view](network).reindex(columns=["label", "id", "axis1", "axis2"], fill_value=0.0)
    place = _of_movies(network.nodes.merge(placed, how="left", on=["label", "id"]))
    offset = place - np.nanmedian(place, axis=0)
    usual = np.nanquantile(np.abs(offset), 0.75, axis=0)
    return np.arcsinh(offset / np.maximum(usual, 1e-6 * np.nanmax(np.abs(offset)) or 1))


def by_references(network: Network, references: Sequence[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """The discriminant view, and each reference's `name` and direction (`x`, `y`).

    Two references are the two axes. More stand around a circle, and each pulls on every movie.
    """
    table = proximity.discriminant(network, references)
    similarity = _of_movies(table)
    if similarity.shape[1] < 2:
        raise InvalidInput(f"A map needs at least two different references in {option('toward')}.")
    pulls = np.eye(2) if similarity.shape[1] == 2 else _circle(similarity.shape[1])
    # Each reference has a scale of its own, and is far more like itself than any other node is.
    spread = pd.DataFrame(similarity).where(similarity < 1 - 1e-6).std().fillna(1).to_numpy()
    place = np.tanh(similarity / np.maximum(3 * spread, 1e-12)) @ pulls
    return place, pd.DataFrame({"name": table.columns[3:], "x": pulls[:, 0], "y": pulls[:, 1]})


def _of_movies(table: pd.DataFrame) -> np.ndarray:
    return table[table["label"] == MOVIE].iloc[:, 3:].to_numpy(np.float64)


def _circle(count: int) -> np.ndarray:
    angle = 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.sin(angle), np.cos(angle)])
