"""What is asked of a list of recommendations: its length, its filters and its variety."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from neorec.arguments import checked_length, checked_variety, listed
from neorec.database.session import Row, Session
from neorec.serving import lookup, query

if TYPE_CHECKING:
    from neorec.recommenders.fitted import FittedModel

Years = tuple[int | None, int | None]


@dataclass(frozen=True)
class Wish:
    """Filters apply before the cut, whether Cypher answers or a model does."""

    k: int
    genres: list[str]
    years: Years | None
    excluded: set[str]
    variety: float

    @classmethod
    def checked(
        cls,
        session: Session,
        k: int = 10,
        genre: str | Iterable[str] = (),
        year: int | Years | None = None,
        exclude: str | Iterable[str] = (),
        variety: float = 0,
    ) -> "Wish":
        """From the values as a person gives them, with movies by id or by title."""
        genres = lookup.genres(session, named) if (named := listed(genre)) else []
        years = (year, year) if isinstance(year, int) else year
        excluded = set(map(str, lookup.movies(session, listed(exclude))))
        return cls(checked_length(k), genres, years, excluded, checked_variety(variety))

    def without(self, movies: Iterable[str]) -> "Wish":
        """The same, with these ids excluded too."""
        return replace(self, excluded={*self.excluded, *movies})

    def of_query(self, session: Session, name: str, /, **parameters: Any) -> list[Row]:
        """The first k rows of one of the tour's queries that pass the filters."""
        narrowed = self.genres or self.years
        wanted = 2**31 - 1 if narrowed else self.k + len(self.excluded)
        rows = query.rows(session, name, k=wanted, **parameters)
        rows = [row for row in rows if str(row["movie"]) not in self.excluded]
        if narrowed:
            first, last = self.years or (None, None)
            keys = [row["movie"] for row in rows]
            found = session.read(
                "serve/filter", keys=keys, genres=self.genres, first=first, last=last
            )
            passing = {row["key"] for row in found}
            rows = [row for row in rows if row["movie"] in passing]
        return rows[: self.k]

    def of_model(self, model: "FittedModel", user: str) -> list[Row]:
        """The model's k best movies for `user` that pass the filters."""
        known = model.data.movies.index
        exclude = [movie for movie in self.excluded if movie in known]
        chosen = model.with_variety(self.variety) if self.variety else model
        frame = chosen.recommend(
            [user], self.k, genre=self.genres, year=self.years, exclude=exclude
        )
        return frame.to_dict("records")
