"""Mazes drawn as text, a character for each tile. The format is in docs/mazes.md."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from .graph import MAX_SIDE, Fault, Graph, Point, check_size, standard_house
from .moves import DIRECTIONS, GHOSTS, STEPS
from .tables import TILE

WALLS, DOORS, GHOST_SIGNS = "#%", "-=", "g1234"
PACMAN_SIGNS = "p0"
_SIGNS = f"{WALLS}{DOORS}{GHOST_SIGNS}{PACMAN_SIGNS}.o "
_NOTE = re.compile(r"\s*(pacman|ghosts|lair|corridor)\s+(\d+\s*,.*)", re.IGNORECASE)


class _Tile(NamedTuple):
    sign: str
    line: int
    column: int
    typed: bool  # not so past the end of a short row

    def fault(self, problem: str) -> Fault:
        return Fault(problem, self.line, self.column)


class _Note(NamedTuple):
    word: str
    points: list[Point]
    line: int


def read_tile_map(text: str) -> Graph:
    lines = dict(enumerate(text.replace("\N{NO-BREAK SPACE}", " ").splitlines(), 1))
    lines = _without_header(lines)
    notes = [_note(n, found) for n, line in lines.items() if (found := _NOTE.match(line))]
    tiles = _tiles({n: line for n, line in lines.items() if not _NOTE.match(line)})
    size = (max(tiles)[0] + 1, max(tiles)[1] + 1)
    floor = {point for point, tile in tiles.items() if tile.sign not in WALLS + DOORS}
    walkable = floor.union(*(_trace([a, b]) for a in floor for b in _beside(a) if b in floor))
    for note in notes:
        if any(x >= size[0] or y >= size[1] for x, y in note.points):
            raise Fault("this point is outside the maze", note.line)
        walkable |= set(_trace(note.points)) if note.word == "corridor" else set()
    placed = {note.word: note for note in notes}

    start = _pacman_start(tiles, placed.get("pacman"), walkable)
    points = sorted(_reachable(start, walkable, size), key=lambda point: point[::-1])
    number = {point: node for node, point in enumerate(points)}
    _check_reach(tiles, number)
    pills, power = ([number[p] for p in _marked(tiles, sign)] for sign in ".o")
    check_size(len(points), len(pills) + len(power))
    starts, house = _ghost_starts(tiles, placed.get("ghosts"), number)
    first = min(starts.values(), default=0)
    lair = house[:2] if house else points[first] if starts else start
    places = np.array([*points, placed["lair"].points[0] if "lair" in placed else lair])
    if "lair" in placed and starts:
        house = standard_house(places, first)
    neighbours = [[number.get(p, node) for p in _around(at, size)] for at, node in number.items()]
    neighbours.append([len(points)] * DIRECTIONS)
    wait = house is not None or "lair" in placed or not starts
    return Graph(places, np.array(neighbours), pills, power, number[start], starts, house, wait)


def _without_header(lines: dict[int, str]) -> dict[int, str]:
    """A pacai board has its settings above a line of dashes."""
    for rule, line in lines.items():
        if re.fullmatch(r"-{3,}", line.strip()):
            return {n: text for n, text in lines.items() if n > rule}
        if re.fullmatch(f"[{WALLS}][{re.escape(_SIGNS)}]+", line.strip().lower()):
            break
    return lines


def _note(line: int, found: re.Match[str]) -> _Note:
    word, rest = found[1].lower(), re.sub(r"\s*,\s*", ",", found[2])
    if not all(re.fullmatch(r"\d{1,6},\d{1,6}", pair, re.ASCII) for pair in rest.split()):
        raise Fault(f"expected points such as 54,92 after {word!r}", line)
    points = [(int(x), int(y)) for x, y in (pair.split(",") for pair in rest.split())]
    if any(a[0] != b[0] and a[1] != b[1] for a, b in itertools.pairwise(points)):
        raise Fault("a corridor should run level or upright from corner to corner", line)
    return _Note(word, points, line)


def _is_title(line: str) -> bool:
    """Whether it has a word, which a mistyped tile does not make."""
    words = map(set, re.findall(r"[^\W\d_]{3,}", line.lower()))
    return any(len(letters) > 1 and letters - set(_SIGNS) for letters in words)


def _tiles(lines: dict[int, str]) -> dict[Point, _Tile]:
    """Every tile of the picture's rectangle by its x and y, in reading order."""
    drawn = [n for n, line in lines.items() if line.strip() and not _is_title(line)]
    if not drawn:
        raise Fault(
            "there is no maze here: expected rows of tiles or nodes (Maze.load takes a path)"
        )
    walled = [lines[n] for n in drawn if {lines[n].strip()[end] for end in (0, -1)} <= set(WALLS)]
    rows = walled or [lines[n] for n in drawn]
    width = _commonest(len(row.strip()) for row in rows)
    indent = _commonest(len(row) - len(row.lstrip()) for row in rows if len(row.strip()) == width)
    # Blank lines are skipped, unless one is exactly a row of empty tiles.
    numbers = [
        n
        for n, line in lines.items()
        if drawn[0] <= n <= drawn[-1] and (line.strip() or len(line) == indent + width)
    ]
    if max(width, len(numbers)) > MAX_SIDE:
        raise Fault(f"the maze is too large: it is more than {MAX_SIDE} tiles across")
    tiles = {}
    for row, n in enumerate(numbers):
        line = lines[n].rstrip()
        margin = len(line) - len(line.lstrip())
        first = margin if len(line) - margin == width else min(margin, indent)
        if set(line[first + width - 1 :]) <= set(WALLS):  # spare walls beyond the outer one
            line = line[: first + width]
        for column, sign in enumerate(line[first:].ljust(width), first):
            if sign.lower() not in _SIGNS:
                known = "# or % (wall), . (pill), o (power pill), P, G, - (door) and space"
                raise Fault(f"unknown character {sign!r}; known: {known}", n, column + 1)
            tile = _Tile(sign.lower(), n, column + 1, column < len(lines[n]))
            tiles[TILE * (column - first), TILE * row] = tile
        if len(line) - first > width:
            problem = f"this row has {len(line) - first} tiles, but most have {width}"
            raise Fault(problem, n, first + width + 1)
    return tiles


