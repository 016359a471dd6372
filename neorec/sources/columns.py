"""What each column means: by its usual names, by a known layout, or because the user says so."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from neorec.arguments import listed
from neorec.errors import InvalidInput, option
from neorec.sources.header import plain
from neorec.sources.table import Table


def _id_names(nouns: str) -> list[str]:
    """Groups of names, the likeliest first: `user_id` is the id even beside `user`."""
    return [
        " ".join(noun + ending for noun in nouns.split() for ending in endings)
        for endings in (("id", "ids", "key", "no", "number", "idx"), ("", "s"))
    ]


USER = [*_id_names("user customer viewer member reviewer visitor client account"), "uid username"]
MOVIE = [
    *_id_names("movie item product film artist book track song article"),
    "iid sku asin isbn stockcode productcode itemcode",
    "parentasin animeid gameid businessid videoid",
]
TITLE = ["title movietitle filmtitle primarytitle moviename itemname productname artistname"]
DETAILS = {
    "title": TITLE,
    "year": ["year releaseyear movieyear startyear"],
    "genres": ["genres genre", "categories category"],
}

# For each kind of table, its roles and their usual names. Of two groups the earlier wins.
ROLES: dict[str, dict[str, list[str]]] = {
    "ratings": {
        "user": USER,
        "movie": MOVIE,
        "rating": [
            "rating ratings stars userrating bookrating movierating starrating overall",
            "score weight",
            "plays playcount count quantity qty",
        ],
        "timestamp": [
            "timestamp ts unixtime unixreviewtime datetime ratedat ratingtimestamp",
            "date daterated ratingdate createdat watchedat",
            "time",
            "eventtime invoicedate orderdate purchasedate transactiondate reviewdate",
        ],
        "event": ["event eventtype eventname", "action behavior behaviour behaviortype"],
        **DETAILS,
    },
    "movies": {
        "movie": [*MOVIE[:1], "id", *MOVIE[1:]],
        **DETAILS,
        "title": [*TITLE, "name", "movie film"],
        "imdbId": ["imdbid imdb tconst"],
        "tmdbId": ["tmdbid tmdb"],
    },
    "users": {
        "user": [*USER[:1], "id", *USER[1:]],
        "age": ["age"],
        "gender": ["gender sex"],
        "occupation": ["occupation"],
        "zip": ["zip zipcode postcode postalcode"],
    },
    "genres": {"movie": MOVIE, "genres": [*DETAILS["genres"], "name genrename"]},
    "friends": {
        "user": [*USER, "source from follower followerid user1 userid1"],
        "friend": [*_id_names("friend followee"), "target to follows user2 userid2"],
    },
}
ROLES["tags"] = {"movie": MOVIE, "tag": ["tag tags"]}
ROLES["tags"] |= {role: ROLES["ratings"][role] for role in ("user", "timestamp")}
ROLES["links"] = {role: ROLES["movies"][role] for role in ("movie", "imdbId", "tmdbId")}
ID_ROLES = ("user", "movie", "friend")
CONTENT = ("text", "links", "vectors")  # roles in the movies table that several columns may have
SYNONYMS = {"item": "movie", "genre": "genres", "weight": "rating", "time": "timestamp"}
SYNONYMS |= {"vector": "vectors", "embedding": "vectors", "link": "links"}

Roles = Mapping[str, Sequence[str]]
Given = Mapping[str, str | int | Sequence[str]]


def usual_names(roles: Roles) -> set[str]:
    return {name for groups in roles.values() for group in groups for name in group.split()}


@dataclass
class Choices:
    """The columns that the user has named, by (kind of table, role). The kind "" means any.

    `used` holds the keys that have been found in a table so far.
    """

    given: dict[tuple[str, str], str]
    used: set[tuple[str, str]] = field(default_factory=set)

    @classmethod
    def of(cls, columns: Given | None) -> "Choices":
        roles = {role.lower(): role for kind in (*ROLES.values(), CONTENT) for role in kind}
        given = {}
        for key, name in (columns or {}).items():
            kind, _, role = key.lower().rpartition(".")
            role = roles.get(role) or SYNONYMS.get(role, role)
            if role in CONTENT and kind in ("", "movies"):
                kind = "movies"
            elif role not in (ROLES.get(kind, ()) if kind else roles.values()):
                raise InvalidInput(
                    f"{key} is not a role. Choose from: {', '.join(roles.values())}; "
                    f"for one table only, write for example {_choice('movies.movie', 'NAME')}."
                )
            given[kind, role] = ",".join(map(str, listed(name))).strip()
        return cls(given)

    @property
    def names(self) -> set[str]:
        return {plain(name) for name in self.given.values()}

    def for_ratings(self) -> "Choices":
        """Only the choices that any table of ratings needs."""
        given = {
            ("", role): name
            for (scope, role), name in sorted(self.given.items())
            if scope in ("", "ratings") and role in ROLES["ratings"] and role not in DETAILS
        }
        return Choices(given)

    def find(self, table: Table, kind: str) -> dict[str, int | None]:
        """The chosen column of each role in this table; None where the role is switched off."""
        found: dict[str, int | None] = {}
        for (scope, role), name in sorted(self.given.items()):
            if scope not in ("", kind) or role not in ROLES[kind]:
                continue
            # With no kind of table given, a number is a column of the role's usual table.
            first = next(each for each in ROLES if role in ROLES[each])
            usual_table = scope or ("movies" if role in DETAILS else first)
            column = _column(table, name, numbered=usual_table == kind)
            if column is not None or not name:
                found[role] = column
                self.used.add((scope, role))
            elif usual_table == kind and (scope or role not in DETAILS):
                raise _no_column(table, name)
        return found

    def content(self, table: Table) -> dict[str, list[int]]:
        """The chosen columns of each role in `CONTENT`, in a table of movies."""
        found: dict[str, list[int]] = {}
        for role in (role for role in CONTENT if ("movies", role) in self.given):
            self.used.add(("movies", role))
            found[role] = []
            for name in filter(None, map(str.strip, self.given["movies", role].split(","))):
                if (column := _column(table, name, numbered=True)) is None:
                    raise _no_column(table, name)
                found[role].append(column)
        return found

    def check_used(self) -> None:
        """Refuse a choice that no table had a column for."""
        if unused := [key for key in self.given if key not in self.used]:
            role, name = unused[0][1], self.given[unused[0]]
            raise InvalidInput(f"No table has a column {name!r}. Correct {_choice(role, name)}.")


def _choice(role: str, column: str | int) -> str:
    return option("columns", {role: column})


def _column(table: Table, name: str, numbered: bool) -> int | None:
    """The column of exactly this name, or of a like one, or if `numbered` of this number."""
    for spelling in (str, plain):
        names = [spelling(title) for title in table.header or ()]
        if name and spelling(name) in names:
            return names.index(spelling(name))
    if numbered and name.isdecimal() and 1 <= int(name) <= len(table.columns):
        return int(name) - 1
    return None


def assign(table: Table, roles: Roles, chosen: Mapping[str, int | None]) -> dict[str, int]:
    """The column of each role that has one: those `chosen`, then by the header's names."""
    found = {role: column for role, column in chosen.items() if column is not None}
    if len(set(found.values())) < len(found) and found.get("movie", -1) != found.get("title"):
        raise InvalidInput(f"{option('columns')} gives one column of {table.path} two roles.")
    # Exports append a type or unit to a name, as in `user_id:token` and `Rating (1-5)`.
    names = [plain(re.sub(r"(?<=.)[:(\[].*", "", name)) for name in table.header or ()]
    for role in (role for role in roles if role not in chosen):
        for group in map(str.split, roles[role]):
            fits = [i for i, name in enumerate(names) if name in group and i not in found.values()]
            if len(fits) > 1:
                raise InvalidInput(
                    f"In {table.path}, columns {' and '.join(map(table.label, fits))} could each "
                    f"be the {role}. Which is it? Answer with {_choice(role, fits[0] + 1)}, say."
                )
            if fits:
                found[role] = fits[0]
                break
    return found


