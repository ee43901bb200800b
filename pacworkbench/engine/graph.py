"""What a maze file comes down to, whatever its format."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .moves import GHOSTS
from .tables import MAX_NODES, MAX_PILLS

Point = tuple[int, int]
MAX_SIDE = 200  # tiles
_STANDARD_HOUSE = (12, 4)  # half its width and height


class Fault(Exception):
    """What is wrong with a maze's text. Lines and columns count from 1."""

    def __init__(self, problem: str, line: int = 0, column: int = 0) -> None:
        place = f", line {line}" * bool(line) + f", column {column}" * bool(column)
        super().__init__(f"{place}: {problem}")


class Graph(NamedTuple):
    """The last node is the lair, which has no neighbours."""

    points: np.ndarray  # [node]: x and y
    neighbours: np.ndarray  # [node, direction]; the node itself where there is a wall
    pills: list[int]  # nodes
    power_pills: list[int]
    pacman_start: int
    ghost_marks: dict[int, int]  # the starts that the file gives, by ghost
    # Only drawn: its centre's x and y, and half its width and height.
    house: tuple[int, int, int, int] | None
    ghosts_wait: bool = True  # in the lair when a life begins; otherwise they are out at once

    @property
    def ghost_starts(self) -> list[int]:
        """One for each ghost. With fewer marks they are shared."""
        marks = list(self.ghost_marks.values()) or [self.pacman_start]
        return [self.ghost_marks.get(ghost, marks[ghost % len(marks)]) for ghost in range(GHOSTS)]


def edges(neighbours: np.ndarray) -> csr_array:
    is_open = neighbours != np.arange(len(neighbours))[:, None]
    ends = (is_open.nonzero()[0].astype("i4"), neighbours[is_open].astype("i4"))
    return csr_array((np.ones(is_open.sum(), bool), ends), shape=(len(neighbours),) * 2)


def check_size(nodes: int, pills: int) -> None:
    for count, limit, what in ((nodes, MAX_NODES, "nodes"), (pills, MAX_PILLS, "pills")):
        if count > limit:
            raise Fault(f"the maze is too large: it has more than {limit:,} {what}")


def standard_house(points: np.ndarray, ghost_start: int) -> tuple[int, int, int, int] | None:
    """The framework's house, level with the lair and under the ghosts' start, if there is room."""
    centre = (int(points[ghost_start, 0]), int(points[-1, 1]))
    in_the_way = (abs(points[:-1] - centre) <= _STANDARD_HOUSE).all(axis=1).any()
    return None if in_the_way else (*centre, *_STANDARD_HOUSE)
