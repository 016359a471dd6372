"""Two kinds of chart as inline SVG, coloured by the page's style sheet."""

import math
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np
import pandas as pd

ROW = 22
LETTER = 6.6  # the width of an average letter, in pixels
LINE = 13


def bars(title: str, labels: Sequence[str], values: pd.Series, margins: pd.Series) -> str:
    """A bar from zero for each label, with its confidence interval as a whisker."""
    width, left = 480, 14 + LETTER * min(max(map(len, labels)), 36)
    values, margins = values.fillna(0), margins.fillna(0)
    scale = (width - left - 50) / ((values + margins).max() or 1)
    marks = []
    for row, (label, value, half) in enumerate(zip(labels, values, margins, strict=True)):
        y = ROW * (row + 0.5)
        low, high = left + scale * max(value - half, 0), left + scale * (value + half)
        marks += [
            _text(left - 8, y, label, "end"),
            f'<rect x="{left:.1f}" y="{y - 7}" width="{scale * value:.1f}" height="14" rx="2"/>',
            f'<path class="whisker" d="M{low:.1f} {y}H{high:.1f}"/>',
            _text(high + 6, y, f"{value:.3f}"),
        ]
    return _figure(title, width, ROW * len(labels), marks)


def trade_off(title: str, points: pd.DataFrame, x: str, y: str) -> str:
    """A point per row, with the rows of one method joined by a line and named once."""
    width, height, left, bottom = 1000, 420, 64, 376
    x_ticks, y_ticks = _ticks(points[x].max()), _ticks(points[y].max())
    across = np.interp(points[x], (0, x_ticks[-1]), (left, width - 110))
    down = np.interp(points[y], (0, y_ticks[-1]), (bottom, 30))
    marks = [_text((left + width - 110) / 2, height - 8, x, "middle"), _text(8, 8, y)]
    for tick, at in zip(x_ticks, np.linspace(left, width - 110, len(x_ticks)), strict=True):
        marks.append(f'<path class="grid" d="M{at:.1f} 30V{bottom}"/>')
        marks.append(_text(at, bottom + 14, f"{tick:g}", "middle"))
    for tick, at in zip(y_ticks, np.linspace(bottom, 30, len(y_ticks)), strict=True):
        marks.append(f'<path class="grid" d="M{left} {at:.1f}H{width - 110}"/>')
        marks.append(_text(left - 8, at, f"{tick:g}", "end"))
    starts = []
    for method, rows in points.groupby("method", sort=False).indices.items():
        corners = " ".join(f"{across[row]:.1f},{down[row]:.1f}" for row in rows)
        marks.append(f'<polyline points="{corners}"/>')
        starts.append((down[rows[0]], across[rows[0]], str(method)))
    for label, at_x, at_y in zip(points["label"], across, down, strict=True):
        marks.append(
            f'<circle cx="{at_x:.1f}" cy="{at_y:.1f}" r="4"><title>{escape(label)}</title></circle>'
        )
    return _figure(title, width, height, [*marks, *_names(starts)])


def _names(points: list[tuple[float, float, str]]) -> Iterator[str]:
    """A name above and beside each point, moved up for as long as it would cover another."""
    placed: list[tuple[float, float, float]] = []
    for y, x, name in sorted(points, reverse=True):
        start, end, level = x + 8, x + 8 + LETTER * len(name), y - 8
        for other_level, other_start, other_end in sorted(placed, reverse=True):
            if abs(level - other_level) < LINE and start < other_end and other_start < end:
                level = other_level - LINE
        placed.append((level, start, end))
        yield _text(start, level, name)


def _ticks(highest: float) -> np.ndarray:
    """Round values from zero to at least `highest`."""
    rough = (highest or 1) / 6
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return step * np.arange(math.ceil((highest or 1) / step) + 1)


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _figure(title: str, width: int, height: int, marks: Sequence[str]) -> str:
    return (
        f"<figure><figcaption>{escape(title)}</figcaption>"
        f'<svg viewBox="0 0 {width} {height}" role="img" aria-label="{escape(title)}">'
        f"{''.join(marks)}</svg></figure>"
    )
