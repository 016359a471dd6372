"""One person's ratings, from a Letterboxd or IMDb export, matched to the movies of a data set."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from neorec.data import titles
from neorec.data.dataset import Dataset
from neorec.data.events import DISLIKED
from neorec.data.scale import COUNTS, FEW, NO_SCALE, Scale
from neorec.errors import InvalidInput
from neorec.progress import log
from neorec.sources import attributes, columns, files, values
from neorec.sources.account import Row
from neorec.sources.formats import Tabular, read_table
from neorec.sources.header import plain
from neorec.sources.table import Table

USER = "you"
ROLES = {
    "movie": ["movieid itemid"],
    "imdb": ["const tconst imdbid imdb"],
    "original": ["originaltitle"],
    "title": ["title movietitle", "name", "movie film"],
    "year": ["year releaseyear"],
    "rating": ["yourrating yourated myrating rating10", "rating stars", "score"],
    "shelf": ["exclusiveshelf"],
}
# Columns that identify an export, and so its scale: IMDb's, and Letterboxd's or Goodreads'.
OUT_OF_TEN = {"yourrating", "yourated", "rating10"}
OUT_OF_FIVE = {"letterboxduri", "exclusiveshelf"}


@dataclass(frozen=True)
class History:
    """The matched ratings as the one user `you`, and the other rows as `Title (year)`.

    `doubtful` names the rows that were matched although their year is another, and their movies.
    """

    data: Dataset
    unmatched: list[str]
    doubtful: list[str]


def read_history(file: Tabular, data: Dataset, encoding: str | None = None) -> History:
    """Match each row by IMDb id, or else by title and year. Stars move to the scale of `data`."""
    table = read_table(_ratings_in(file), columns.usual_names(ROLES), encoding)
    found = columns.assign(table, ROLES, {})
    if not found.keys() & {"movie", "imdb", "title"}:
        raise InvalidInput(
            f"{table.path} is not a Letterboxd or IMDb export. "
            "It needs a header with Title (or Name) and Year, or with Const, the IMDb id."
        )
    if "movie" in found:
        table = values.with_plain_ids(table, found["movie"])
    rows = pd.DataFrame({role: table.texts(column) for role, column in found.items()})
    rows = rows.reindex(columns=list(ROLES)).astype(object).fillna("")
    named = rows["movie"] + rows["imdb"] + rows["original"] + rows["title"]
    table = table.skipping(((named == "") | named.str.fullmatch(values.TOTAL)).to_numpy(bool))
    if "year" in found:
        rows["year"] = attributes.years(table, found["year"]).astype(object).fillna("")
    rows["rating"] = _shares(table, found["rating"]) if "rating" in found else np.nan
    rows = rows[table.filled & (rows["shelf"] != "to-read")]
    matcher = _Matcher(data)
    records = rows.to_dict("records")
    matches = list(map(matcher.movies, records))
    if not any(matches):
        raise InvalidInput(f"None of the {len(rows):,} rows of {table.path} names a known movie.")
    # Of a film that a diary lists twice, the last rating stands.
    shares = rows.assign(movie=matches).explode("movie").groupby("movie")["rating"].last()
    unmatched = [_name(row) for row, match in zip(records, matches, strict=True) if not match]
    for match in matcher.doubtful:
        log.warning("A doubtful match: %s.", match)
    you = _one_user(shares.index, shares.to_numpy(np.float64), data)
    return History(you, unmatched, matcher.doubtful)


def _ratings_in(file: Tabular) -> Tabular:
    """Letterboxd exports an archive of several tables."""
    if not isinstance(file, str | Path):
        return file
    named = {member.name: member for member in files.files_in(Path(file))}
    return named.get("ratings.csv") or named.get("watched.csv") or file


def _shares(table: Table, column: int) -> np.ndarray:
    """Each rating as a share of its scale: IMDb's has ten stars, Letterboxd's five.

    Exports write 0 for a movie that was watched and not rated.
    """
    stars, names = values.numbers(table, column), set(map(plain, table.header or ()))
    stars = np.where(table.filled, stars, np.nan)
    likely = Scale.likeliest(stars)
    if names & (OUT_OF_TEN | OUT_OF_FIVE):
        scale = Scale("stars", 0.5, 10 if names & OUT_OF_TEN else 5)
    elif likely == COUNTS and np.nanmax(stars) == 1:
        scale = Scale("stars", 0, 1)
    elif likely.has_stars and (likely.low < 0 or table.filled.sum() >= FEW):
        scale = likely
    else:
        scale = Scale("stars", 0.5, 10 if (stars > 5).any() else 5)
    bad = scale.off_scale(stars) & ~np.isin(stars, (-1, 0))
    table.refuse(bad, column, f"is not a rating from {min(scale.low, 0):g} to {scale.high:g}.")
    return scale.shares(stars)


def _one_user(movies: Iterable[str], shares: np.ndarray, data: Dataset) -> Dataset:
    """One user's ratings on the scale of `data`, from shares of their own scale."""
    scale = data.events.scale
    if not len(data.events) and scale == NO_SCALE:  # a catalogue alone
        scale = Scale("stars", 0, 1)
    frame = pd.DataFrame({"user": USER, "movie": list(movies)})
    if scale.has_stars:
        frame["rating"] = scale.stars(shares)
    elif (disliked := shares < DISLIKED).any():
        # Where there are no stars, every edge says "liked".
        log.warning("The data has no stars, so %d disliked movies are left out.", disliked.sum())
        frame = frame[~disliked]
    if frame.empty:
        raise InvalidInput("There is no liked movie to go by. Name at least one.")
    return data.adopt(Dataset.from_tables(frame, scale=scale))


