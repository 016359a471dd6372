"""From tables to a `Dataset`, with an account of every column and row."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from neorec.data.dataset import Dataset
from neorec.errors import InvalidInput
from neorec.progress import log
from neorec.sources import account, attributes, columns, genres, layouts, times, values
from neorec.sources.account import Row
from neorec.sources.files import File
from neorec.sources.formats import read_table
from neorec.sources.table import Table

NEEDED = {"ratings": ["user", "movie"], "users": ["user"], "tags": ["movie", "tag"]}


@dataclass(frozen=True)
class Reading:
    """The data, how each column was understood, and what became of each row."""

    data: Dataset
    columns: list[Row]
    summary: list[Row]


@dataclass
class Reader:
    """Gathers the tables of one data set."""

    choices: columns.Choices
    day_first: bool | None = None
    decimal: str | None = None
    _frames: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    _columns: list[Row] = field(default_factory=list)
    _summary: dict[str, Row] = field(default_factory=dict)
    _listed: pd.Series | None = None

    def add(self, kind: str, source: File | pd.DataFrame, optional: bool = False) -> None:
        """Read a table of a kind in `columns.ROLES`. An `optional` one may prove to be another."""
        roles = columns.ROLES[kind]
        table = read_table(source, columns.usual_names(roles) | self.choices.names)
        if isinstance(source, File):
            table = layouts.with_known_header(table, kind, source.name)
        chosen = self.choices.find(table, kind)
        found = columns.assign(table, roles, chosen)
        if kind == "ratings" and "title" not in found and "year" not in chosen:
            found.pop("year", None)  # away from a title, it may be the year of the rating
        if "title" in found and "movie" not in found:
            table = attributes.with_title_ids(table, found["title"], found.get("year"))
            found["movie"] = len(table.columns) - 1
        needed = NEEDED.get(kind, ["movie"])
        if optional and not found.keys() >= set(needed):
            log.warning("%s is left out: it has no %s column.", table.path, " or ".join(needed))
            return
        columns.require(table, kind, found, needed)
        meanings = {column: role for role, column in reversed(found.items())}
        if kind == "ratings":
            self._add_ratings(table, found)
        elif kind == "tags":
            self._add_tags(table, found)
        else:
            meanings |= self._add_attributes(table, found, kind, "genres" not in chosen)
        self._columns += account.of_columns(table, meanings)
        self._summary[kind] = account.of_rows(table, kind, found, self._summary.get(kind))

    def _add_ratings(self, table: Table, found: Mapping[str, int]) -> None:
        frame: dict[str, Any] = {k: values.ids(table, found[k], k) for k in ("user", "movie")}
        if "rating" in found:
            frame["rating"] = values.numbers(table, found["rating"], self.decimal)[table.filled]
        if "timestamp" in found:
            moments = times.seconds(table, found["timestamp"], self.day_first)
            frame["timestamp"] = moments[table.filled]
        self._frames["ratings"].append(pd.DataFrame(frame, copy=False))
        if found.keys() & columns.DETAILS:
            details = {role: found[role] for role in ("movie", *columns.DETAILS) if role in found}
            self._add_attributes(attributes.once_per_movie(table, details), details, "ratings")

    def _add_attributes(
        self, table: Table, found: Mapping[str, int], kind: str, seek_flags: bool = False
    ) -> dict[int, str]:
        """Keep what a table says of users or movies. Returns the meanings of further columns."""
        key = "user" if kind == "users" else "movie"
        spare = attributes.spare_columns(table, found)
        flagged = seek_flags and kind in ("movies", "genres") and "genres" not in found
        flags = genres.flag_columns(table, spare) if flagged else []
        if kind == "genres" and not flags:
            columns.require(table, kind, found, ["genres"])
        extra = [i for i in spare if i not in flags and kind in ("movies", "users")]
        frame = attributes.frame(table, found, key, extra)
        self._frames[key].append(frame)
        if kind == "movies":
            self._listed = frame["movie"]
        if flags or "genres" in found:
            self._frames["genre"].append(genres.pairs(table, found, flags))
        return dict.fromkeys(flags, "genre flag") | dict.fromkeys(extra, "attribute")

    def _add_tags(self, table: Table, found: Mapping[str, int]) -> None:
        tags = attributes.tags(table, found)
        self._frames["tag"].append(tags)
        self._frames["movie"].append(tags[["movie"]].drop_duplicates().astype("str"))

    def finish(self, source: str) -> Reading:
        self.choices.check_used()
        ratings = pd.concat(self._frames.pop("ratings"), ignore_index=True)
        if ratings.empty:
            raise InvalidInput(f"{source} holds no ratings.")
        links = {
            kind: attributes.one_spelling(pd.concat(self._frames[kind], ignore_index=True))
            for kind in ("genre", "tag")
            if any(frame["name"].notna().any() for frame in self._frames[kind])
        }
        data = Dataset.from_tables(ratings, self._merged("movie"), self._merged("user"), links)
        self._summary["ratings"] = account.of_ratings(self._summary["ratings"], data, self._listed)
        return Reading(data, self._columns, list(self._summary.values()))

    def _merged(self, key: str) -> pd.DataFrame | None:
        """One row for each id, with the last value given for each attribute."""
        if not self._frames[key]:
            return None
        frame = pd.concat(self._frames[key], ignore_index=True)
        return frame if frame[key].is_unique else frame.groupby(key, as_index=False).last()
