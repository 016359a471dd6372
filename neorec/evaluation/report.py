"""The result of `evaluate` as one HTML page, with no script and nothing to fetch."""

from collections.abc import Mapping
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import pandas as pd

from neorec.evaluation import charts, tables


def html_report(results: pd.DataFrame, title: str = "Evaluation") -> str:
    """The page for a frame that `evaluate` returned."""
    about = results.attrs
    k = about["cutoffs"][0]
    results = results.assign(label=_labels(results))
    ranked = tables.best_first(results)
    metrics = {f"ndcg@{k}": f"nDCG@{k}", "agreement": "Degree of agreement"}
    metrics |= {f"recall@{k}": f"Recall@{k}", "map": "Mean average precision"}
    settings = {
        "split": f"seed={about['seed']}",
        "graph": _assignments(about["options"]),
        **{name: _assignments(values) for name, values in about["parameters"].items() if values},
        **{name: f"Left out. {reason}" for name, reason in about["refused"].items()},
    }
    page = Template((files("neorec.evaluation") / "report.html").read_text("utf-8"))
    return page.substitute(
        title=escape(title),
        caption=escape(tables.caption(results)),
        verdict=escape(_verdict(ranked, k)),
        bars="".join(
            charts.bars(heading, list(ranked["label"]), ranked[name], ranked[f"{name}_ci"])
            for name, heading in metrics.items()
        ),
        trade_off=charts.trade_off("Accuracy against variety", results, "coverage", f"ndcg@{k}"),
        tables="".join(
            f"<h2>{escape(heading)}</h2>{table.to_html(index=False, border=0)}"
            for heading, table in tables.tables(results)
        ),
        settings="".join(
            f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in settings.items()
        ),
        k=k,
    )


def _labels(results: pd.DataFrame) -> pd.Series:
    if "variety" not in results:
        return results["method"]
    return results["method"] + results["variety"].map(lambda v: f", variety {v:g}" if v else "")


def _verdict(ranked: pd.DataFrame, k: int) -> str:
    best, rest = ranked.iloc[0], ranked.iloc[1:]
    if rest.empty:
        return f"{best['label']} has an nDCG@{k} of {best[f'ndcg@{k}']:.3f}."
    close = "; ".join(rest["label"][~(rest["p_value"] < 0.05)])
    lead = f"Too close to tell apart from it: {close}" if close else "It leads every other row"
    return (
        f"{best['label']} has the highest nDCG@{k}, {best[f'ndcg@{k}']:.3f}. "
        f"{lead} (paired t-test, at 5%)."
    )


def _assignments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())
