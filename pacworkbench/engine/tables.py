"""A maze as the tables that the compiled game reads.

Records have a fixed size, so they come in scales. The built-in mazes fit scale 1.
"""

from typing import Annotated, Any

import numpy as np

from ..compiler.jit import compiled
from ..compiler.records import Scaled
from .moves import DIRECTIONS, GHOSTS, LEVEL, MOVE_LISTS, MOVES, UPRIGHT

SCALES = (1, 2, 4, 8)
NODES = Scaled(1408)
PAIRS = Scaled(NODES.length**2, power=2)
PILLS, PILL_WORDS = Scaled(256), Scaled(256 // 64)
MAX_NODES = NODES.at(SCALES[-1])
MAX_PILLS = PILLS.at(SCALES[-1])
NO_PILL = -1
FAR = 30_000  # the distance between the lair and any other node
SHORT = 255  # the longest distance that fits a byte
CACHE_LINE = 64  # bytes
TILE = 4  # steps
# What a ghost's step entails: a draw that cannot change it; a draw that decides it; a choice next.
IDLE_DRAW, DECIDING_DRAW, CHOICE_NEXT = 1, 2, 4
RESTING = 7  # in place of a request. It has all the bits of any move


class Node:
    x: Annotated[int, "i2"]
    y: Annotated[int, "i2"]
    # Where each direction leads; to the node itself where there is a wall.
    neighbours: Annotated[Any, ("u2", DIRECTIONS)]
    pill: Annotated[int, "i2"]
    exits: Annotated[int, "u1"]  # a set of moves
    junction: Annotated[bool, "?"]


class Step:
    """Where a ghost ends a tick. It is left where it was if a draw has to decide."""

    node: Annotated[int, "u2"]
    move: Annotated[int, "u1"]
    entails: Annotated[int, "u1"]


class Corridor:
    """Where a move leads if it is followed to the next junction or dead end."""

    end: Annotated[int, "u2"]
    steps: Annotated[int, "u2"]  # 0 for a wall
    last_move: Annotated[int, "u1"]


class MazeTables:
    """Pills share one numbering: the ordinary ones, then the power pills."""

    SIZE_MULTIPLE = CACHE_LINE

    # The first two are indexed by `_pair`. They are in blocks of 8 × 8 nodes that follow each other
    # along corridors, so that two characters on the move stay in one line of the cache for a while.
    short_distance: Annotated[Any, ("u1", PAIRS)]
    ways: Annotated[Any, ("u1", PAIRS)]  # the set of moves that get nearer; above it, further
    block_rows: Annotated[Any, ("u4", NODES)]
    block_columns: Annotated[Any, ("u4", NODES)]
    nodes: Annotated[Any, (Node, NODES)]
    id: Annotated[int, "i8"]
    node_count: Annotated[int, "i8"]
    pill_count: Annotated[int, "i8"]  # ordinary pills only
    power_pill_count: Annotated[int, "i8"]
    pacman_start: Annotated[int, "u2"]
    ghost_starts: Annotated[Any, ("u2", GHOSTS)]
    lair: Annotated[int, "u2"]
    ghosts_wait: Annotated[bool, "?"]  # in the lair when a life begins
    all_pills: Annotated[Any, ("i8", PILL_WORDS)]  # a set of pills
    pill_nodes: Annotated[Any, ("u2", PILLS)]
    # A node's pill as a bit of its word in a set, or 0. Testing for NO_PILL would cost a branch.
    pill_bits: Annotated[Any, ("i8", NODES)]
    # Quick tests that spare most look-ups of a distance. Two nodes are within two steps only if
    # they share a bit of the first, and in line only if one of the second.
    patches: Annotated[Any, ("u8", NODES)]
    lines: Annotated[Any, ("u8", NODES)]
    choices: Annotated[Any, ("u1", NODES)]  # the set of last moves after which a ghost chooses here
    steps: Annotated[Any, (Step, RESTING + 1, NODES, MOVES)]  # [request, node, last move]
    corridors: Annotated[Any, (Corridor, NODES, DIRECTIONS)]
    distance: Annotated[Any, ("i2", NODES, NODES)]
    # For each node: every pill, nearest first; and again, with those in a straight line first.
    pills_by_distance: Annotated[Any, ("u2", NODES, PILLS)]
    line_pills_first: Annotated[Any, ("u2", NODES, PILLS)]
    # The pills in line with each node: their set; how many; the lowest number, or else the count of
    # all pills; and the set of moves that bring no other in line.
    pills_in_line: Annotated[Any, ("i8", NODES, PILL_WORDS)]
    count_in_line: Annotated[Any, ("u2", NODES)]
    first_in_line: Annotated[Any, ("u2", NODES)]
    nothing_new: Annotated[Any, ("u1", NODES)]


@compiled
def has_pill(pills: Any, pill: int) -> bool:
    return pills[pill >> 6 & len(pills) - 1] >> (pill & 63) & 1 == 1


@compiled
def has_pill_at(pills: Any, maze: MazeTables, node: int) -> bool:
    """Whether a set has the pill of a node. It takes no branch for a node that has none."""
    word = maze.nodes[node].pill >> 6 & len(pills) - 1
    return pills[word] & maze.pill_bits[node] != 0


@compiled
def flip_pill(pills: Any, pill: int) -> None:
    pills[pill >> 6] ^= 1 << (pill & 63)


@compiled
def manhattan(maze: MazeTables, a: int, b: int) -> int:
    return abs(maze.nodes[a].x - maze.nodes[b].x) + abs(maze.nodes[a].y - maze.nodes[b].y)


@compiled
def _pair(maze: MazeTables, node: int, target: int) -> int:
    return maze.block_rows[np.uintp(node)] + maze.block_columns[np.uintp(target)]


@compiled
def short_distance(maze: MazeTables, node: int, target: int) -> int:
    """It stops at SHORT."""
    return maze.short_distance[_pair(maze, node, target)]


@compiled
def distance(maze: MazeTables, node: int, target: int) -> int:
    short = short_distance(maze, node, target)
    return np.int64(short if short < SHORT else maze.distance[node, target])  # type: ignore[return-value]


@compiled
def ways(maze: MazeTables, node: int, target: int) -> int:
    return maze.ways[_pair(maze, node, target)]


def _best_moves() -> np.ndarray:
    """[away, legal moves, ways]: the first move that gains, else that loses nothing, else any."""
    legal = np.arange(16)[:, None]
    (further, nearer) = np.divmod(np.arange(256), 16)
    tables = []
    for gains, loses in ((nearer, further), (further, nearer)):
        choices = [legal & gains, legal & ~loses, legal + 0 * gains]
        tables.append(MOVE_LISTS[np.select([some > 0 for some in choices], choices), 0])
    return np.array(tables, "i1")


_BEST_MOVES = _best_moves()


@compiled
def best_move(maze: MazeTables, node: int, moves: int, target: int, sign: int) -> int:
    """Of a set of moves, the one that ends nearest to `target` (sign 1) or furthest (-1)."""
    return np.int64(_BEST_MOVES[int(sign < 0), moves & 15, ways(maze, node, target)])  # type: ignore[return-value]


@compiled
def is_cell(maze: MazeTables, node: int) -> bool:
    """Whether a node is a tile's centre, or a turning of a corridor that lies off the grid."""
    place = maze.nodes[node]
    return (place.x | place.y) % TILE == 0 or place.exits not in (UPRIGHT, LEVEL)


@compiled
def next_cell(maze: MazeTables, node: int, move: int) -> int:
    """The first cell along an exit of `node`."""
    cell = maze.nodes[node].neighbours[move]
    while not is_cell(maze, cell) and cell != node:
        cell = maze.nodes[cell].neighbours[move]
    return cell


def scale_for(nodes: int, pills: int) -> int:
    return next(s for s in SCALES if nodes <= NODES.at(s) and pills <= PILLS.at(s))


def pack_pills(present: np.ndarray, words: int) -> np.ndarray:
    """Turn booleans along the last axis into sets of pills."""
    padded = np.zeros((*present.shape[:-1], 64 * words), bool)
    padded[..., : present.shape[-1]] = present
    return np.packbits(padded, axis=-1, bitorder="little").view("<i8")


def unpack_pills(pills: np.ndarray) -> np.ndarray:
    """Turn sets of pills into 0s and 1s along the last axis."""
    return np.unpackbits(np.ascontiguousarray(pills).view("u1"), axis=-1, bitorder="little")