def require(table: Table, kind: str, found: Mapping[str, int], needed: Sequence[str]) -> None:
    """Ask for the needed roles that have no column."""
    if not (lacking := [role for role in needed if role not in found]):
        return
    scope = "" if kind == "ratings" else f"{kind}."
    if table.header:
        problem = "has no column with a usual name for that"
        answer: dict[str, str | int] = {scope + role: "NAME" for role in lacking}
    else:
        problem = "has no header"
        roles = list(ROLES[kind])[: min(4, max(len(table.columns), len(needed)))]
        answer = {scope + role: number for number, role in enumerate(roles, 1)}
    raise InvalidInput(
        f"Which column is the {' and which the '.join(lacking)}? {table.path} {problem}. "
        f"{_listing(table)} Answer with, for example: {option('columns', answer)}"
    )


def _no_column(table: Table, name: str) -> InvalidInput:
    return InvalidInput(f"{table.path} has no column {name!r}. {_listing(table)}")


def _listing(table: Table) -> str:
    if table.header or not len(table):
        return f"Its columns are: {', '.join(map(table.label, range(len(table.columns))[:40]))}."
    cells = (f"{i + 1}: {str(cells[0])[:30]!r}" for i, cells in enumerate(table.columns[:10]))
    return f"Its first row holds {', '.join(cells)}."
