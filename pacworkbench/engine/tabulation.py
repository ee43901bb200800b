"""Working out a maze's tables from its graph."""

from typing import Any

import numpy as np
from scipy.sparse import csgraph

from .graph import Graph, edges
from .moves import DIRECTIONS, MOVE_LISTS, MOVES, NEUTRAL, onward
from .tables import (
    CHOICE_NEXT,
    DECIDING_DRAW,
    FAR,
    IDLE_DRAW,
    NO_PILL,
    NODES,
    RESTING,
    SHORT,
    pack_pills,
)


def fill_tables(maze: Any, graph: Graph, maze_id: int) -> None:
    size = len(graph.points)
    where = np.array(graph.pills + graph.power_pills, int)
    maze["id"] = maze_id
    maze["node_count"] = size
    maze["lair"] = size - 1
    maze["pacman_start"] = graph.pacman_start
    maze["ghost_starts"], maze["ghosts_wait"] = graph.ghost_starts, graph.ghosts_wait
    maze["pill_count"] = len(graph.pills)
    maze["power_pill_count"] = len(graph.power_pills)
    maze["all_pills"] = pack_pills(np.ones(len(where), bool), len(maze["all_pills"]))
    maze["pill_nodes"][: len(where)] = where

    nodes = maze["nodes"][:size]
    is_open = graph.neighbours != np.arange(size)[:, None]
    nodes["x"], nodes["y"] = graph.points.T
    nodes["neighbours"] = graph.neighbours
    nodes["junction"] = is_open.sum(axis=1) >= 3
    nodes["exits"] = _set_of(is_open)
    nodes["pill"] = NO_PILL
    nodes["pill"][where] = np.arange(len(where))
    maze["pill_bits"][where] = 1 << np.arange(len(where)) % 64

    _fill_patches(maze["patches"][:size], graph)
    _fill_lines(maze["lines"][:size], nodes)
    _fill_steps(maze["steps"][:, :size], maze["choices"][:size], nodes)
    _fill_corridors(maze["corridors"][:size], graph.neighbours, is_open)
    _fill_distances(maze, graph)
    _fill_pill_orders(maze, graph, where)


def _set_of(flags: np.ndarray) -> np.ndarray:
    """Each row of up to eight booleans as bits."""
    return np.packbits(flags, axis=1, bitorder="little")[:, 0]


def _fill_distances(maze: Any, graph: Graph) -> None:
    size, links = len(graph.points), edges(graph.neighbours)
    order = csgraph.depth_first_order(links, 0, return_predecessors=False)
    block, within = np.divmod(np.append(order, np.setdiff1d(np.arange(size), order)).argsort(), 8)
    maze["block_rows"][:size] = block_rows = 8 * (block * len(maze["nodes"]) + within)
    maze["block_columns"][:size] = block_columns = 64 * block + within
    for targets in _slices(size):
        distance = csgraph.dijkstra(links, indices=targets).clip(max=FAR).astype("i2")
        maze["distance"][targets, :size] = distance
        ways = np.zeros(distance.shape, "u1")
        for move in range(DIRECTIONS):
            after = distance.take(graph.neighbours[:, move], axis=1)
            ways += (after < distance).view("u1") * np.uint8(1 << move)
            ways += (after > distance).view("u1") * np.uint8(16 << move)
        pairs = block_columns[targets, None] + block_rows
        maze["ways"][pairs] = ways
        maze["short_distance"][pairs] = distance.clip(max=SHORT).astype("u1")


