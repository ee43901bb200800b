"""A maze as the tables that the compiled game reads.

Records have a fixed size, so they come in scales. The built-in mazes fit scale 1.
"""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from scipy.sparse import csgraph, csr_array

from .jit import compiled
from .moves import DIRECTIONS, GHOSTS, LEVEL, MOVE_LISTS, MOVES, NEUTRAL, UPRIGHT, onward
from .records import Scaled

if TYPE_CHECKING:
    from .graph import Graph

SCALES = (1, 2, 4, 8)
NODES, PILLS, PILL_WORDS = Scaled(1408), Scaled(256), Scaled(256 // 64)
MAX_NODES, MAX_PILLS = NODES.at(SCALES[-1]), PILLS.at(SCALES[-1])
NO_PILL = -1
FAR = 30_000  # the distance between the lair and any other node
TILE = 4  # steps
# A ghost's course: it carries on; it has one legal move, but another; it has a choice to make.
STRAIGHT, TURNS, CHOOSES = range(3)


class Node:
    x: Annotated[int, "i2"]
    y: Annotated[int, "i2"]
    # Where each direction leads; to the node itself where there is a wall.
    neighbours: Annotated[Any, ("u2", DIRECTIONS)]
    pill: Annotated[int, "i2"]
    exits: Annotated[int, "u1"]  # a set of moves
    junction: Annotated[bool, "?"]


class Course:
    """What lies ahead of a ghost, by its node and last move."""

    node: Annotated[int, "u2"]  # where its first legal move leads
    move: Annotated[int, "u1"]
    kind: Annotated[int, "u1"]


class Corridor:
    """Where a move leads if it is followed to the next junction or dead end."""

    end: Annotated[int, "u2"]
    steps: Annotated[int, "u1"]  # 0 for a wall. It stops at 255
    last_move: Annotated[int, "u1"]


class MazeTables:
    """Pills share one numbering: the ordinary ones, then the power pills."""

    id: Annotated[int, "i8"]
    node_count: Annotated[int, "i8"]
    pill_count: Annotated[int, "i8"]  # ordinary pills only
    power_pill_count: Annotated[int, "i8"]
    pacman_start: Annotated[int, "u2"]
    ghost_starts: Annotated[Any, ("u2", GHOSTS)]
    lair: Annotated[int, "u2"]
    all_pills: Annotated[Any, ("i8", PILL_WORDS)]  # a set of pills
    pill_nodes: Annotated[Any, ("u2", PILLS)]
    nodes: Annotated[Any, (Node, NODES)]
    # Quick tests that spare most look-ups of a distance, which would miss the cache. Two nodes are
    # within two steps only if they share a bit of the first, and in line only if one of the second.
    patches: Annotated[Any, ("u8", NODES)]
    lines: Annotated[Any, ("u8", NODES)]
    courses: Annotated[Any, (Course, NODES, MOVES)]
    corridors: Annotated[Any, (Corridor, NODES, DIRECTIONS)]
    distance: Annotated[Any, ("i2", NODES, NODES)]
    # [target, node]: the set of moves that get nearer, and above it the set that get further.
    ways: Annotated[Any, ("u1", NODES, NODES)]
    # For each node: every pill, nearest first; the set of those in a straight line from it; and
    # every pill again, with those first.
    pills_by_distance: Annotated[Any, ("u2", NODES, PILLS)]
    pills_in_line: Annotated[Any, ("i8", NODES, PILL_WORDS)]
    line_pills_first: Annotated[Any, ("u2", NODES, PILLS)]


@compiled
def has_pill(pills: Any, pill: int) -> bool:
    return (pills[pill >> 6] >> (pill & 63)) & 1 == 1


@compiled
def flip_pill(pills: Any, pill: int) -> None:
    pills[pill >> 6] ^= 1 << (pill & 63)


@compiled
def manhattan(maze: MazeTables, a: int, b: int) -> int:
    return abs(maze.nodes[a].x - maze.nodes[b].x) + abs(maze.nodes[a].y - maze.nodes[b].y)


def _best_moves() -> np.ndarray:
    """[away, legal moves, ways]: the first move that gains, else that loses nothing, else any."""
    legal, ways = np.arange(16)[:, None], np.arange(256)
    tables = []
    for gains, loses in ((ways & 15, ways >> 4), (ways >> 4, ways & 15)):
        choices = [legal & gains, legal & ~loses, legal + 0 * ways]
        tables.append(MOVE_LISTS[np.select([some > 0 for some in choices], choices), 0])
    return np.array(tables, "i1")


_BEST_MOVES = _best_moves()


@compiled
def best_move(maze: MazeTables, node: int, moves: int, target: int, sign: int) -> int:
    """Of a set of moves, the one that ends nearest to `target` (sign 1) or furthest (-1)."""
    ways = maze.ways[np.uintp(target), np.uintp(node)]
    return np.int64(_BEST_MOVES[int(sign < 0), moves & 15, ways])  # type: ignore[return-value]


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


def edges(neighbours: np.ndarray) -> csr_array:
    is_open = neighbours != np.arange(len(neighbours))[:, None]
    ends = (is_open.nonzero()[0].astype("i4"), neighbours[is_open].astype("i4"))
    return csr_array((np.ones(is_open.sum(), bool), ends), shape=(len(neighbours),) * 2)


def fill_tables(maze: Any, graph: "Graph", maze_id: int) -> None:
    size, where = len(graph.points), np.array(graph.pills + graph.power_pills, int)
    maze["id"], maze["node_count"], maze["lair"] = maze_id, size, size - 1
    maze["pacman_start"] = graph.pacman_start
    maze["ghost_starts"] = graph.ghost_starts
    maze["pill_count"], maze["power_pill_count"] = len(graph.pills), len(graph.power_pills)
    words = len(maze["all_pills"])
    maze["all_pills"] = pack_pills(np.ones(len(where), bool), words)
    maze["pill_nodes"][: len(where)] = where

    nodes, is_open = maze["nodes"][:size], graph.neighbours != np.arange(size)[:, None]
    nodes["x"], nodes["y"] = graph.points.T
    nodes["neighbours"], nodes["junction"] = graph.neighbours, is_open.sum(axis=1) >= 3
    nodes["exits"] = np.packbits(is_open, axis=1, bitorder="little")[:, 0]
    nodes["pill"] = NO_PILL
    nodes["pill"][where] = np.arange(len(where))

    _fill_bits(maze, graph)
    _fill_courses(maze["courses"][:size], nodes)
    _fill_corridors(maze["corridors"][:size], graph.neighbours, is_open)
    links = edges(graph.neighbours)
    for rows in np.array_split(np.arange(size), -(-size // NODES.length)):  # to bound the memory
        distance = csgraph.dijkstra(links, indices=rows).clip(max=FAR).astype("i2")
        maze["distance"][rows, :size] = distance
        ways = np.zeros(distance.shape, "u1")
        for move in range(DIRECTIONS):
            after = distance.take(graph.neighbours[:, move], axis=1)
            ways += (after < distance).view("u1") * np.uint8(1 << move)
            ways += (after > distance).view("u1") * np.uint8(16 << move)
        maze["ways"][rows, :size] = ways
        distance = distance[:, where]
        maze["pills_by_distance"][rows, : len(where)] = distance.argsort(axis=1, kind="stable")
        dx, dy = (abs(nodes[axis][rows, None] - nodes[axis][where]) for axis in "xy")
        in_line = ((dx == 0) | (dy == 0)) & (distance == dx + dy)
        by_line = np.where(in_line, distance, FAR).argsort(axis=1, kind="stable")
        maze["line_pills_first"][rows, : len(where)] = by_line
        maze["pills_in_line"][rows] = pack_pills(in_line, words)


def _fill_courses(courses: np.ndarray, nodes: np.ndarray) -> None:
    """A ghost in the lair stays where it is."""
    last, here = np.arange(MOVES), np.arange(len(nodes))[:, None]
    legal = np.array([[onward(exits, move) for move in range(MOVES)] for exits in range(16)])
    legal = legal[nodes["exits"]]
    courses["move"] = move = MOVE_LISTS[legal, 0]
    courses["node"] = nodes["neighbours"][here, move % DIRECTIONS]
    chooses = nodes["junction"][:, None] | (last == NEUTRAL) | (legal & legal - 1 > 0)
    courses["kind"] = np.select([legal == 0, chooses, move != last], [STRAIGHT, CHOOSES, TURNS])


def _fill_bits(maze: Any, graph: "Graph") -> None:
    """Patches are squares of an 8 × 8 grid. Lines are unbroken rows and columns of nodes."""
    size, here = len(graph.points), np.arange(len(graph.points))[:, None]
    column, row = (8 * graph.points // (graph.points.max(axis=0) + 1)).T
    patch = np.uint64(1) << (8 * row + column).astype("u8")
    maze["patches"][: size - 1] = (patch | np.bitwise_or.reduce(patch[graph.neighbours], axis=1))[
        :-1
    ]
    for axis in range(2):
        along = np.where(np.arange(DIRECTIONS) % 2 == axis, graph.neighbours, here)
        line = csgraph.connected_components(edges(along), directed=False)[1]
        long = np.bincount(line) > 1
        number = (32 * axis + long.cumsum() % 32).astype("u8")
        maze["lines"][:size] |= long.astype("u8")[line] << number[line]
    maze["lines"][size - 1] = 1  # those in the lair see each other


def _fill_corridors(corridors: np.ndarray, neighbours: np.ndarray, is_open: np.ndarray) -> None:
    """All are followed at once, a step at a time."""
    end, move = np.indices(is_open.shape).reshape(2, -1)
    steps, going = np.zeros_like(end), np.flatnonzero(is_open)
    while len(going):
        end[going] = neighbours[end[going], move[going]]
        steps[going] += 1
        going = going[(is_open[end[going]].sum(axis=1) == 2) & (steps[going] < 255)]
        ahead = is_open[end[going]] & (np.arange(DIRECTIONS) != move[going, None] ^ 2)
        move[going] = ahead.argmax(axis=1)
    for name, values in (("end", end), ("steps", steps), ("last_move", move)):
        corridors[name] = values.reshape(is_open.shape)