def _commonest(values: Iterable[int]) -> int:
    return Counter(values).most_common(1)[0][0]


def _marked(tiles: dict[Point, _Tile], signs: str) -> list[Point]:
    return [point for point, tile in tiles.items() if tile.sign in signs]


def _beside(point: Point) -> list[Point]:
    return [(point[0] + TILE * dx, point[1] + TILE * dy) for dx, dy in STEPS[:DIRECTIONS]]


def _around(point: Point, size: Point) -> list[Point]:
    """One step each way, from one edge round to the other."""
    x, y = point
    return [((x + dx) % size[0], (y + dy) % size[1]) for dx, dy in STEPS[:DIRECTIONS]]


def _trace(corners: list[Point]) -> list[Point]:
    return [
        (x, y)
        for (x1, y1), (x2, y2) in itertools.pairwise(corners)
        for x in range(min(x1, x2), max(x1, x2) + 1)
        for y in range(min(y1, y2), max(y1, y2) + 1)
    ]


def _pacman_start(tiles: dict[Point, _Tile], note: _Note | None, walkable: set[Point]) -> Point:
    marks = _marked(tiles, PACMAN_SIGNS)
    if len(marks) + bool(note) > 1:
        other = note or tiles[marks[0]]
        problem = f"a second start for Pac-Man; the other is on line {other.line}"
        raise tiles[marks[0 if note else 1]].fault(problem)
    if note and note.points[0] not in walkable:
        raise Fault("Pac-Man's start is inside a wall", note.line)
    if not marks and not note:
        raise Fault("Pac-Man has no start; mark one with P")
    return note.points[0] if note else marks[0]


def _reachable(start: Point, walkable: set[Point], size: Point) -> set[Point]:
    found, waiting = {start}, [start]
    while waiting:
        onward = [p for p in _around(waiting.pop(), size) if p in walkable and p not in found]
        found.update(onward)
        waiting += onward
        check_size(len(found) + 1, 0)
    return found


def _check_reach(tiles: dict[Point, _Tile], number: dict[Point, int]) -> None:
    for (x, y), tile in tiles.items():
        if tile.sign in ".o" and (x, y) not in number:
            raise tile.fault("Pac-Man cannot reach this pill")
        if tile.sign in PACMAN_SIGNS and len(number) == 1:
            raise tile.fault("Pac-Man is walled in")
        # Editors strip the spaces of a tunnel's mouth. Anywhere else a tile is missing.
        if not tile.typed and (x, y) in number and (0, y) not in number:
            raise tile.fault("this row is shorter than the others, which leaves the maze open")


def _ghost_starts(
    tiles: dict[Point, _Tile], note: _Note | None, number: dict[Point, int]
) -> tuple[dict[int, int], tuple[int, int, int, int] | None]:
    """Marks that Pac-Man can reach are starts. The others are a house, left by its door."""
    if note:
        if not all(point in number for point in note.points):
            raise Fault("Pac-Man cannot reach the ghosts' start", note.line)
        return dict(enumerate(number[point] for point in note.points[:GHOSTS])), None
    marks = sorted(_marked(tiles, GHOST_SIGNS), key=lambda point: tiles[point].sign)
    places: dict[int, Point] = {}
    for point in marks:
        wanted = [int(tiles[point].sign) - 1] if tiles[point].sign.isdigit() else []
        if free := [ghost for ghost in [*wanted, *range(GHOSTS)] if ghost not in places]:
            places[free[0]] = point
    inside = np.array([point for point in marks if point not in number])
    if not len(inside):
        return {ghost: number[point] for ghost, point in places.items()}, None
    centre = (inside.min(axis=0) + inside.max(axis=0)) // 2
    half = np.ptp(inside, axis=0) // 2
    outside = [p for door in _marked(tiles, DOORS) for p in _beside(door) if p in number]
    aim = np.mean(outside, axis=0) if outside else centre
    exit_node = int(abs(np.array(list(number)) - aim).sum(axis=1).argmin())
    house = (*centre.tolist(), *np.maximum(half + np.array([2, 0]), 3).tolist())
    return {ghost: number.get(point, exit_node) for ghost, point in places.items()}, house
