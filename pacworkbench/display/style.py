"""The one style of every figure. It never changes Matplotlib's global settings."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib.axes import Axes

P = ParamSpec("P")
R = TypeVar("R")

# Okabe and Ito's palette for colour-blind readers, without its yellow, which fades on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", "--", ":", "-.")
INK = "#333333"
SEQUENTIAL = "cividis"
STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "figure.dpi": 110,
    "figure.figsize": (6.4, 3.8),
    "font.size": 9,
    "grid.color": "#E4E4E4",
    "legend.frameon": False,
    "lines.linewidth": 1.5,
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "text.parse_math": False,  # users' text stays text
}


def styled(plot: Callable[P, R]) -> Callable[P, R]:
    @wraps(plot)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> R:
        # Loads the backend first: leaving the context would undo a notebook's inline set-up.
        plt.draw_if_interactive()
        with mpl.rc_context(STYLE):
            return plot(*args, **kwargs)

    return in_style


def axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    return ax or plt.subplots(figsize=size)[1]
