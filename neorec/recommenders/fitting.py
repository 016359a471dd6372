"""`neorec.fit`."""

from typing import Any

import pandas as pd

from neorec import sources
from neorec.data.dataset import Dataset
from neorec.errors import InvalidInput, option
from neorec.methods.shared import Shared
from neorec.recommenders import named
from neorec.recommenders.fitted import FittedModel


def fit(
    method: named.Choice,
    data: Dataset | pd.DataFrame,
    /,
    *,
    genres: bool | None = None,
    weight: bool | None = None,
    min_rating: float | None = None,
    shared: Shared | None = None,
    earlier: FittedModel | None = None,
    **parameters: Any,
) -> FittedModel:
    """Learn from `data`, and return a model that recommends, explains and finds similar movies.

    Args:
        method: A method's or recommender's name, which takes its parameters from `neorec.toml`;
            or a configured `Method`, or a `Recommender`.
        data: From `neorec.read` or `graph.export`, or a DataFrame of ratings.
        genres: False keeps the walks out of genre nodes.
        weight: True weighs each edge by its rating.
        min_rating: Learn only from ratings of at least this.
        shared: One `Shared(data)` for several fits lets them share work, such as L+.
        earlier: A model of an earlier state of this data. `blend` keeps its heads if they suit.
        parameters: The method's own, which `neorec methods` lists.

    >>> neorec.fit("bpr", neorec.read("demo"), factors=32).recommend("42")
    """
    recommender = named.find(method).with_parameters(**parameters)
    chosen, data = recommender.create(), sources.as_dataset(data)
    data = data.with_options(genres, weight, min_rating)
    if not data.edges.nnz:
        cut = f" at or above {option('min_rating')}. Lower it."
        remedy = cut if len(data.ratings) else ". Load some first."
        raise InvalidInput(f"There are no ratings to learn from{remedy}")
    chosen.require_room(data)
    shared = shared if shared and shared.data is data else Shared(data)
    if earlier and earlier.method == chosen:
        model = chosen.refit(data, shared, earlier.model, earlier.training)
    else:
        model = chosen.fit(data, shared)
    return FittedModel(model, data, recommender.name, chosen)
