"""A maze as the tables that the compiled game reads."""

from typing import Annotated, Any

from .jit import compiled, layout
from .moves import DIRECTIONS, LEVEL, UPRIGHT

MAX_NODES = 1408
MAX_PILLS = 256
PILL_WORDS = MAX_PILLS // 64
NO_PILL = -1
TILE = 4  # steps


class Node:
    x: Annotated[int, "i2"]
    y: Annotated[int, "i2"]
    # Where each direction leads; to the node itself where there is a wall.
    neighbours: Annotated[Any, ("u2", DIRECTIONS)]
    pill: Annotated[int, "i2"]
    exits: Annotated[int, "u1"]  # a set of moves
    junction: Annotated[bool, "?"]


class Maze:
    """Pills share one numbering: the ordinary ones, then the power pills."""

    node_count: Annotated[int, "i8"]
    pill_count: Annotated[int, "i8"]  # ordinary pills only
    power_pill_count: Annotated[int, "i8"]
    pacman_start: Annotated[int, "u2"]
    ghost_start: Annotated[int, "u2"]
    lair: Annotated[int, "u2"]
    all_pills: Annotated[Any, ("i8", PILL_WORDS)]  # a set of pills
    pill_nodes: Annotated[Any, ("u2", MAX_PILLS)]
    nodes: Annotated[Any, (layout(Node), MAX_NODES)]
    distance: Annotated[Any, ("i2", (MAX_NODES, MAX_NODES))]
    # For each node: every pill, nearest first, and the set of those in a straight line from it.
    pills_by_distance: Annotated[Any, ("u2", (MAX_NODES, MAX_PILLS))]
    pills_in_line: Annotated[Any, ("i8", (MAX_NODES, PILL_WORDS))]


MAZE = layout(Maze)


@compiled
def has_pill(pills: Any, pill: int) -> bool:
    return (pills[pill >> 6] >> (pill & 63)) & 1 == 1


@compiled
def remove_pill(pills: Any, pill: int) -> None:
    pills[pill >> 6] &= ~(1 << (pill & 63))


@compiled
def manhattan(maze: Maze, a: int, b: int) -> int:
    return abs(maze.nodes[a].x - maze.nodes[b].x) + abs(maze.nodes[a].y - maze.nodes[b].y)


@compiled
def is_cell(maze: Maze, node: int) -> bool:
    """Whether a node is a tile's centre, or a turning of a corridor that lies off the grid."""
    place = maze.nodes[node]
    return (place.x | place.y) % TILE == 0 or place.exits not in (UPRIGHT, LEVEL)


@compiled
def next_cell(maze: Maze, node: int, move: int) -> int:
    """The first cell along an exit of `node`."""
    node = maze.nodes[node].neighbours[move]
    while not is_cell(maze, node):
        node = maze.nodes[node].neighbours[move]
    return node
