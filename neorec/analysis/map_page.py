"""The map of the movies: one HTML page that holds its data, style and script."""

import json
from collections.abc import Iterable, Sequence
from importlib import resources
from string import Template

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from neorec import progress
from neorec.analysis import clustering, map_layout, scikit_learn
from neorec.analysis.network import Network
from neorec.data.dataset import Dataset
from neorec.errors import InvalidInput, option
from neorec.recommenders.fitting import fit

SURROUNDINGS = 15  # movies, whose genres decide the colour of the one among them
NEIGHBOURS = 6  # listed for the chosen movie
SCRIPTS = ("movies", "search", "view", "draw", "panel")
RECOMMENDED = 10
CAPTIONS = {
    "taste": "Movies lie together when a random walk passes easily between them.",
    "commute": "The two principal axes of commute time, with far distances compressed.",
    "correspondence": "Two axes of correspondence analysis, with far distances compressed.",
    "references": "Each movie lies toward the references that it resembles.",
}


def movie_map(
    data: Dataset,
    *,
    user: str | None = None,
    recommended: Iterable[str] | None = None,
    view: str = "taste",
    toward: Sequence[str] = (),
    k: int | None = None,
    seed: int = 0,
) -> str:
    """A map of the movies, as the text of one HTML page.

    Args:
        data: The ratings, from `neorec.read` or `graph.export`.
        user: A user whose history and recommendations are marked.
        recommended: The ids of the movies to mark as recommended. By default, those of `blend`.
        view: "taste", "commute" or "correspondence".
        toward: Two or more movies or genres, for the discriminant view in place of `view`.
        k: The number of clusters to colour by.
        seed: For the layout and the clusters.

    >>> page = movie_map(neorec.read("demo"), user="1")
    """
    if not isinstance(data, Dataset):
        raise InvalidInput("The map shows movies. For another graph, use its principal components.")
    if view not in map_layout.VIEWS:
        raise InvalidInput(
            f"There is no view {view!r}. Choose from: {', '.join(map_layout.VIEWS)}."
        )
    if toward and view != "taste":
        raise InvalidInput(f"{option('toward')} is a view of its own. Leave out {option('view')}.")
    network = Network.of(data)
    viewer = None if user is None else _viewer(data, str(user), recommended)
    embedded = clustering.embed_components(network, k, "cosine")
    references = pd.DataFrame()
    if toward:
        place, references = map_layout.by_references(network, toward)
    elif view == "taste":
        place = map_layout.by_taste(embedded, data.popularity, seed)
    else:
        place = map_layout.by_axes(network, view)
    shown = np.isfinite(place).all(axis=1)
    if not shown.any():
        raise InvalidInput("No movie is connected to all of these references. Choose others.")
    if not shown.all():
        progress.log.info(f"{(~shown).sum():,} movies are not on the map: no walk reaches them.")
    clusters = clustering.cluster_components(network, embedded, seed)
    content = {
        "caption": CAPTIONS["references" if toward else view],
        "movies": _movies(data, place, shown, clusters.members["cluster"], embedded),
        "genres": data.links["genre"].names.index.tolist() if "genre" in data.links else [],
        "clusters": _records(clusters.summary[["name", "size", "years", "best_known"]]),
        "references": _records(references),
        "viewer": viewer,
    }
    return _page(content)


def _viewer(data: Dataset, user: str, recommended: Iterable[str] | None) -> dict[str, object]:
    (position,) = data.users.positions([user])
    if recommended is None:
        recommended = fit("blend", data).recommend([user], RECOMMENDED)["movie"]
    return {
        "id": user,
        "history": data.movies[data.ratings.movie[data.ratings.entries(position)]].tolist(),
        "recommended": [str(movie) for movie in recommended],
    }


def _movies(
    data: Dataset,
    place: np.ndarray,
    shown: np.ndarray,
    cluster: pd.Series,
    embedded: list[clustering.Component],
) -> list[dict]:
    """The movies on the map, the most rated first. Cluster 0 is none."""
    place = place[shown] / (np.abs(place[shown]).max() or 1)
    columns = {
        "id": data.movies.index[shown],
        "title": data.titles[shown].astype(str),
        "year": pd.array(data.years[shown].round(), "Int64"),
        "x": place[:, 0].astype(np.float64).round(5),
        "y": place[:, 1].astype(np.float64).round(5),
        "ratings": data.popularity[shown],
        "cluster": cluster.fillna(0).to_numpy(np.int64)[shown],
        "genres": _genres(data, place, shown),
    }
    table = pd.DataFrame(columns, index=np.flatnonzero(shown))
    table = table.sort_values("ratings", ascending=False, kind="stable")
    return _records(table.assign(neighbours=_neighbours(embedded, table.index)))


def _neighbours(embedded: list[clustering.Component], listed: pd.Index) -> list[list[int]]:
    """For each of the `listed` movies, the places in that list of its nearest well-known ones.

    They are the nearest in the embedding, which no flat view can show faithfully.
    """
    neighbours: list[list[int]] = [[] for _ in listed]
    for component in embedded:
        rows = listed.get_indexer(component.nodes)
        rows, points = rows[rows >= 0], component.points[rows >= 0]
        if known := np.argsort(rows)[: map_layout.LANDMARKS].tolist():
            search = scikit_learn.module("neighbors").NearestNeighbors().fit(points[known])
            _, nearest = search.kneighbors(points, min(NEIGHBOURS + 1, len(known)))
            for row, near in zip(rows, rows[known][nearest], strict=True):
                neighbours[row] = near[near != row][:NEIGHBOURS].tolist()
    return neighbours


def _records(table: pd.DataFrame) -> list[dict]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _genres(data: Dataset, place: np.ndarray, shown: np.ndarray) -> list[list[int]]:
    """Each movie's genres. The first, which colours it, is the most typical of its surroundings."""
    if "genre" not in data.links:
        return [[] for _ in place]
    member = data.links["genre"].matrix[shown]
    _, around = KDTree(place).query(place, range(1, min(SURROUNDINGS, len(place)) + 1))
    nearby = sum(member[column] for column in around.T) + member
    typical = member.multiply(nearby).multiply(np.maximum(member.sum(axis=0), 1) ** -0.5).tolil()
    return [
        [int(genres[at]) for at in np.argsort(strengths)[::-1]]
        for genres, strengths in zip(typical.rows, typical.data, strict=True)
    ]


def _page(content: dict[str, object]) -> str:
    folder = resources.files("neorec.analysis") / "page"
    html, style = ((folder / f"map.{kind}").read_text("utf-8") for kind in ("html", "css"))
    script = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    # With no "<" in it, no title can close the script element that holds the data.
    text = json.dumps(content, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    return Template(html).substitute(style=style, script=script, content=text)
