"""From tables to a `Dataset`, with an account of every column and row."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from neorec.data import remarks
from neorec.data.dataset import Dataset
from neorec.data.scale import Scale
from neorec.errors import InvalidInput, option
from neorec.progress import log
from neorec.sources import account, attributes, columns, content, events, genres, layouts, values
from neorec.sources.account import Row
from neorec.sources.files import File
from neorec.sources.formats import read_table
from neorec.sources.table import Table

NEEDED = {
    "ratings": ["user", "movie"],
    "users": ["user"],
    "tags": ["movie", "tag"],
    "friends": ["user", "friend"],
}


@dataclass(frozen=True)
class Reading:
    """The data, how each column was understood, and what became of each row."""

    data: Dataset
    columns: list[Row]
    summary: list[Row]


@dataclass
class Reader:
    """Gathers the tables of one data set: `add` each, then call `finish` or `held_out`."""

    choices: columns.Choices
    day_first: bool | None = None
    decimal: str | None = None
    encoding: str | None = None
    _frames: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    _links: dict[str, list[pd.DataFrame]] = field(default_factory=lambda: defaultdict(list))
    _vectors: dict[str, pd.Series] = field(default_factory=dict)
    _text: list[str] = field(default_factory=list)
    _columns: list[Row] = field(default_factory=list)
    _summary: dict[str, Row] = field(default_factory=dict)
    _listed_movies: pd.Series | None = None
    _rating_column: str = "rating"

    def add(self, kind: str, source: File | pd.DataFrame, optional: bool = False) -> None:
        """Read a table of a kind in `columns.ROLES`. An `optional` one may lack its columns."""
        roles = columns.ROLES[kind]
        table = read_table(source, columns.usual_names(roles) | self.choices.names, self.encoding)
        if isinstance(source, File):
            table = layouts.with_known_header(table, kind, source.name)
        chosen = self.choices.find(table, kind)
        found = columns.assign(table, roles, chosen)
        if kind == "ratings":
            found = _ratings_roles(table, found, chosen)
        if kind == "friends" and len(table.columns) == 2:
            found = {"user": 0, "friend": 1}  # A friendship counts both ways.
        for role in (role for role in columns.ID_ROLES if role in found):
            table = values.with_plain_ids(table, found[role])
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
            table = self._add_ratings(table, found)
        elif kind == "tags":
            self._add_tags(table, found)
        elif kind == "friends":
            self._add_friends(table, found)
        else:
            meanings |= self._add_attributes(table, found, kind, "genres" not in chosen)
        self._columns += account.of_columns(table, meanings)
        self._summary[kind] = account.of_rows(table, kind, found, self._summary.get(kind))

    def _add_ratings(self, table: Table, found: Mapping[str, int]) -> Table:
        """Keep the events. Returns the table less the rows with no user, such as guests' orders."""
        table = table.skipping(values.without_id(table, found["user"]))
        self._frames["ratings"].append(events.frame(table, found, self.day_first, self.decimal))
        if "rating" in found and table.header:
            self._rating_column = table.label(found["rating"])
        if found.keys() & columns.DETAILS:
            details = {role: found[role] for role in ("movie", *columns.DETAILS) if role in found}
            self._add_attributes(attributes.once_per_movie(table, details), details, "ratings")
        return table

    def _add_attributes(
        self, table: Table, found: Mapping[str, int], kind: str, seek_flags: bool = False
    ) -> dict[int, str]:
        """Keep what a table says of users or movies. Returns the meanings of further columns."""
        key = "user" if kind == "users" else "movie"
        spare = attributes.spare_columns(table, found)
        roles = self._add_content(table, found[key], spare) if kind == "movies" else {}
        spare = [i for i in spare if roles.get(i) != "vectors"]
        flagged = seek_flags and kind in ("movies", "genres") and "genres" not in found
        flags = genres.flag_columns(table, spare) if flagged else []
        if kind == "genres" and not flags:
            columns.require(table, kind, found, ["genres"])
        extra = [i for i in spare if i not in flags and kind in ("movies", "users")]
        frame = attributes.frame(table, found, key, extra)
        self._frames[key].append(frame)
        if kind == "movies":
            self._listed_movies = frame["movie"]
        if flags or "genres" in found:
            self._links["genre"].append(genres.pairs(table, found, flags))
        return dict.fromkeys(flags, "genre flag") | dict.fromkeys(extra, "attribute") | roles

    def _add_content(self, table: Table, movie: int, spare: list[int]) -> dict[int, str]:
        found = content.columns_of(table, spare, self.choices.content(table))
        self._text += [table.label(column) for column in found["text"]]
        for column in found["links"]:
            self._links[table.label(column)].append(content.links(table, movie, column))
        for column in found["vectors"]:
            self._vectors[table.label(column)] = content.vectors(table, movie, column)
        return {column: role for role in found for column in found[role]}

    def _add_tags(self, table: Table, found: Mapping[str, int]) -> None:
        tags = attributes.tags(table, found, self.day_first)
        self._links["tag"].append(tags)
        self._frames["movie"].append(tags[["movie"]].drop_duplicates().astype("str"))

    def _add_friends(self, table: Table, found: Mapping[str, int]) -> None:
        ends = {end: values.ids(table, found[end], end) for end in NEEDED["friends"]}
        self._frames["friends"].append(pd.DataFrame(ends))

    def finish(self, source: str, scale: Scale | None, goal: str | None, repeats: bool) -> Reading:
        """The whole data set. A `scale` or `goal` of None is decided from the ratings."""
        ratings = self._ratings(source)
        rating = ratings["rating"].to_numpy() if "rating" in ratings else None
        if rating is None and scale and scale.has_stars:
            raise InvalidInput(
                f"{source} has no column of ratings for {option('scale')} to describe. "
                f"Name it with {option('columns', {'rating': 'NAME'})}."
            )
        links = {
            kind: attributes.one_spelling(pd.concat(frames, ignore_index=True))
            for kind, frames in self._links.items()
            if any(frame["name"].notna().any() for frame in frames)
        }
        data = Dataset.from_tables(
            events.with_kinds(ratings, goal),
            self._merged("movie"),
            self._merged("user"),
            links,
            friends=pd.concat(self._frames["friends"]) if self._frames["friends"] else None,
            text=self._text,
            vectors=self._vectors,
            scale=scale or Scale.decided(rating, self._rating_column),
            repeats=repeats,
        )
        if goal is None and len(data.events.kinds) > 1:
            log.info("Predicting %r. %s names another event.", data.events.kinds[0], option("goal"))
        remarks.warn(data, {"scale": option("scale"), "repeats": option("repeats", True)})
        summary = self._summary
        summary["ratings"] = account.of_ratings(summary["ratings"], data, self._listed_movies)
        return Reading(data, self._columns, list(summary.values()))

    def held_out(self, source: str, like: Dataset | None) -> Dataset:
        """The ratings alone, to test on. They may be too few to show their own scale."""
        ratings = self._ratings(source)
        kinds = like.events.kinds if like and "event" in ratings else ()
        return Dataset.from_tables(events.with_kinds(ratings, kinds[0] if kinds else None))

    def _ratings(self, source: str) -> pd.DataFrame:
        self.choices.check_used()
        ratings = pd.concat(self._frames.pop("ratings"), ignore_index=True)
        if ratings.empty:
            raise InvalidInput(f"{source} holds no ratings.")
        return ratings

    def _merged(self, key: str) -> pd.DataFrame | None:
        """One row for each id, with the last value given for each attribute."""
        if not self._frames[key]:
            return None
        frame = pd.concat(self._frames[key], ignore_index=True)
        return frame if frame[key].is_unique else frame.groupby(key, as_index=False).last()


def _ratings_roles(
    table: Table, found: Mapping[str, int], chosen: Mapping[str, int | None]
) -> dict[str, int]:
    """The roles in a table of ratings, where a column's name alone does not settle them."""
    found = dict(found)
    if "title" not in found and "year" not in chosen:
        found.pop("year", None)  # away from a title, it may be the year of the rating
    if "event" in found and not events.holds_kinds(table, found["event"]):
        if "event" in chosen:
            raise InvalidInput(
                f"In {table.path}, {table.label(found['event'])} must hold from 1 to "
                f"{events.MAX_KINDS} kinds of event. Name another column."
            )
        del found["event"]
    if "movie" in found and "title" not in {*found, *chosen}:
        title = attributes.description(table, found["movie"])
        if title is not None and title not in found.values():
            found["title"] = title
    return found
