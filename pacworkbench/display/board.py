"""The shapes and colours of the game, shared by the browser's player and Matplotlib's stills."""

from functools import lru_cache
from typing import Any, NamedTuple

import contourpy
import numpy as np
from scipy import ndimage

from ..engine.maze import Maze
from ..engine.moves import CHARACTERS, GHOSTS
from ..engine.state import NEVER
from ..engine.tables import TILE
from ..engine.tick import FLASH_TIME

# Lengths are in the maze's steps.
RADIUS = 2.9  # of a character
_CORRIDOR = 3  # from its centre line to a wall
_ZOOM = 2  # samples a step when tracing walls

DARK: dict[str, Any] = {
    "floor": "#070B1A",
    "wall": "#16214D",
    "edge": "#4C6FE8",
    "pill": "#F4DCC0",
    "text": "#E8ECFA",
    "fruit": "#E8304F",
    "stalk": "#4FBF5A",
    # In the order of the characters; then an edible ghost, and a flashing one.
    "characters": ["#F2453D", "#FFA3D7", "#3FDDE8", "#FFA53D", "#FFE338", "#3353FF", "#F2F4FF"],
}
LIGHT = DARK | {
    "floor": "#FFFFFF",
    "wall": "#E9ECF3",
    "edge": "#A3ACC2",
    "pill": "#5A6070",
    "text": "#333333",
    "characters": ["#DC3028", "#F07FBE", "#17B4C4", "#F08C1A", "#F2C200", "#2744E0", "#B4BCE6"],
}
EDIBLE, FLASHING = len(CHARACTERS), len(CHARACTERS) + 1
ABSENT = 255  # the look of a ghost that takes no part in a scenario
FAINT = 0.3


def _ghost_outline() -> np.ndarray:
    dome = np.linspace(np.pi, 2 * np.pi, 21)
    hem = np.linspace(1, -1, 31)
    x = np.concatenate([np.cos(dome), hem])
    y = np.concatenate([np.sin(dome), 0.86 - 0.14 * np.cos(3 * np.pi * hem)])
    return (RADIUS * np.column_stack([0.95 * x, y])).round(2)


GHOST_OUTLINE = _ghost_outline()


class Board(NamedTuple):
    bounds: tuple[int, int, int, int]  # left, top, right, bottom
    walls: list[np.ndarray]  # closed outlines; holes run the other way round
    nodes: np.ndarray  # x and y, the lair last
    pill_nodes: np.ndarray
    ordinary_pills: int
    seats: np.ndarray  # where each ghost waits in the lair
    housed: bool  # otherwise they wait, faint, on their starts


@lru_cache(32)
def board(maze: Maze) -> Board:
    graph = maze.graph
    points, corners = graph.points, graph.points[:-1]
    if graph.house:
        centre, half = np.reshape(graph.house, (2, 2))
        corners = np.vstack([corners, centre - half + 2, centre + half - 2])
        pitch = min(2 * RADIUS + 0.2, (2 * half[0] - 2 * RADIUS) / (GHOSTS - 1))
        seats = centre + np.outer(np.arange(GHOSTS) - (GHOSTS - 1) / 2, [pitch, 0])
    else:
        seats = points[graph.ghost_starts]
    # A tunnel runs out through the edge; elsewhere there is a wall all round.
    tunnels = (abs(points[graph.neighbours] - points[:, None]) > 1).any(axis=(0, 1))
    margin = 2 + TILE * ~tunnels
    bounds = (*(corners.min(axis=0) - margin).tolist(), *(corners.max(axis=0) + margin).tolist())
    pills = np.array(graph.pills + graph.power_pills, int)
    walls = _walls(points[:-1], graph.house, bounds)
    return Board(bounds, walls, points, pills, len(graph.pills), seats, bool(graph.house))


def _walls(
    points: np.ndarray, house: tuple[int, ...] | None, bounds: tuple[int, ...]
) -> list[np.ndarray]:
    """Widen the corridors on a fine grid, blur it to round the corners, and trace what is left."""
    margin = 2 * TILE
    left, top, right, bottom = bounds
    x = np.arange((left - margin) * _ZOOM, (right + margin) * _ZOOM + 1) / _ZOOM
    y = np.arange((top - margin) * _ZOOM, (bottom + margin) * _ZOOM + 1)[:, None] / _ZOOM
    floor = np.zeros((len(y), len(x)), bool)
    floor[*((points - (x[0], y[0, 0])) * _ZOOM).astype(int).T[::-1]] = True
    floor = ndimage.maximum_filter(floor, 2 * _CORRIDOR * _ZOOM + 1)
    if house:
        floor |= (abs(x - house[0]) <= house[2]) & (abs(y - house[1]) <= house[3])
    floor |= (x <= left) | (x >= right) | (y <= top) | (y >= bottom)
    smooth = ndimage.gaussian_filter(floor.astype(float), 0.55 * _ZOOM)
    outlines: Any = contourpy.contour_generator(x, y[:, 0], smooth).lines(0.5)
    return [_corners(outline.round(2)) for outline in outlines]


def _corners(outline: np.ndarray) -> np.ndarray:
    """Drop the points that lie along a straight wall."""
    before = np.roll(outline, 1, axis=0)
    after = np.roll(outline, -1, axis=0)
    return outline[~((before == outline) & (outline == after)).any(axis=1)]


def bodies(states: np.ndarray) -> np.ndarray:
    """[tick, character]: the records of the four ghosts, then Pac-Man's."""
    return np.column_stack([states["ghosts"], states["pacman"]])


def looks(characters: np.ndarray) -> np.ndarray:
    """Which of a palette's `characters` colours each of `bodies` wears."""
    time = characters["edible_time"]
    flashing = (time < FLASH_TIME) & (time // 5 % 2 == 0)
    own = np.where(characters["lair_time"] == NEVER, ABSENT, np.arange(len(CHARACTERS)))
    return np.where(time == 0, own, np.where(flashing, FLASHING, EDIBLE))
