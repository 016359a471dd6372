"""What the service takes and gives, as OpenAPI describes it. The names are Python's keywords."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from neorec.arguments import listed

MOST_ROWS = 1_000
MOST_OFFSET = 10_000
MOST_NAMES = 1_000  # in one list of movies
MOST_RULES = 50  # genres, or conditions

Text = Annotated[str, Field(max_length=1_000)]
Names = Annotated[list[Text], BeforeValidator(listed), Field(max_length=MOST_NAMES)]
Rules = Annotated[list[Text], BeforeValidator(listed), Field(max_length=MOST_RULES)]
Length = Annotated[int, Field(ge=1, le=MOST_ROWS, description="How many rows.")]
Movie = Annotated[Text, Field(description="A movie's id or title.")]
Method = Annotated[Text | None, Field(description="Default: blend, or the best one scored.")]


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    def keywords(self) -> dict[str, Any]:
        return dict(self)


class Person(Parameters):
    user: Text | None = Field(None, description="A user's id.")
    liked: Names = Field([], description="With no user: movies that someone likes.")
    visit: Names = Field([], description="The movies being looked at now, in order.")


class Recommend(Person):
    k: Length = 10
    method: Method = None
    offset: int = Field(0, ge=0, le=MOST_OFFSET, description="How many rows to skip.")
    genre: Rules = Field([], description="Only these genres.")
    year: Annotated[list[int | Text | None], BeforeValidator(listed)] = Field(
        [], max_length=2, description="1994, 1990-1999, 1990- or -1999; or the first and last."
    )
    where: Rules = Field([], description="Conditions on the movies' properties, as in price<20.")
    among: Names | None = Field(None, description="Order only these candidates.")
    exclude: Names = Field([], description="Not these movies.")
    words: bool = Field(False, description="Add `reason`: the chief one, in words.")
    variety: float = Field(0, ge=0, le=1, description="Trade accuracy for less popular movies.")

    def keywords(self) -> dict[str, Any]:
        year = "-".join("" if end is None else str(end) for end in self.year)
        return dict(self) | {"year": year or None}


class Explain(Person):
    movie: Movie
    method: Method = None


class Audience(Parameters):
    movie: Movie
    k: Length = 10
    method: Method = None


class Similar(Audience):
    where: Rules = Field([], description="Conditions on the movies' properties, as in price<20.")


class History(Parameters):
    user: Text
    k: Length = 100
    method: Method = None


class Search(Parameters):
    movie: Names = Field([], description="These ids.")
    title: Text = Field("", description="With no ids: part of a title. The most rated come first.")
    k: Length = 10
    method: Method = None


class Neighbour(BaseModel):
    movie: str
    title: str
    rank: int
    score: float | None
    method: str


class Offer(Neighbour):
    user: str
    because: list[str]
    reason: str | None = None


class Contribution(BaseModel):
    part: str
    kind: str
    movie: str | None
    title: str | None
    contribution: float
    method: str
    score: float
    reason: str | None


class Prospect(BaseModel):
    user: str
    rank: int
    score: float
    method: str


class Described(BaseModel):
    movie: str
    title: str
    year: int | None
    genres: list[str]


class Event(Described):
    event: str
    stars: bool = Field(description="Whether the rating is stars, and no count.")
    rating: float | None
    timestamp: float | None


class Mistake(BaseModel):
    detail: str
