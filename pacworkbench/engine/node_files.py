"""The Java framework's node files: a header, then a row for each node."""

import re
from typing import Any

import numpy as np
from scipy.sparse import csgraph

from .graph import MAX_SIDE, Fault, Graph, check_size, edges, standard_house
from .moves import DIRECTIONS, MOVE_NAMES, STEPS, opposite
from .tables import TILE

_NUMBER = re.compile(r"-?\d{1,9}", re.ASCII)
_ROW = 9  # index, x, y, four neighbours, pill, power pill
_HEADER = 7  # after the name; older files add two
_MAX_COORDINATE = MAX_SIDE * TILE


def _fields(line: str) -> list[str]:
    return re.findall(r'[^\s,;"]+', line)


def _is_row(fields: list[str]) -> bool:
    return len(fields) == _ROW and all(map(_NUMBER.fullmatch, fields))


def is_node_file(text: str) -> bool:
    return any(_is_row(_fields(line)) for line in text.splitlines())


def read_node_file(text: str) -> Graph:
    lines = [
        (n, fields) for n, line in enumerate(text.splitlines(), 1) if (fields := _fields(line))
    ]
    first = next(place for place, (_, fields) in enumerate(lines) if _is_row(fields))
    header_line, header = lines[max(first - 1, 0)]
    counts = [int(field) for field in header[1:] if _NUMBER.fullmatch(field)]
    if not first or len(counts) < _HEADER:
        raise Fault(f"expected a header: a name and {_HEADER} numbers", header_line)
    counts = counts[-_HEADER - 2 :] if len(counts) >= _HEADER + 2 else counts[-_HEADER:]
    pacman, lair, ghosts, size, pill_count, power_count = counts[:6]
    check_size(size, pill_count + power_count)
    for n, fields in lines[first:]:
        if not _is_row(fields):
            raise Fault(f"expected {_ROW} whole numbers, not {' '.join(fields)[:60]!r}", n)
    numbers = [n for n, _ in lines[first:]]
    rows = np.array([fields for _, fields in lines[first:]], int)

    def require(holds: Any, problem: str) -> None:
        if not holds.all():
            raise Fault(problem, numbers[holds.argmin()])

    nodes = np.arange(len(rows))
    require(rows[:, 0] == nodes, "nodes should be numbered in order, from 0")
    if len(rows) != size:
        raise Fault(f"the header counts {size} nodes, but {len(rows)} end here", numbers[-1])
    if lair != size - 1 or not (0 <= pacman < lair and 0 <= ghosts < lair) or size < 3:
        raise Fault("the lair should be the last node, and the starts two others", header_line)
    points, links = rows[:, 1:3], rows[:, 3:7]
    inside = (points >= 0) & (points <= _MAX_COORDINATE)
    require(inside.all(axis=1), f"x and y should be from 0 to {_MAX_COORDINATE}")
    require(((links >= -1) & (links < lair)).all(axis=1), "a neighbour is not a node of the maze")
    for move in range(DIRECTIONS):
        wall, to = links[:, move] < 0, links[:, move]
        problem = f"the neighbour {MOVE_NAMES[move]}"
        require(wall | (links[to, opposite(move)] == nodes), f"{problem} does not lead back here")
        shift = points[to] - points
        along = shift @ STEPS[move]
        straight = (abs(shift).sum(axis=1) == abs(along)) & (along <= 1) & (along != 0)
        require(wall | straight, f"{problem} is neither one step away nor through a tunnel")
    neighbours = np.where(links < 0, nodes[:, None], links)
    _, parts = csgraph.connected_components(edges(neighbours))
    require((parts == parts[pacman]) | (nodes == lair), "Pac-Man cannot reach this node")
    has = rows[:, 7:] >= 0
    require(has.sum(axis=1) <= (nodes != lair), "only one pill fits a node, and none the lair")
    pills = []
    for kind, name, count in ((0, "pills", pill_count), (1, "power pills", power_count)):
        order = nodes[has[:, kind]][rows[has[:, kind], 7 + kind].argsort()]
        if len(order) != count or (rows[order, 7 + kind] != np.arange(count)).any():
            raise Fault(f"the rows do not number {count} {name} from 0", header_line)
        pills.append(order.tolist())
    house = standard_house(points, ghosts)
    return Graph(points, neighbours, pills[0], pills[1], pacman, {0: ghosts}, house)
