"""From tables to a `Dataset`, with an account of every column and row."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from neorec.engine.dataset import Dataset
from neorec.errors import NeorecError
from neorec.sources import account, attributes, columns, layouts, times, values
from neorec.sources.account import Row
from neorec.sources.files import File
from neorec.sources.formats import read_table
from neorec.sources.table import Table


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
    _listed: list[pd.Series] = field(default_factory=list)

    def add(self, kind: str, source: File | pd.DataFrame) -> None:
        """Read one table of a kind in `columns.ROLES`."""
        roles = columns.ROLES[kind]
        table = read_table(source, columns.usual_names(roles) | self.choices.names)
        if isinstance(source, File):
            table = layouts.with_known_header(table, kind, source.name)
        found = columns.assign(table, roles, self.choices.find(table, kind))
        if "title" in found:
            found.setdefault("movie", found["title"])
        needed = {"ratings": ["user", "movie"], "users": ["user"], "tags": ["movie", "tag"]}
        columns.require(table, kind, found, needed.get(kind, ["movie"]))
        meanings = {column: role for role, column in reversed(found.items())}
        if kind == "ratings":
            self._add_ratings(table, found)
        elif kind == "tags":
            self._add_tags(table, found)
        else:
            meanings |= self._add_attributes(table, found, kind)
        self._columns += account.of_columns(table, meanings)
        self._summary[kind] = account.of_rows(table, kind, found, self._summary.get(kind))

    def _add_ratings(self, table: Table, found: Mapping[str, int]) -> None:
        frame: dict[str, Any] = {
            key: values.ids(table, found[key], key) for key in ("user", "movie")
        }
        if "rating" in found:
            frame["rating"] = values.numbers(table, found["rating"], self.decimal)[table.filled]
        if "timestamp" in found:
            moments = times.seconds(table, found["timestamp"], self.day_first)
            frame["timestamp"] = moments[table.filled]
        self._frames["ratings"].append(pd.DataFrame(frame, copy=False))
        if details := {role: found[role] for role in columns.DETAILS if role in found}:
            # One wide table repeats a movie's details in each of its ratings.
            first = np.unique(table.distinct(found["movie"])[0], return_index=True)[1]
            movies = replace(table, columns=[cells.take(np.sort(first)) for cells in table.columns])
            if "year" in details:
                attributes.years(table, details["year"])  # so that a fault names its own line
            self._add_attributes(movies, details | {"movie": found["movie"]}, "ratings")

    def _add_attributes(self, table: Table, found: Mapping[str, int], kind: str) -> dict[int, str]:
        """Keep what a table says of users or movies. Returns the meanings of further columns."""
        key = "user" if kind == "users" else "movie"
        flags = attributes.flag_columns(table, found) if kind in ("movies", "genres") else []
        if kind == "genres" and not flags:
            columns.require(table, kind, found, ["genres"])
        spare = attributes.spare_columns(table, found) if kind in ("movies", "users") else []
        extra = [column for column in spare if column not in flags]
        frame = attributes.attributes(table, found, key, extra)
        self._frames[key].append(frame)
        if kind == "movies":
            self._listed.append(frame["movie"])
        if flags or "genres" in found:
            self._frames["genre"].append(attributes.genres(table, found))
        return dict.fromkeys(flags, "genre flag") | dict.fromkeys(extra, "attribute")

    def _add_tags(self, table: Table, found: Mapping[str, int]) -> None:
        tags = attributes.tags(table, found)
        self._frames["tag"].append(tags)
        self._frames["movie"].append(tags[["movie"]].drop_duplicates())

    def finish(self, source: str) -> Reading:
        self.choices.check_used()
        ratings = _joined(self._frames.pop("ratings"))
        if ratings.empty:
            raise NeorecError(f"{source} holds no ratings.")
        links = {
            kind: attributes.one_spelling(pd.concat(self._frames[kind], ignore_index=True))
            for kind in ("genre", "tag")
            if any(map(len, self._frames[kind]))
        }
        data = Dataset.from_tables(ratings, self._merged("movie"), self._merged("user"), links)
        listed = pd.concat(self._listed) if self._listed else None
        self._summary["ratings"] = account.of_ratings(self._summary["ratings"], data, listed)
        return Reading(data, self._columns, list(self._summary.values()))

    def _merged(self, key: str) -> pd.DataFrame | None:
        """One row for each id, with the last value given for each attribute."""
        if not self._frames[key]:
            return None
        frame = pd.concat(self._frames[key], ignore_index=True)
        return frame if frame[key].is_unique else frame.groupby(key, as_index=False).last()


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return parts[0] if len(parts) == 1 else pd.concat(parts, ignore_index=True)
