"""What a learner is shown: a vector of features, or a grid of tiles. Both are made from a view."""

from typing import Any

import numpy as np

from ..compiler.jit import compiled
from ..engine.maze import Maze
from ..engine.moves import CHARACTERS, DIRECTIONS, GHOSTS, MOVE_NAMES, PACMAN, UNKNOWN
from ..engine.tables import TILE
from ..engine.tick import EDIBLE_TIMES, LIVES
from ..engine.view import View

_WAYS = [name.lower() for name in MOVE_NAMES[:DIRECTIONS]]
_THING = ["visible", "dx", "dy", "distance", *(f"way_{way}" for way in _WAYS)]
_BODY = [*(f"heading_{way}" for way in _WAYS), "edible_time", "in_lair"]
_OWN = ["x", "y", *(f"legal_{way}" for way in _WAYS), "lives", "pills_left", "power_pills_left"]
_ITEMS = ("pill", "power_pill", "fruit")
FEATURES = [
    *_OWN,
    *(f"{who}_{name}" for who in CHARACTERS for name in _THING + _BODY),
    *(f"{item}_{name}" for item in _ITEMS for name in _THING),
]
CHANNELS = ["floor", "in_sight", "pill", "power_pill", "fruit", "me", "pacman", "hunter", "edible"]
FLOOR, IN_SIGHT, PILL, POWER_PILL, FRUIT, ME, PACMAN_CHANNEL, HUNTER, EDIBLE = range(len(CHANNELS))

_LEGAL = _OWN.index("legal_up")
_LIVES = _OWN.index("lives")
_FIRST_BODY = len(_OWN)
_THING_SIZE, _BODY_SIZE = len(_THING), len(_THING + _BODY)
_FIRST_ITEM = FEATURES.index("pill_visible")
_LONGEST_EDIBLE = int(EDIBLE_TIMES[0])


def grid_shape(mazes: list[Maze]) -> tuple[int, int, int]:
    """Channels, rows and columns, with room for the largest maze."""
    corner = np.max([maze.graph.points.max(axis=0) for maze in mazes], axis=0)
    columns, rows = ((corner + TILE // 2) // TILE + 1).tolist()
    return len(CHANNELS), rows, columns


@compiled
def _locate(view: View, node: int, unit: float, out: Any, start: int) -> None:
    if node == UNKNOWN:
        return
    (x, y) = view.position(node)
    (my_x, my_y) = view.position(view.node)
    out[start] = 1
    out[start + 1] = (x - my_x) * unit
    out[start + 2] = (y - my_y) * unit
    out[start + 3] = min(view.distance_to(node) * unit / 2, 1)
    way = view.towards(node)
    if way < DIRECTIONS and node != view.node:
        out[start + 4 + way] = 1


@compiled
def write_features(view: View, unit: float, out: Any) -> None:
    """Lengths are times `unit`. Whatever is out of sight stays 0."""
    for entry in range(len(out)):
        out[entry] = 0
    x, y = view.position(view.node)
    out[0], out[1] = x * unit, y * unit
    for move in range(DIRECTIONS):
        out[_LEGAL + move] = view.legal_set >> move & 1
    out[_LIVES] = view.lives / (LIVES + 1)
    out[_LIVES + 1] = view.pills_left / max(view.pill_count, 1)
    out[_LIVES + 2] = view.power_pills_left / max(view.power_pill_count, 1)
    for who in range(len(CHARACTERS)):
        other = view.pacman if who == PACMAN else view.ghost(who)
        if other.visible:
            start = _FIRST_BODY + who * _BODY_SIZE
            _locate(view, other.node, unit, out, start)
            if other.last_move < DIRECTIONS:
                out[start + _THING_SIZE + other.last_move] = 1
            out[start + _BODY_SIZE - 2] = min(other.edible_time / _LONGEST_EDIBLE, 1)
            out[start + _BODY_SIZE - 1] = other.lair_time > 0
    _locate(view, view.nearest_pill(False), unit, out, _FIRST_ITEM)
    _locate(view, view.nearest_power_pill(), unit, out, _FIRST_ITEM + _THING_SIZE)
    _locate(view, view.fruit, unit, out, _FIRST_ITEM + 2 * _THING_SIZE)


@compiled
def _mark(view: View, node: int, channel: int, out: Any) -> None:
    x, y = view.position(node)
    out[channel, (y + TILE // 2) // TILE, (x + TILE // 2) // TILE] = 1


@compiled
def write_grid(view: View, out: Any) -> None:
    """`out` is all 0, and gets a 1 on the tile nearest to each thing in sight."""
    for node in range(view.node_count - 1):
        _mark(view, node, FLOOR, out)
        if view.sees(node):
            _mark(view, node, IN_SIGHT, out)
    for number in range(view.pill_count + view.power_pill_count):
        if view.sees_pill_number(number):
            channel = PILL if number < view.pill_count else POWER_PILL
            _mark(view, view.maze.pill_nodes[number], channel, out)
    if view.fruit != UNKNOWN:
        _mark(view, view.fruit, FRUIT, out)
    if view.lair_time == 0:
        _mark(view, view.node, ME, out)
    if view.pacman.visible:
        _mark(view, view.pacman.node, PACMAN_CHANNEL, out)
    for number in range(GHOSTS):
        ghost = view.ghost(number)
        if ghost.edible or ghost.dangerous:
            _mark(view, ghost.node, EDIBLE if ghost.edible else HUNTER, out)
