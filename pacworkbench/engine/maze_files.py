"""Builds the maze tables from the text files in mazes/ (the format is in docs/rules.md)."""

import itertools
from functools import cache
from importlib import resources
from typing import Any

import numpy as np
from scipy.sparse import csgraph, csr_array

from .maze import MAX_PILLS, MAZE, NO_PILL, TILE
from .moves import DIRECTIONS, STEPS
from .rules import MAZE_NAMES

Point = tuple[int, int]


@cache
def standard_mazes() -> Any:
    """The competition's four mazes and the original one, as an array of `Maze` records."""
    mazes = np.zeros(len(MAZE_NAMES), MAZE)
    for maze, name in zip(mazes, MAZE_NAMES, strict=True):
        _build(maze, (resources.files(__package__) / "mazes" / f"{name}.maze").read_text("utf-8"))
    return mazes


def pack_pills(present: np.ndarray) -> np.ndarray:
    """Turn booleans along the last axis into sets of pills."""
    padded = np.zeros((*present.shape[:-1], MAX_PILLS), bool)
    padded[..., : present.shape[-1]] = present
    return np.packbits(padded, axis=-1, bitorder="little").view("<i8")


def unpack_pills(pills: np.ndarray) -> np.ndarray:
    """Turn sets of pills into 0s and 1s along the last axis."""
    return np.unpackbits(np.ascontiguousarray(pills).view("u1"), axis=-1, bitorder="little")


def _build(maze: Any, text: str) -> None:
    picture, notes = text.split("\n\n")
    rows = picture.splitlines()
    tiles = {
        (TILE * column, TILE * row): sign
        for row, line in enumerate(rows)
        for column, sign in enumerate(line)
        if sign != "#"
    }
    corridors = [
        [(x, y), beside]
        for x, y in tiles
        for beside in ((x + TILE, y), (x, y + TILE))
        if beside in tiles
    ]
    places = {}
    for note in notes.splitlines():
        word, *pairs = note.split()
        points = [(int(x), int(y)) for x, y in (pair.split(",") for pair in pairs)]
        if word == "corridor":
            corridors.append(points)
        else:
            places[word] = points[0]

    walkable = {point for corridor in corridors for point in _trace(corridor)}
    points = sorted(walkable, key=lambda point: point[::-1])
    number = {point: node for node, point in enumerate(points)}
    maze["pacman_start"], maze["ghost_start"] = number[places["pacman"]], number[places["ghosts"]]
    _add_nodes(maze, number, places["lair"], width=TILE * (len(rows[0]) - 1) + 1)
    _add_pills(maze, *([number[p] for p in points if tiles.get(p) == sign] for sign in ".o"))


def _trace(corners: list[Point]) -> list[Point]:
    return [
        (x, y)
        for (x1, y1), (x2, y2) in itertools.pairwise(corners)
        for x in range(min(x1, x2), max(x1, x2) + 1)
        for y in range(min(y1, y2), max(y1, y2) + 1)
    ]


def _add_nodes(maze: Any, number: dict[Point, int], lair: Point, width: int) -> None:
    maze["lair"] = len(number)
    maze["node_count"] = size = len(number) + 1
    nodes = maze["nodes"][:size]
    nodes["x"], nodes["y"] = np.transpose([*number, lair])
    nodes["neighbours"][:-1] = [
        [number.get(((x + dx) % width, y + dy), node) for dx, dy in STEPS[:DIRECTIONS]]
        for (x, y), node in number.items()
    ]
    nodes["neighbours"][-1] = maze["lair"]
    is_open = nodes["neighbours"] != np.arange(size)[:, None]
    nodes["exits"] = np.packbits(is_open, axis=1, bitorder="little")[:, 0]
    nodes["junction"] = is_open.sum(axis=1) >= 3

    edges = (is_open.nonzero()[0], nodes["neighbours"][is_open])
    graph = csr_array((np.ones(is_open.sum()), edges), shape=(size, size))
    distance = csgraph.dijkstra(graph)
    maze["distance"][:size, :size] = np.where(np.isinf(distance), -1, distance)


def _add_pills(maze: Any, ordinary: list[int], power: list[int]) -> None:
    size, where = maze["node_count"], ordinary + power
    nodes = maze["nodes"][:size]
    maze["pill_count"], maze["power_pill_count"] = len(ordinary), len(power)
    maze["all_pills"] = pack_pills(np.ones(len(where), bool))
    maze["pill_nodes"][: len(where)] = where
    nodes["pill"] = NO_PILL
    nodes["pill"][where] = np.arange(len(where))

    distance = maze["distance"][:size, where]
    maze["pills_by_distance"][:size, : len(where)] = np.argsort(distance, axis=1, kind="stable")
    dx, dy = (abs(nodes[axis][:, None] - nodes[axis][where]) for axis in "xy")
    maze["pills_in_line"][:size] = pack_pills(((dx == 0) | (dy == 0)) & (distance == dx + dy))
