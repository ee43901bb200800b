"""The maze with its tiles coloured: heat maps, and merged states."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm
from matplotlib.ticker import LogLocator

from ..engine.maze import Maze, MazeLike, built_in_mazes, tables_of
from ..engine.moves import LEVEL, PACMAN, UPRIGHT
from ..engine.state import eaten
from ..engine.tables import TILE
from ..errors import InputError, each, unknown
from .board import LIGHT, board
from .stills import draw_maze
from .style import COLOURS, axes, styled

if TYPE_CHECKING:
    from ..arena.replay import Replay

_SQUARE = 2.05 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


def _chosen_maze(maze: MazeLike | int, numbered: Sequence[Maze]) -> Maze:
    if not isinstance(maze, int | np.integer):
        return Maze.of(maze)
    if maze not in range(len(numbered)):
        raise InputError(f"maze should be from 0 to {len(numbered) - 1}, or a pw.Maze, not {maze}")
    return numbered[maze]


def tile_counts(
    replays: Iterable["Replay"], what: Literal["visits", "deaths"], maze: Maze
) -> tuple[np.ndarray, np.ndarray]:
    """The tiles of a maze, as x and y, and Pac-Man's ticks or deaths on each, per game."""
    if what not in ("visits", "deaths"):
        raise unknown("heat map", what, ("visits", "deaths"))
    nodes = board(maze).nodes[:-1]
    counts, games = np.zeros(len(nodes)), 0
    for games, replay in enumerate(each(replays), 1):  # noqa: B007
        states = replay.states
        if what == "deaths":  # a death puts her back at the start, so look one tick earlier
            states = states[:-1][eaten(states)[1:, PACMAN]]
        visited = states["pacman"]["node"][
            np.array([m == maze for m in replay.mazes])[states["maze"]]
        ]
        counts += np.bincount(visited, minlength=len(nodes))
    # Round along the corridor only, since some lie off the tile grid.
    along = tables_of((maze,))[0]["nodes"]["exits"][: len(nodes), None] & [LEVEL, UPRIGHT] != 0
    tiles, tile_of = np.unique(
        np.where(along, (nodes + TILE // 2) // TILE * TILE, nodes), axis=0, return_inverse=True
    )
    return tiles, np.bincount(tile_of, counts) / games


@styled
def maze_heat_map(
    replays: Iterable["Replay"],
    what: Literal["visits", "deaths"] = "visits",
    *,
    maze: MazeLike | int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Where in one maze Pac-Man spends her time, or where she dies. Empty tiles stay white."""
    replays = iter(each(replays))
    if (first := next(replays, None)) is None:
        raise InputError("replays: there are none; a generator can be used only once")
    maze = _chosen_maze(maze, first.mazes)
    tiles, counts = tile_counts(itertools.chain([first], replays), what, maze)
    ax = axes(ax, (4.7, 4.3))
    draw_maze(ax, maze, LIGHT)
    least = counts[counts > 0].min(initial=1)
    norm = LogNorm(least, counts.max(initial=10 * least))  # or one hot spot would hide the rest
    cells = PolyCollection(tiles[counts > 0, None] + _SQUARE, cmap="YlOrRd", norm=norm, lw=0)
    cells.set_array(counts[counts > 0])
    ax.add_collection(cells, autolim=False)
    ticks = LogLocator(subs=(1, 2, 5))
    label = f"{'Ticks' if what == 'visits' else 'Deaths'} on the tile, per game"
    bar = ax.figure.colorbar(cells, ax=ax, label=label, shrink=0.8, ticks=ticks, format="{x:g}")
    bar.outline.set_visible(False)
    bar.minorticks_off()
    return ax


@styled
def merged_states(
    states: pd.DataFrame, *, maze: MazeLike | int | None = None, ax: Axes | None = None
) -> Axes:
    """`Segmentation.states` on a maze. Touching states differ in colour; lone cells are dots."""
    maze = _chosen_maze(int(states["maze"].iloc[0]) if maze is None else maze, built_in_mazes())
    states = states[states["maze"] == maze.id]
    ax = axes(ax, (3.8, 4.3))
    draw_maze(ax, maze, LIGHT)
    places = board(maze).nodes[states["cell"].to_numpy(int)]
    labels = states["state"].to_numpy()
    touching = abs(places[:, None] - places).max(axis=2) <= TILE
    merged = states["state"].duplicated(keep=False).to_numpy()
    colours = np.full(len(states), -1)
    for label in np.unique(labels[merged]):
        beside = colours[touching[labels == label].any(axis=0)]
        colours[labels == label] = min(
            range(6), key=lambda c: ((beside == c).sum(), (colours == c).sum())
        )
    fills = [COLOURS[colour] for colour in colours[merged]]
    ax.add_collection(PolyCollection(places[merged, None] + _SQUARE, fc=fills, lw=0), autolim=False)
    ax.plot(*places[~merged].T, ".", color=LIGHT["pill"], markersize=2)
    ax.set_title(f"{len(np.unique(labels))} states", fontsize="medium")
    return ax
