"""The result of `evaluate` as one HTML page, with no script and nothing to fetch."""

import pandas as pd

from neorec.evaluation import tables


def html_report(results: pd.DataFrame, title: str = "Evaluation") -> str:
    """The page, as text, for the `results` that `evaluate` returned, under the heading `title`.

    >>> page = html_report(neorec.evaluate(data, ["lplus", "popular"]), "Two methods")
    """
    # Jinja and matplotlib are slow to import, and an evaluation with no report needs neither.
    from jinja2 import Environment, PackageLoader

    from neorec.evaluation import charts

    variety = results.get("variety", pd.Series(0, results.index))
    labels = results["method"] + variety.map(lambda v: f", variety {v:g}" if v else "")
    ranked = tables.best_first(results.assign(label=labels))
    templates = Environment(loader=PackageLoader("neorec.evaluation", "."), autoescape=True)
    return templates.get_template("report.html").render(
        results.attrs, title=title, results=results, ranked=ranked, charts=charts, tables=tables
    )
