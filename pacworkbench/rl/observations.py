"""What a learner is shown: a vector of features, or a grid of tiles. Both are made from a view."""

from typing import Any

import numpy as np

from ..compiler.jit import compiled
from ..engine.maze import Maze
from ..engine.moves import CHARACTERS, DIRECTIONS, GHOSTS, MOVE_NAMES, PACMAN, UNKNOWN
from ..engine.rules import FULL, RADIUS
from ..engine.tables import TILE, has_pill, has_pill_at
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


def floors_of(mazes: tuple[Maze, ...], shape: tuple[int, ...]) -> np.ndarray:
    """Each maze's channel `floor`. A maze that is not played may be cut off."""
    floors = np.zeros((len(mazes), *shape[1:]), np.uint8)
    for floor, maze in zip(floors, mazes, strict=True):
        columns, rows = ((maze.graph.points[:-1] + TILE // 2) // TILE).T
        fits = (rows < shape[1]) & (columns < shape[2])
        floor[rows[fits], columns[fits]] = 1
    return floors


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
    place = view.maze.nodes[node]
    out[channel, (place.y + TILE // 2) // TILE, (place.x + TILE // 2) // TILE] = 1


@compiled
def _copy(source: Any, target: Any) -> None:
    for tile in range(source.size):
        target.flat[tile] = source.flat[tile]


@compiled
def _mark_node_in_sight(view: View, node: int, out: Any) -> None:
    _mark(view, node, IN_SIGHT, out)
    pill = view.maze.nodes[node].pill
    if has_pill_at(view._game.pills, view.maze, node):
        _mark(view, node, PILL if pill < view.pill_count else POWER_PILL, out)


@compiled
def _mark_all_in_sight(view: View, floor: Any, out: Any) -> None:
    """The tiles in sight and their pills. Line sight needs a look only along the four corridors."""
    maze, here = view.maze, view.node
    if view._sight == FULL:
        _copy(floor, out[IN_SIGHT])
        for pill in range(view.pill_count + view.power_pill_count):
            if has_pill(view._game.pills, pill):
                _mark(
                    view, maze.pill_nodes[pill], PILL if pill < view.pill_count else POWER_PILL, out
                )
    elif view._sight == RADIUS:
        for node in range(view.node_count - 1):
            if view._sees(node):
                _mark_node_in_sight(view, node, out)
    elif here != maze.lair:
        _mark_node_in_sight(view, here, out)
        for move in range(DIRECTIONS):
            node, onward = here, maze.nodes[here].neighbours[move]
            while onward != node and onward != here and view._sees(onward):
                node, onward = onward, maze.nodes[onward].neighbours[move]
                _mark_node_in_sight(view, node, out)


@compiled
def write_grid(view: View, floors: Any, out: Any) -> None:
    """`out` is all 0, and gets a 1 on the tile nearest to each thing in sight."""
    floor = floors[view._game.maze]
    _copy(floor, out[FLOOR])
    _mark_all_in_sight(view, floor, out)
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
