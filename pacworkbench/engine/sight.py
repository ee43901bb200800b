"""The four kinds of sight."""

from functools import cache
from typing import Any

import numba
import numpy as np

from ..compiler.jit import compiled, entry_point
from ..compiler.records import layout, numba_type
from .moves import DOWN, LEFT, RIGHT, UP
from .rules import FULL, LINE, RADIUS, SIGHTS
from .state import Character
from .tables import MazeTables, distance, manhattan


@compiled
def visible(maze: MazeTables, sight: int, limit: int, viewer: Character, node: int) -> bool:
    if sight == FULL:
        return True
    if sight == RADIUS:
        return manhattan(maze, viewer.node, node) <= limit
    if not maze.lines[viewer.node] & maze.lines[node]:
        return False
    here, there = maze.nodes[viewer.node], maze.nodes[node]
    dx, dy = there.x - here.x, there.y - here.y
    span = abs(dx + dy)
    if dx * dy != 0 or span > limit or span != distance(maze, viewer.node, node):
        return False
    if sight == LINE or span == 0:
        return True
    return viewer.last_move == (UP if dy < 0 else RIGHT if dx > 0 else DOWN if dy > 0 else LEFT)


def _mark_visible(maze: MazeTables, sight: int, limit: int, viewers: Any, seen: Any) -> None:
    for row in range(len(viewers)):
        for node in range(maze.node_count):
            seen[row, node] = visible(maze, sight, limit, viewers[row], node)


@cache
def _compiled_marker(maze: np.dtype) -> Any:
    viewers, seen = numba_type(Character)[::1], numba.bool_[:, ::1]
    signature = numba.void(numba.from_dtype(maze), numba.int64, numba.int64, viewers, seen)
    return entry_point(_mark_visible, signature, "the sight overlay", __name__)


def visible_nodes(maze: Any, sight: str, limit: int, nodes: Any, last_moves: Any) -> np.ndarray:
    """For each viewer's node and last move, a row that says which nodes are visible."""
    viewers = np.zeros(len(nodes), layout(Character))
    viewers["node"], viewers["last_move"] = nodes, last_moves
    seen = np.zeros((len(nodes), len(maze["nodes"])), bool)
    _compiled_marker(maze.dtype)(maze, SIGHTS.index(sight), limit, viewers, seen)
    return seen
