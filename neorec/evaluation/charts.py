"""The report's charts, as SVG elements that take the colour of the page's text."""

from io import StringIO
from textwrap import fill
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.colors import TABLEAU_COLORS
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

WIDTH = 3.5  # inches: so narrow that the text stays legible when the chart fills a phone's screen
LINE = 0.19  # inches for a line of text
INK = "#010203"  # stands for the page's text colour until the SVG is written
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # text stays text
    "text.parse_math": False,
    "font.size": 9,
    "figure.constrained_layout.use": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(marker=list("os^D")) * cycler(color=list(TABLEAU_COLORS)),
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], INK),
}


@mpl.rc_context(STYLE)
def bars(rows: pd.DataFrame, metric: str) -> str:
    """A bar from zero for each row's `label`, with its confidence interval as a whisker."""
    labels, rows = [fill(label, 20) for label in rows["label"]], rows.fillna(0)
    lines = max(len(label.splitlines()) for label in labels)
    figure = Figure((WIDTH, LINE * (1 + lines * len(labels))))
    axes = figure.subplots()
    drawn = axes.barh(range(len(rows)), rows[metric], tick_label=labels, xerr=rows[f"{metric}_ci"])
    axes.collections[0].set_color(INK)  # the whiskers
    axes.bar_label(drawn, fmt="%.3f", padding=3)
    axes.set(xticks=[], xlim=0, ylim=(len(labels) - 0.5, -0.5), frame_on=False)
    return _svg(figure)


@mpl.rc_context(STYLE)
def trade_off(points: pd.DataFrame, x: str, y: str) -> str:
    """A point for each row, with the rows of one method joined by a line."""
    figure = Figure((WIDTH, 3))
    axes = figure.subplots()
    for method, rows in points.groupby("method", sort=False):
        axes.plot(rows[x], rows[y], label=fill(str(method), 20))
    axes.set(xlabel=x, ylabel=y)
    axes.grid(color=INK, alpha=0.15)
    figure.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False)
    return _svg(figure)


def _svg(figure: Figure) -> str:
    file = StringIO()
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(file, format="svg", transparent=True, bbox_inches="tight", metadata=no_metadata)
    return "<svg" + file.getvalue().partition("<svg")[2].replace(INK, "currentColor")
