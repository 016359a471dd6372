"""The result of `evaluate` as text for people: a caption and a few narrow tables."""

import math
from collections.abc import Iterator

import pandas as pd

from neorec.evaluation.metrics import AT_CUTOFF


def caption(results: pd.DataFrame) -> str:
    """What was tested, and on what."""
    about = results.attrs
    sizes = ", ".join(f"{size:,} {name}" for name, size in about["data"].items())
    return (
        f"{sizes}. Split: {about['split']}.\n"
        f"Tested on the {about['relevant']} movies of {results['users'].max():,} users; "
        "± is the 95% confidence interval over users."
    )


def tables(results: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Titled tables of at most 100 characters across, the best method first."""
    first, *others = results.attrs["cutoffs"]
    results = best_first(results)
    keys = results.filter(["method", "variety"])

    def with_margins(*names: str) -> pd.DataFrame:
        return keys.assign(**{name: _intervals(results, name) for name in names})

    yield "Accuracy", with_margins("agreement", "map", *(f"{name}@{first}" for name in AT_CUTOFF))
    for k in others:
        yield f"Accuracy at {k}", with_margins(*(f"{name}@{k}" for name in AT_CUTOFF))
    best = results.index[0]
    columns = {
        "gap": _intervals(results, "gap").mask(results.index == best, "best"),
        "p": results["p_value"].map(_p_value).mask(results.index == best, ""),
        **{name: results[name].map(_figure) for name in ("coverage", "popularity")},
        **{name: results[name].map("{:.2f}".format) for name in ("fit_seconds", "rank_seconds")},
    }
    yield f"Gap to the best ndcg@{first}, variety and cost", keys.assign(**columns)


def best_first(results: pd.DataFrame) -> pd.DataFrame:
    return results.sort_values("gap", ascending=False, kind="stable")


def _intervals(results: pd.DataFrame, name: str) -> pd.Series:
    margins = results[f"{name}_ci"].map(lambda half: "" if math.isnan(half) else f"±{half:.3f}")
    return results[name].map(_figure) + margins


def _figure(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.3f}"


def _p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else _figure(value)