def _name(row: Row) -> str:
    name = row["title"] or row["imdb"] or row["movie"] or "Untitled"
    return f"{name} ({row['year']})" if row["year"] else name


def _imdb_number(text: object) -> str:
    """`tt0114709`, `0114709` and 114709 are one id."""
    found = re.fullmatch(r"(?:tt)?0*(\d+)(?:\.0)?", str(text).lower())
    return found[1] if found else ""


class _Matcher:
    """Finds the movies of a data set for the rows of a history."""

    def __init__(self, data: Dataset) -> None:
        ids = data.movies.index
        table = data.movie_table.reindex(columns=["title", "year", "imdbId"])
        table["year"] = pd.to_numeric(table["year"], errors="coerce").round().astype("Int64")
        table = table.astype(object).where(table.notna(), None)
        self._ids = set(ids)
        self._titles = titles.Index(zip(ids, table["title"], table["year"], strict=True))
        # MovieTweetings uses IMDb's ids, seven digits long, as its own.
        own = ids.str.fullmatch(r"(?:tt)?\d{7,8}").all() and ids.str.match("tt|0").any()
        numbers = map(
            _imdb_number, ids if own and "imdbId" not in data.movie_table else table["imdbId"]
        )
        self._imdb = {number: movie for number, movie in zip(numbers, ids, strict=True) if number}
        self._movies = table
        self._with_imdb_id = set(self._imdb.values())
        self.doubtful: list[str] = []

    def movies(self, row: Row) -> list[str]:
        """The movie of a row: none if its title could mean several, all if it is listed twice."""
        if row["movie"] in self._ids:
            return [row["movie"]]
        if (number := _imdb_number(row["imdb"])) in self._imdb:
            return [self._imdb[number]]
        for title in filter(None, (row["title"], row["original"])):
            name, year = titles.split_year(title)
            year = row["year"] or year
            found = self._titles.named(name, year)
            if number:  # a namesake under another IMDb id is another film
                found = [movie for movie in found if movie not in self._with_imdb_id]
            if found and (year or len(found) == 1):
                self._compare_years(row, year, found[0])
                return found
        return []

    def _compare_years(self, row: Row, year: int | None, movie: str) -> None:
        title, released = self._movies.loc[movie, ["title", "year"]]
        name, written = titles.split_year(str(title))
        if year and (released := released or written) not in (None, year):
            self.doubtful.append(f"{_name(row)} is taken for {name} ({released})")
