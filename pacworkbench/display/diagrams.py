"""A state machine with how it was used."""

import itertools

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch

from .style import COLOURS, INK, axes, styled

_RADIUS = 0.36
_BEND = 0.2


@styled
def state_machine(usage: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Time in each state and counts of transitions, from `StateMachine.usage`."""
    ax = axes(ax, (4.8, 4.0))
    angles = np.pi / 2 + 2 * np.pi * np.arange(len(usage)) / len(usage)
    centres = np.column_stack([np.cos(angles), np.sin(angles)])
    circles = [Circle(centre, _RADIUS, linewidth=1.5) for centre in centres.tolist()]
    for number, (circle, row) in enumerate(zip(circles, usage.itertuples(), strict=True)):
        colour = COLOURS[number % len(COLOURS)]
        circle.set(facecolor=(colour, 0.15), edgecolor=colour)
        ax.add_patch(circle)
        x, y = centres[number]
        ax.text(x, y + 0.09, str(row.state), weight="bold", size=10, ha="center")
        share = f"{row.time_percent:.1f}%\nof the time"
        ax.text(x, y + 0.02, share, ha="center", va="top")

    counts = usage.filter(like="to_").to_numpy()
    for source, target in itertools.permutations(range(len(usage)), 2):
        start, end, count = centres[source], centres[target], counts[source, target]
        arrow = FancyArrowPatch(
            start,
            end,
            patchA=circles[source],
            patchB=circles[target],
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={_BEND}",
            mutation_scale=13,
            color=INK,
            linewidth=0.6 + 2 * (count / max(counts.max(), 1)) ** 0.5,
            alpha=1 if count else 0.25,
        )
        ax.add_patch(arrow)
        dx, dy = end - start
        x, y = (start + end) / 2 + _BEND / 2 * np.array([dy, -dx])
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        ax.text(x, y, f"{count:,}", ha="center", va="center", bbox=box)
    (left, bottom) = centres.min(axis=0) - 0.42
    (right, top) = centres.max(axis=0) + 0.42
    ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    return ax
