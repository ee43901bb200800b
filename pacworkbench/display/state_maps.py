"""Merged states on the maze."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ..engine.maze import MazeLike, built_in_mazes
from ..engine.tables import TILE
from .board import LIGHT, board
from .stills import TILE_SQUARE, chosen_maze, draw_maze
from .style import COLOURS, axes, styled


@styled
def merged_states(
    states: pd.DataFrame, *, maze: MazeLike | int | None = None, ax: Axes | None = None
) -> Axes:
    """`Segmentation.states` on a maze. Touching states differ in colour; lone cells are dots."""
    maze = chosen_maze(int(states["maze"].iloc[0]) if maze is None else maze, built_in_mazes())
    states = states[states["maze"] == maze.id]
    ax = axes(ax, (3.8, 4.3))
    draw_maze(ax, maze, LIGHT)
    places, labels = board(maze).nodes[states["cell"].to_numpy(int)], states["state"].to_numpy()
    touching = abs(places[:, None] - places).max(axis=2) <= TILE
    merged, colours = states["state"].duplicated(keep=False).to_numpy(), np.full(len(states), -1)
    for label in np.unique(labels[merged]):
        beside = colours[touching[labels == label].any(axis=0)]
        colours[labels == label] = min(
            range(6), key=lambda c: ((beside == c).sum(), (colours == c).sum())
        )
    fills = [COLOURS[colour] for colour in colours[merged]]
    ax.add_collection(
        PolyCollection(places[merged, None] + TILE_SQUARE, fc=fills, lw=0), autolim=False
    )
    ax.plot(*places[~merged].T, ".", color=LIGHT["pill"], markersize=2)
    ax.set_title(f"{len(np.unique(labels))} states", fontsize="medium")
    return ax
