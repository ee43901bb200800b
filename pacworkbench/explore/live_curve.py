"""A run's history as SVG: cheap to redraw, safe on any thread, and in the theme's colours."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from .panel import data_image

_WIDTH, _HEIGHT = 520, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 505, 28, 258
_SERIES = {"mean": ("#2E93D1", "none"), "best": ("#E07B28", "5 3")}  # legible on light and dark


def _text(x: float, y: float, text: str, anchor: str = "middle", extra: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {extra}>{text}</text>'


def live_curve(history: pd.DataFrame | None, generations: int, picked: int | None = None) -> str:
    """Each generation's mean and best score, on an axis of `generations`."""
    last = max(generations, 1)
    span = (0, 5000) if history is None else (history["best"].min() - 1, history["mean"].max() + 1)
    levels = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True).tick_values(*span))

    def x(generation: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * generation / last

    def y(score: float) -> float:
        return float(np.interp(score, levels[[0, -1]], [_BOTTOM, _TOP]))

    parts = [
        _text((_LEFT + _RIGHT) / 2, _HEIGHT - 6, "Generation"),
        _text(-(_TOP + _BOTTOM) / 2, 12, "Pac-Man's score", extra='transform="rotate(-90)"'),
    ]
    for level in levels:
        parts.append(f'<path d="M{_LEFT} {y(level):.0f}H{_RIGHT}" stroke="#8884"/>')
        parts.append(_text(_LEFT - 6, y(level) + 4, f"{level:,.0f}", "end"))
    marks = MaxNLocator(8, steps=[1, 2, 5, 10], integer=True).tick_values(0, last)
    parts += [_text(x(mark), _BOTTOM + 17, f"{mark:.0f}") for mark in marks if mark <= last]
    if picked is not None:
        parts.append(f'<path d="M{x(picked):.1f} {_TOP}V{_BOTTOM}" stroke="currentColor"/>')
    for number, (name, (colour, dashes)) in enumerate(_SERIES.items()):
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        key = _RIGHT - 140 + 75 * number
        parts += [f'<path d="M{key} 10h22" {pen}/>', _text(key + 27, 14, name.title(), "start")]
        if history is not None:
            points = " ".join(f"{x(n):.1f},{y(score):.1f}" for n, score in enumerate(history[name]))
            parts.append(f'<polyline points="{points}" {pen}/>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="100%" '
        'font-family="system-ui, sans-serif" font-size="12" fill="currentColor" '
        f'role="img" aria-label="Scores by generation">{"".join(parts)}</svg>'
    )


def curve_image(curve: str) -> str:
    """A curve as an image, which cannot follow the theme and so is grey."""
    grey = curve.replace("currentColor", "#808080")
    return data_image(grey.encode(), "svg+xml", "Scores by generation", _WIDTH)
