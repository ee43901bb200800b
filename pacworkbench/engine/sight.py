"""The four kinds of sight."""

from .jit import compiled
from .maze import Maze, manhattan
from .moves import DOWN, LEFT, RIGHT, UP
from .rules import FULL, LINE, RADIUS
from .state import Character


@compiled
def visible(maze: Maze, sight: int, limit: int, viewer: Character, node: int) -> bool:
    if sight == FULL:
        return True
    if sight == RADIUS:
        return manhattan(maze, viewer.node, node) <= limit
    dx = maze.nodes[node].x - maze.nodes[viewer.node].x
    dy = maze.nodes[node].y - maze.nodes[viewer.node].y
    if dx * dy != 0:
        return False
    span = abs(dx + dy)
    if (span != maze.distance[viewer.node, node]) | (span > limit):
        return False
    if sight == LINE or span == 0:
        return True
    return viewer.last_move == (UP if dy < 0 else RIGHT if dx > 0 else DOWN if dy > 0 else LEFT)
