"""A mapping for a graph that neorec has not seen, from its labels, types and some of its values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from neorec.data import scale as scales
from neorec.data.remarks import REPEATED_SHARE
from neorec.data.scale import Scale
from neorec.database import survey, values
from neorec.database.mapping import USER_ATTRIBUTES, Mapping
from neorec.database.session import Session, Transaction
from neorec.database.statements import Generic
from neorec.database.survey import Join, Samples
from neorec.errors import InvalidInput, NotFound, option
from neorec.jobs.init import routes
from neorec.jobs.init.routes import Route

GENRES = "genre|categor|department|topic"
PROSE = "plot|description|overview|synopsis|summary|abstract|tagline|text|body|content"
TIMES = (
    "timestamp|ts|time|date|at|when",
    r"(order|purchase|created|event)\w*",
    r"\w*(date|time|at)",
)
NOT_CONTENT = r".*(id|key|url|poster|image|picture|photo|link)s?|cluster|pagerank"


class Entry(NamedTuple):
    """One line of a mapping. One that is not `active` is only a suggestion."""

    key: str
    value: Any
    comment: str
    active: bool = True


def propose(session: Session) -> list[Entry]:
    """The entries of a mapping for this graph. A `user` or `movie` that is configured is kept."""
    given = session.configured
    user, movie = (getattr(given, x) if x in given.given else None for x in ("user", "movie"))

    def look(tx: Transaction) -> list[Entry]:
        if not (joins := survey.joins(tx)):
            raise NotFound("The graph has no relationships. Load data with `neorec load`.")
        if not (events := routes.events(joins, user, movie)):
            raise NotFound(
                f"Nothing leads from users to movies. The graph has: {', '.join(map(str, joins))}."
            )
        return list(_Proposal(tx, joins, events).entries())

    return session.transact(look, write=False)


@dataclass(frozen=True)
class _Proposal:
    tx: Transaction
    joins: Sequence[Join]
    events: Sequence[Route]

    def entries(self) -> Iterator[Entry]:
        user, movie = self.events[0].user, self.events[0].movie
        of_users, of_movies = (survey.properties(self.tx, label) for label in (user, movie))
        yield Entry("user", user, f"Who gets recommendations: {self._count(user):,} nodes.")
        yield Entry("user_key", self._key(user, of_users, "user_key"), "What identifies one.")
        yield Entry("movie", movie, f"What is recommended: {self._count(movie):,} nodes.")
        key = self._key(movie, of_movies, "movie_key")
        yield Entry("movie_key", key, "What identifies one.")
        used = {key}
        for entry, patterns in (
            ("title", ["title", "name", r"\w*(title|name)"]),
            ("year", [r"\w*year"]),
        ):
            if name := _named(of_movies, patterns):
                used.add(name)
                yield Entry(entry, name, f"Its {entry}.")
        yield from self._events()
        yield from self._links(user, movie)
        yield from _content({x: of_movies[x] for x in of_movies if x not in used})
        if names := [x for x in _learnable(of_users) if x not in USER_ATTRIBUTES]:
            comment = "These stay in the database unless you turn this on."
            yield Entry("user_attributes", names, comment, active=False)

    def _count(self, label: str) -> int:
        return self.tx.run(Generic("graph/count-nodes", label))[0]["nodes"]

    def _key(self, label: str, samples: Samples, entry: str) -> str:
        """The property that most nodes have and none share, of those with a likely name first."""
        patterns = [
            re.escape(_normalized(label)) + "(id|key|code)",
            "id|uuid|sku|key",
            r"\w*(id|code)",
        ]
        likely = [x for p in [*patterns, ".*"] for x in samples if re.fullmatch(p, _normalized(x))]
        for name in dict.fromkeys(likely):
            if {type(value) for value in samples[name]} in ({str}, {int}):
                row = self.tx.run(Generic("survey/key", label, name))[0]
                if row["present"] == row["different"] > 0.9 * self._count(label):
                    return name
        raise NotFound(
            f"No property tells the :{label} nodes apart. Give each a unique id, or name other "
            f"nodes with {option('mapping', {entry.removesuffix('_key'): 'LABEL'})}."
        )

    def _events(self) -> Iterator[Entry]:
        goal, paths = self.events[0], [route.path for route in self.events]
        comment = "What users do. The first is predicted, and the others are evidence."
        if paths[1:]:
            yield Entry("rated", paths, comment)
        else:
            yield Entry("rated", goal.path, "What users do, which is to be predicted.")
        samples: Samples = {}
        for route in reversed(self.events):  # The goal's properties win.
            samples |= survey.properties(self.tx, route.middle) if route.middle else {}
            for join in route.joins:
                samples |= join.properties
        numeric = [x for x in samples if _parses(values.numbers, samples[x])]
        patterns = [f".*({each.pattern}).*" for each in (scales.STAR_NAMES, scales.COUNT_NAMES)]
        rating = _named(numeric, [*patterns, "score|weight|value"])
        timed = [x for x in samples if x != rating and _parses(values.seconds, samples[x])]
        if timestamp := _named(timed, TIMES):
            yield Entry("timestamp", timestamp, "When it happened.")
        tx = replace(self.tx, mapping=Mapping(user=goal.user, movie=goal.movie, rated=goal.path))
        has_stars = False
        if rating:
            yield Entry("rating", rating, "Its value.")
            valued = replace(tx, mapping=replace(tx.mapping, rating=rating))
            found = np.array(valued.run("meaning/some-values")[0]["values"], float)
            has_stars = Scale.likeliest(found, rating).has_stars
            yield _scale(found if len(found) else values.numbers(samples[rating], rating), rating)
        row = tx.run("survey/repeats")[0]
        share = 1 - row["pairs"] / max(row["events"], 1)
        comment = f"Whether to offer what a user has had before: {share:.0%} of events repeat."
        yield Entry("repeats", share >= REPEATED_SHARE and not has_stars, comment)

    def _links(self, user: str, movie: str) -> Iterator[Entry]:
        used = {join.type for route in self.events for join in route.joins} | {"TAGGED"}
        people = {user, *(route.middle for route in self.events)}
        # What several movies share says that they are alike. A picture or a review of one does not.
        shared = [
            (join, other)
            for join in self.joins
            for end, other, reached in [
                (join.start, join.end, join.ends),
                (join.end, join.start, join.starts),
            ]
            if end == movie and other != movie and join.type not in used and reached < join.count
        ]
        social = {join.type for join, other in shared if other in people}
        shared = [(join, other) for join, other in shared if join.type not in social]
        links = {join.type for join, _ in shared}
        for join, other in shared:
            name = _named(survey.properties(self.tx, other), ["name", r"\w*(name|title)"])
            if join.start == movie and name and re.search(GENRES, other.lower()):
                links.remove(join.type)
                yield Entry("genre", other, "Categories, to learn from and to filter by.")
                yield Entry("genre_key", name, "A category's name.")
                yield Entry("in_genre", join.type, "What leads to them.")
                break
        links |= {
            f"{join.type}>{up.type}"
            for join, other in shared
            for up in self.joins
            if up.start == up.end == other
            and re.search("parent|sub|part|child_of|in", up.type.lower())
        }
        if links:
            yield Entry("links", sorted(links), "What else movies have in common.")
        among = {x.type for x in self.joins if x.start == x.end == user}
        if friends := sorted(x for x in among - used if not re.search(routes.NEGATIVE, x.lower())):
            yield Entry("friends", friends, "What joins users to each other.")


def _scale(found: np.ndarray, name: str) -> Entry:
    """A scale that is in doubt is left for a person to settle."""
    comment = 'What the values mean: stars such as "1..5", or "counts", or "none".'
    try:
        return Entry("scale", str(Scale.decided(found, name)), comment)
    except InvalidInput:
        return Entry("scale", str(Scale.likeliest(found, name)), f"Check this. {comment}", False)


def _content(samples: Samples) -> Iterator[Entry]:
    prose = [x for x in samples if re.search(PROSE, x.lower()) and isinstance(samples[x][0], str)]
    if prose:
        yield Entry("text", prose, "Prose, by which a new movie finds its neighbours.")
    if names := [name for name in _learnable(samples) if name not in prose]:
        yield Entry("movie_attributes", names, "To learn from, and to filter by.")


def _learnable(samples: Samples) -> list[str]:
    """Numbers, truth values, lists, and text with few different values."""
    return [
        name
        for name, found in samples.items()
        if not re.fullmatch(NOT_CONTENT, _normalized(name))
        if all(isinstance(value, bool | int | float | list) for value in found)
        or (all(isinstance(x, str) for x in found) and 1 < len(set(found)) <= len(found) / 4)
    ]


def _named(names: Iterable[str], patterns: Iterable[str]) -> str | None:
    """The first name that fits the earliest pattern."""
    fitting = (x for pattern in patterns for x in names if re.fullmatch(pattern, _normalized(x)))
    return next(fitting, None)


def _normalized(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _parses(reader: Any, found: list[Any]) -> bool:
    try:
        reader(found, "")
    except InvalidInput:
        return False
    return not isinstance(found[0], bool)
