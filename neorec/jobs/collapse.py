"""Refusing, before any write, to replace good lists by those of a broken import."""

import math
from typing import NoReturn

from neorec.database.scores import fingerprints, runs
from neorec.database.session import Row, Session
from neorec.errors import InvalidInput, option

KEPT = 0.5  # the share of the last run's data, and of its quality, that a run must keep
LEAD_KEPT = 0.25  # and of a clear lead over popularity
CLEAR_LEAD = 1.25  # times popularity's quality
STANDARD_ERRORS = 3  # A smaller fall may be chance.


def refuse_lost_data(session: Session, name: str, ratings: int, raters: int) -> None:
    """Raise if over half of the last complete run's ratings, or of its raters, are gone."""
    if not (last := _last(session, name)):
        return
    saved = fingerprints.saved(session, last)
    for what, then, now in (
        ("ratings", last["ratings"], ratings),
        ("users with a rating", len(saved.totals) if saved else 0, raters),
    ):
        if now < KEPT * then:
            _refuse(f"The graph has {now:,} {what}, and had {then:,} at {name}'s last run.")


def refuse_lost_quality(session: Session, name: str, run: Row) -> None:
    """Raise if validation finds a model far worse than the last, or no better than popularity."""
    last = _last(session, name)
    if not (last and "quality" in last and "quality" in run):
        return
    then, now = last["quality"], run["quality"]
    lead_then, lead_now = then - last["popularQuality"], now - run["popularQuality"]
    halved = now < KEPT * then
    caught_up = then > CLEAR_LEAD * last["popularQuality"] and lead_now < LEAD_KEPT * lead_then
    # The variance of a user's nDCG is taken as half of the most that its mean allows.
    variance = sum(x["quality"] * (1 - x["quality"]) / x["validatedUsers"] for x in (last, run)) / 2
    if (halved or caught_up) and then - now > STANDARD_ERRORS * math.sqrt(variance):
        _refuse(
            f"{name}'s nDCG@10 on held-out ratings fell from {then:.3f} to {now:.3f}, and "
            f"popularity's went from {last['popularQuality']:.3f} to {run['popularQuality']:.3f}."
        )


def _last(session: Session, name: str) -> Row | None:
    return next((x for x in runs.named_here(session, name) if x["status"] == "complete"), None)


def _refuse(finding: str) -> NoReturn:
    raise InvalidInput(
        f"{finding} That looks like a broken import or setting, so no list was changed. "
        f"If it is right, pass {option('force', True)}."
    )
