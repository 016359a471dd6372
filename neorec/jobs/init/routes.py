"""The paths in an unknown graph that most likely lead from its users to its movies."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from neorec.database.survey import Join

USERS = "user|customer|client|member|viewer|shopper|buyer|visitor|listener|reader|student|account"
MOVIES = "movie|film|product|item|article|book|song|track|album|artist|game|video|course|recipe"
MIDDLES = "order|basket|cart|invoice|transaction|purchase|session|visit|review|rating|booking"
# Relationship types, from the likeliest goal to the weakest sign of interest.
EVENTS = (
    "buy|bought|purchas|order|transact|book",
    "(?<![a-z])rat|review",
    "like|favou?rit|watch|listen|play|read|enrol",
    "cart|wish|save",
    "view|click|visit|seen",
)
NEGATIVE = "dislik|return|refund|cancel|remov|skip|block|hid|report|recommend|score|predict"


@dataclass(frozen=True, eq=False)
class Route:
    """One relationship from a user to a movie, or two with a node such as an order between them."""

    user: str
    movie: str
    path: str  # as a mapping writes it
    joins: tuple[Join, ...]
    middle: str | None = None

    @property
    def strength(self) -> int:
        """How strong a sign of interest the names suggest, by EVENTS; 0 if none."""
        name = self.path + (self.middle or "")
        found = (len(EVENTS) - i for i, pattern in enumerate(EVENTS) if _matches(name, pattern))
        is_cart = _matches(name, EVENTS[3]) and not _matches(self.path, "buy|bought|purchas")
        return len(EVENTS) - 3 if is_cart else next(found, 0)

    @property
    def plausibility(self) -> float:
        """Names count most. Then comes a relation that is many to many, and then a large one."""
        last = self.joins[-1]
        names = 3 * _matches(self.user, USERS) + 3 * _matches(self.movie, MOVIES)
        names -= 3 * _matches(self.user, MOVIES) + 3 * _matches(self.movie, USERS)
        names -= 3 * (_matches(self.movie, MIDDLES) or _matches(self.user, MIDDLES))
        shared = last.count > 1.2 * max(last.starts, last.ends)
        shape = 2 * shared - self.path.startswith("<") / 2 - (self.middle is not None)
        return names + 2 * (self.strength > 0) + shape + math.log10(last.count) / 10


def events(joins: Sequence[Join], user: str | None, movie: str | None) -> list[Route]:
    """The routes between the likeliest two labels, or those that are given, the goal first."""
    routes = [
        route
        for route in _routes(joins)
        if user in (None, route.user) and movie in (None, route.movie)
        if route.user != route.movie and not _matches(route.path, NEGATIVE)
    ]
    if not routes:
        return []
    best = max(routes, key=lambda route: route.plausibility)
    alike = [x for x in routes if (x.user, x.movie) == (best.user, best.movie)]
    kinds = {x.path: x for x in alike if x is best or x.strength or not x.middle}
    return sorted(kinds.values(), key=lambda route: (-route.strength, -route.plausibility))


def _routes(joins: Sequence[Join]) -> Iterator[Route]:
    hops = [(x.start, ">", x, x.end, x.ends) for x in joins]
    hops += [(x.end, "<", x, x.start, x.starts) for x in joins]
    for user, mark, first, middle, reached in hops:
        path = mark.strip(">") + first.type
        yield Route(user, middle, path, (first,))
        if reached < first.count or middle == user or _matches(middle, MOVIES):
            continue  # An order belongs to one user.
        for start, onward, second, movie, _ in hops:
            if start == middle and second.type != first.type and movie != middle:
                yield Route(user, movie, path + onward + second.type, (first, second), middle)


def _matches(name: str, pattern: str) -> bool:
    return bool(re.search(pattern, name.lower()))
