"""What the values of events mean: stars on a scale, counts, or nothing."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from neorec.errors import InvalidInput, option
from neorec.storable import Storable

STAR_NAMES = re.compile("rating|stars|overall|vote|thumb|grade|liked?$")
COUNT_NAMES = re.compile(
    "(?<!ac)(?<!dis)count|plays|playtime|quantity|qty|units|clicks|(?<!re)views|visits|listens"
    "|purchases|amount|frequency|hours|minutes|seconds|duration"
)
USUAL_TOPS = (1, 5, 10, 100)
PLACEHOLDERS = (-999, -99, 99, 999)  # as surveys write "no answer"
OUTLIER_SHARE = 0.005  # this share of the values may lie off the scale without moving it
FEW = 20  # with fewer values than this, none is an outlier, and the top mark may be unused
UPPER_HALF = 0.3  # stars crowd the upper half of their scale, and counts crowd at 1


@dataclass(frozen=True)
class Scale(Storable, stored_as="scale"):
    """`meaning` is "stars", "counts" or "none". It is written `1..5`, `counts` or `none`.

    A value off a scale of stars, such as 0 or -1 for "not rated", is an event without stars.
    A count of 0 or less, such as a return, shows no interest.
    """

    meaning: str = "none"
    low: float = 0.0
    high: float = 0.0
    stated: bool = field(default=False, compare=False)  # by a person, and not decided from values

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """The scale that `str` writes as this text."""
        written = str(text).strip().lower()
        if written in ("counts", "none"):
            return cls(written, stated=True)
        number = r"([-+]?\d{1,9}(?:\.\d{1,9})?)"
        found = re.fullmatch(rf"{number} *\.\. *{number}", written)
        if not (found and float(found[2]) > max(float(found[1]), 0)):
            raise InvalidInput(
                f"A scale is a range such as 1..5 or -10..10, or counts, or none, not {text!r}."
            )
        return cls("stars", float(found[1]), float(found[2]), stated=True)

    @classmethod
    def likeliest(cls, values: np.ndarray | None, name: str = "rating") -> "Scale":
        """The best reading of a column, from its name and the bulk of its values."""
        return _candidates(values, name)[0]

    @classmethod
    def decided(cls, values: np.ndarray | None, name: str, stated_in: str = "scale") -> "Scale":
        """`likeliest`, or a refusal if two readings are likely. `stated_in` names the option."""
        first, *others = _candidates(values, name)
        if not others:
            return first
        choices = [
            option(stated_in, str(each) if stated_in == "scale" else {"scale": str(each)})
            for each in (first, *others)
        ]
        raise InvalidInput(
            f"The values of {name} could be {first.description} or {others[0].description}, and "
            f"the wrong guess would reverse the lists. Say which: {' or '.join(choices)}."
        )

    def __str__(self) -> str:
        return f"{self.low:g}..{self.high:g}" if self.has_stars else self.meaning

    @property
    def description(self) -> str:
        if self.has_stars:
            return f"stars from {self.low:g} to {self.high:g}"
        return "counts" if self.meaning == "counts" else "plain events"

    @property
    def has_stars(self) -> bool:
        return self.meaning == "stars"

    def off_scale(self, values: np.ndarray) -> np.ndarray:
        """A mask of the values outside a scale of stars. On 1..5, 0.5 is inside and 0 outside."""
        outside = (values > self.high) | ((values < self.low) & (values <= 0))
        return outside & self.has_stars

    def shares(self, values: np.ndarray) -> np.ndarray:
        """Stars from 0, the worst, to 1, the best; NaN for any other value."""
        if not self.has_stars:
            return np.full(len(values), np.nan)
        shares = (values - self._zero) / (self.high - self._zero)
        shares[self.off_scale(values)] = np.nan
        return shares

    def stars(self, shares: np.ndarray | float) -> np.ndarray:
        """The values that have these shares."""
        values = self._zero + np.multiply(shares, self.high - self._zero)
        return np.where(self.off_scale(values), self.low, values)

    @property
    def _zero(self) -> float:
        return min(self.low, 0)


COUNTS, NO_SCALE = Scale("counts"), Scale()


def _candidates(values: np.ndarray | None, name: str) -> list[Scale]:
    """The likely meanings of a column, the likeliest first."""
    if values is None:
        return [NO_SCALE]
    name = re.sub(r"[\W_]", "", name.casefold())
    if COUNT_NAMES.search(name):
        return [COUNTS]
    tally = pd.Series(values, copy=False).value_counts(sort=False).sort_index()
    answers = tally[~tally.index.isin(PLACEHOLDERS)]
    if len(answers) > 1 and abs(_without_outliers(answers).index).max() <= 10:
        tally = answers
    if len(tally) < 2:
        return [NO_SCALE]
    bulk = _without_outliers(tally)
    low, high = bulk.index[[0, -1]]
    if high <= 1 and tally[tally.index <= 1].index.isin([-1, 0, 1]).all():
        return [Scale("stars", -1, 1) if -1 in tally.index else COUNTS]
    if high > USUAL_TOPS[-1] or low < -USUAL_TOPS[-1]:
        return [COUNTS]
    negative = bulk[bulk.index < 0]
    if len(negative) > 1 or low < -1 or (low < 0 and high <= 1):
        reach = np.ceil(max(-low, high))
        reach = reach if reach <= 10 else 100
        signed = Scale("stars", -reach, reach)
        if STAR_NAMES.search(name) or negative.sum() > bulk.sum() / 5:
            return [signed]
        return [COUNTS] if high > -2 * low else [signed, COUNTS]
    return _unsigned(bulk[bulk.index > 0], tally.get(0.0, 0), name)


def _without_outliers(tally: pd.Series) -> pd.Series:
    """The counts of the values, less rare values that lie beyond the scale of the rest."""
    total = tally.sum()
    rare = max(OUTLIER_SHARE * total, 1 if total >= FEW else 0)
    top = next((top for top in USUAL_TOPS if tally[tally.index > top].sum() <= rare), np.inf)
    bottom = next((x for x in (0, -1, -10) if tally[tally.index < x].sum() <= rare), -np.inf)
    bulk = tally[(tally.index >= bottom) & (tally.index <= top)]
    return bulk if len(bulk) else tally


def _unsigned(positive: pd.Series, zeros: int, name: str) -> list[Scale]:
    """Stars or counts, by where the positive values crowd."""
    if positive.empty:
        return [COUNTS]
    top, total = _top(positive), positive.sum()
    if positive[positive.index >= top / 2].sum() < UPPER_HALF * total:
        # Mostly low values are counts, unless they could be the stars of harsh raters.
        harsh = STAR_NAMES.search(name) and total >= FEW and positive.argmax() > 0 and top <= 10
        return [Scale("stars", 1, top), COUNTS] if harsh else [COUNTS]
    stars = Scale("stars", min(positive.index[0], 1) if top > 1 else 0, top)
    # Counts, and weights for kinds of event, are commonest at their lowest.
    falling = positive.argmax() == 0 and positive.iloc[0] > 2 * positive.iloc[1:].max()
    if not STAR_NAMES.search(name) and (falling or "weight" in name):
        return [COUNTS] if positive.argmax() == 0 or top not in (5, 10) else [stars, COUNTS]
    if falling and total >= FEW and positive.is_monotonic_decreasing and len(positive) > 2:
        return [stars, COUNTS]
    if not zeros:
        return [stars]
    # A real worst mark is about as rare as the marks next to it. "Not rated" is far commoner.
    from_zero, poorest = Scale("stars", 0, top), positive[positive.index <= top / 5].sum()
    if zeros > 3 * poorest:
        return [stars]
    return [from_zero, stars] if zeros > max(1.5 * poorest, FEW) and top > 1 else [from_zero]


def _top(positive: pd.Series) -> float:
    """A usual top, or a lower whole number where many stop, as for four stars or seven points."""
    usual = next(top for top in USUAL_TOPS if positive.index[-1] <= top)
    total, halves = positive.sum(), (positive.index % 1 == 0.5).any()
    # The highest value that is not an outlier.
    last = positive.index[positive[::-1].cumsum()[::-1] > OUTLIER_SHARE * total][-1]
    enough_values = total >= 2 * FEW or (halves and last == 4 and total > 5)
    could_be_top = last % 1 == 0 and 3 <= last <= 20 and positive[last] >= total / 20
    return float(last if enough_values and could_be_top and last not in (8, 9) else usual)