def _slices(size: int) -> list[np.ndarray]:
    """Of the nodes, to bound the memory."""
    return np.array_split(np.arange(size), -(-size // NODES.length))


def _fill_pill_orders(maze: Any, graph: Graph, where: np.ndarray) -> None:
    size, nodes = len(graph.points), maze["nodes"]
    for rows in _slices(size):
        distance = maze["distance"][rows[:, None], where]
        maze["pills_by_distance"][rows, : len(where)] = distance.argsort(axis=1, kind="stable")
        dx, dy = (abs(nodes[axis][rows, None] - nodes[axis][where]) for axis in "xy")
        in_line = ((dx == 0) | (dy == 0)) & (distance == dx + dy)
        by_line = np.where(in_line, distance, FAR).argsort(axis=1, kind="stable")
        maze["line_pills_first"][rows, : len(where)] = by_line
        maze["pills_in_line"][rows] = pack_pills(in_line, len(maze["all_pills"]))
        maze["count_in_line"][rows] = in_line.sum(axis=1)
        maze["first_in_line"][rows] = (~np.logical_or.accumulate(in_line, axis=1)).sum(axis=1)
    lined = maze["pills_in_line"][:size]
    maze["nothing_new"][:size] = _set_of(~(lined[graph.neighbours] & ~lined[:, None]).any(axis=2))


def _fill_steps(steps: np.ndarray, choices: np.ndarray, nodes: np.ndarray) -> None:
    """A ghost takes its request if legal, else carries on, else draws one of its legal moves."""
    request, here, last = np.ix_(*map(np.arange, steps.shape))
    legal = np.array([[onward(exits, move) for move in range(MOVES)] for exits in range(16)])
    legal = legal[nodes["exits"]]
    several = legal & legal - 1 > 0
    chooses = (nodes["junction"][:, None] | (last[0] == NEUTRAL) | several) & (legal > 0)
    choices[:] = _set_of(chooses)

    move = np.where(legal >> request & 1, request, last)
    moving = (request != RESTING) & (legal > 0)  # none is legal in the lair
    draws = moving & (legal >> move & 1 == 0)
    moving &= ~(draws & several)
    steps["move"] = move = np.select([~moving, draws], [last, MOVE_LISTS[legal, 0]], move)
    steps["node"] = node = np.where(moving, nodes["neighbours"][here, move % DIRECTIONS], here)
    steps["entails"] = draws * np.where(several, DECIDING_DRAW, IDLE_DRAW)
    steps["entails"] |= chooses[node, move] * np.uint8(CHOICE_NEXT)


def _fill_patches(patches: np.ndarray, graph: Graph) -> None:
    """Patches are squares of an 8 × 8 grid. A node has its own and its neighbours'."""
    column, row = (8 * graph.points // (graph.points.max(axis=0) + 1)).T
    patch = np.uint64(1) << (8 * row + column).astype("u8")
    patches[:-1] = (patch | np.bitwise_or.reduce(patch[graph.neighbours], axis=1))[:-1]


def _fill_lines(lines: np.ndarray, nodes: np.ndarray) -> None:
    """Lines are unbroken rows and columns of nodes."""
    here = np.arange(len(nodes))[:, None]
    for axis in range(2):
        along = np.where(np.arange(DIRECTIONS) % 2 == axis, nodes["neighbours"], here)
        line = csgraph.connected_components(edges(along), directed=False)[1]
        long = np.bincount(line) > 1
        number = (32 * axis + long.cumsum() % 32).astype("u8")
        lines |= long.astype("u8")[line] << number[line]
    lines[-1] = 1  # those in the lair see each other


def _fill_corridors(corridors: np.ndarray, neighbours: np.ndarray, is_open: np.ndarray) -> None:
    """A stretch starts as one step, and doubles by joining the stretch that follows it."""
    exits = is_open.sum(axis=1)
    if (exits[:-1] == 2).all():
        _fill_ring(corridors[:-1], is_open[:-1])
        corridors["end"][-1] = len(corridors) - 1  # the lair
        return
    end, steps = neighbours.flatten(), is_open.flatten().astype(int)
    move = np.tile(np.arange(DIRECTIONS), len(neighbours))
    while len(going := np.flatnonzero((steps > 0) & (exits[end] == 2))):
        ahead = is_open[end[going]] & (np.arange(DIRECTIONS) != move[going, None] ^ 2)
        following = end[going] * DIRECTIONS + ahead.argmax(axis=1)
        steps[going] += steps[following]
        end[going], move[going] = end[following], move[following]
    for name, values in (("end", end), ("steps", steps), ("last_move", move)):
        corridors[name] = values.reshape(is_open.shape)


def _fill_ring(corridors: np.ndarray, is_open: np.ndarray) -> None:
    """In a maze that is one loop, a corridor ends where it began, coming in by the other exit."""
    moves = np.arange(DIRECTIONS)
    other_exit = (is_open @ moves)[:, None] - moves
    corridors["end"] = np.arange(len(is_open))[:, None]
    corridors["steps"] = len(is_open) * is_open
    corridors["last_move"] = np.where(is_open, other_exit ^ 2, moves)
