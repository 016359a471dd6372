"""Which file of a folder is which, and the columns of MovieLens files, which have no header."""

import re
from collections.abc import Sequence
from dataclasses import replace

from neorec.errors import InvalidInput
from neorec.sources.files import File, is_readme
from neorec.sources.formats import SUFFIXES
from neorec.sources.genres import MOVIELENS
from neorec.sources.table import Table

STEMS = {
    "ratings": "ratings rating u.data interactions user_artists user_ratedmovies",
    "movies": "movies movie u.item items products films artists",
    "users": "users user u.user customers",
    "genres": "genres movie_genres",
    "links": "links link",
    "tags": "tags tag",
    "friends": "friends user_friends friendships",
}
RECBOLE = {"ratings": ".inter", "movies": ".item", "users": ".user"}
SPLIT = "train valid validation test"

OCCUPATIONS_1M = (
    "other,academic/educator,artist,clerical/admin,college/grad student,customer service,"
    "doctor/health care,executive/managerial,farmer,homemaker,K-12 student,lawyer,programmer,"
    "retired,sales/marketing,scientist,self-employed,technician/engineer,tradesman/craftsman,"
    "unemployed,writer"
)
RATING_FILES = r"u\.data|u[1-5ab]\.(base|test)|ratings\.dat|r[1-5ab]\.(train|test)"

# The kind of table, its file's name, its columns, and how many of them it must have.
HEADERLESS = [
    ("ratings", RATING_FILES, "user movie rating timestamp", 3),
    ("movies", r"u\.item", f"movie title released videoReleased url unknown {MOVIELENS}", 24),
    ("movies", r"movies\.dat", "movie title genres", 2),
    ("users", r"u\.user", "user age gender occupation zip", 5),
    ("users", r"users\.dat", "user gender age occupation zip", 5),
    ("users", r"users\.dat", "user twitterId", 2),
    ("tags", r"tags\.dat", "user movie tag timestamp", 4),
]


def sort_files(source: str, files: Sequence[File]) -> dict[str, list[File]]:
    """The files of a folder or archive by the kind of table that they hold."""
    found = {kind: _named(files, stems) for kind, stems in STEMS.items()}
    if any(file.name.endswith(RECBOLE["ratings"]) for file in files):
        for kind, suffix in RECBOLE.items():
            found[kind] = found[kind] or [file for file in files if file.name.endswith(suffix)]
    for kind, candidates in found.items():
        if len(candidates) > 1:
            names = " and ".join(file.name for file in candidates)
            raise InvalidInput(f"In {source}, {names} could each hold the {kind}. Keep only one.")
    found["ratings"] = found["ratings"] or _named(files, SPLIT)
    if not found["ratings"]:
        taken = [file for candidates in found.values() for file in candidates]
        others = [file for file in files if file not in taken and _is_table(file)]
        parts = _numbered_parts(others)
        if len(others) != 1 and not parts:
            listing = ", ".join(file.name for file in files[:20]) or "no files"
            raise InvalidInput(
                f"Which file holds the ratings? {source} has {listing}. "
                "Give that file's path, or call it ratings.csv."
            )
        found["ratings"] = parts or others
    return found


def _numbered_parts(files: Sequence[File]) -> list[File]:
    """Files whose names differ only in a number, if they are all there is or are named ratings."""
    series: dict[str, list[File]] = {}
    for file in files:
        series.setdefault(re.sub(r"[-_. ]*(?:part[-_]?)?\d+", "", file.name), []).append(file)
    named = [name for name in series if name.split(".")[0] in STEMS["ratings"].split()]
    candidates = named or list(series)
    return series[candidates[0]] if len(candidates) == 1 else []


def _is_table(file: File) -> bool:
    known = file.name.endswith(SUFFIXES) or re.fullmatch(RATING_FILES, file.name)
    return bool(known) and not is_readme(file.name)


def _named(files: Sequence[File], stems: str) -> list[File]:
    names = {stem + suffix for stem in stems.split() for suffix in ("", *SUFFIXES)}
    return [file for file in files if file.name in names]


def with_known_header(table: Table, kind: str, name: str) -> Table:
    """A headerless MovieLens table with its columns named, or RecBole's with its genres apart."""
    if table.header:
        for column, title in enumerate(table.header):
            if re.fullmatch("(?:class|genres?):token_seq", title):
                barred = table.distinct(column)[1].str.replace(" ", "|")
                header = [*table.header[:column], "genres", *table.header[column + 1 :]]
                return replace(table.rewritten(column, barred), header=header)
        return table
    # A separator at the end of each line makes a last column with nothing in it.
    width = len(table.columns)
    used = width - (not any(table.columns[-1][:1000].to_pylist()))
    for layout_kind, pattern, names, fewest in HEADERLESS:
        header = names.split()
        # Hardly anything but a MovieLens file is separated by `::`.
        known = re.fullmatch(pattern, name) or (table.separator == "::" and "dat" in pattern)
        if layout_kind == kind and known and width >= fewest and used <= len(header):
            return _with_occupations(replace(table, header=[*header, ""][:width]))
    return table


def _with_occupations(table: Table) -> Table:
    """MovieLens 1M numbers its occupations, and names them only in its README."""
    if table.header is None or table.header[1:4] != ["gender", "age", "occupation"]:
        return table
    names = {str(code): name for code, name in enumerate(OCCUPATIONS_1M.split(","))}
    return table.rewritten(3, table.distinct(3)[1].replace(names))
