"""What a person should be told about how their events were understood."""

from collections.abc import Mapping

import numpy as np

from neorec.data.dataset import Dataset
from neorec.progress import log

# `repeats` is suggested once this share of the goal's events, and this many, are repeats.
REPEATED_SHARE = 0.1
MIN_REPEATS = 20


def describe(data: Dataset) -> list[str]:
    """Short phrases on the kinds of event, and on what the values mean."""
    events, phrases = data.events.latest(), []
    if events.kinds:
        kind = data.events.kind
        counts = [len(data.events)] if kind is None else np.bincount(kind, None, len(events.kinds))
        kinds = [f"{count:,} {name}" for name, count in zip(events.kinds, counts, strict=True)]
        phrases.append(", ".join([f"{kinds[0]} (the goal)", *kinds[1:]]))
    if events.rating is not None:
        marked = events.scale.off_scale(events.rating)
        odd = {
            "are marked as not rated": np.count_nonzero(events.rating[marked] <= 0),
            "are above the scale": np.count_nonzero(events.rating[marked] > 0),
            "show no interest": np.count_nonzero(~events.interested),
        }
        phrases.append(f"values are {events.scale.description}")
        phrases += [f"{count:,} {what}" for what, count in odd.items() if count]
    return phrases + ["repeats count"] * data.repeats


def warn(data: Dataset, options: Mapping[str, str]) -> None:
    """Warn of ratings above the scale, and of many repeated events when `repeats` is off.

    `options` says how the reader would set the "scale" and turn on "repeats".
    """
    events, scale = data.events, data.events.scale
    if scale.has_stars and events.rating is not None and (odd := events.rating > scale.high).any():
        first = odd.argmax()
        log.warning(
            f"User {data.users[events.user[first]]!r} gives movie "
            f"{data.movies[events.movie[first]]!r} {events.rating[first]:g}, but the ratings are "
            f"{scale.description}. Those above the scale, {odd.sum():,} in all, count as watched "
            f"with no stars. Correct them, or state the scale with {options['scale']}."
        )
    if data.repeats or scale.has_stars or events is data.ratings:
        return
    goals = np.count_nonzero(events.is_goal)
    if (repeated := goals - len(data.ratings)) >= max(REPEATED_SHARE * goals, MIN_REPEATS):
        log.warning(
            f"{repeated / goals:.0%} of the events repeat an earlier one, but no user is offered "
            f"what they have had before. To allow that, add {options['repeats']}."
        )
