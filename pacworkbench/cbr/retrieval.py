"""Retrieve: the cases most like the present, among those that start in the current cell.

A packed case base is bytes: its sizes and its mazes' ids; where each cell's cases start; the
conditions, an attribute at a time so that the scan vectorises; each case's row and where its moves
start; and the moves.
"""

from typing import Any

import numpy as np
import pandas as pd

from ..engine.jit import compiled
from .attributes import ATTRIBUTES, COUNT, SPANS
from .episodes import LETTERS

MAX_K = 32
_SIZE, _MAZES, _WIDTH, _CONDITIONS, _IDS = range(5)  # the integers that head a packed case base
_FULL_SPAN = 16  # every attribute's span divides it
_LEVELS = 255  # of a weight
# A measure is k, then each attribute's cost for a unit of difference, then its greatest cost.
K, SLOPES, CAPS = 0, 1, 1 + COUNT
QUERY, COSTS, BEST_COSTS, BEST_CASES = range(4)  # rows of the notepad


def pack(cases: pd.DataFrame) -> np.ndarray:
    ids, mazes = np.unique(cases["maze"].to_numpy("u4"), return_inverse=True)
    cells = cases["cell"].to_numpy(int)
    width = cells.max(initial=0) + 1
    keys = mazes * width + cells
    order = keys.argsort(kind="stable")
    index = keys[order].searchsorted(np.arange(len(ids) * width + 1))
    head = [len(cases), len(ids), width, 4 * (_IDS + len(ids) + len(index))]
    actions = cases["action"].to_numpy(object)[order]
    numbers = bytes.maketrans(LETTERS.encode(), bytes(range(len(LETTERS))))
    parts = [
        np.concatenate([head, ids, index]).astype("u4"),
        np.ascontiguousarray(cases[ATTRIBUTES].to_numpy("u1")[order].T),
        order.astype("i4"),
        np.cumsum([0, *map(len, actions)]).astype("i4"),
        np.frombuffer("".join(actions).encode().translate(numbers), "u1"),
    ]
    return np.concatenate([part.view("u1").ravel() for part in parts])


def measure(weights: np.ndarray, k: int, graded: bool) -> np.ndarray:
    """Whole numbers, so that ties are exact. Weights are rounded to 255ths of the greatest."""
    caps = _FULL_SPAN * np.round(_LEVELS * weights / (weights.max() or 1))
    return np.concatenate([[k], caps / (np.array(list(SPANS.values())) if graded else 1), caps])


@compiled
def _integer(data: Any, offset: int, index: int) -> int:
    return data[offset + 4 * index : offset + 4 * index + 4].view(np.int32)[0]


@compiled
def _size(data: Any) -> int:
    return _integer(data, 0, _SIZE)


@compiled
def cases_at(data: Any, maze_id: int, cell: int) -> tuple[int, int]:
    """The first of the cases that start in a cell, and the first past them."""
    mazes, width = _integer(data, 0, _MAZES), _integer(data, 0, _WIDTH)
    for number in range(mazes if cell < width else 0):
        if _integer(data, 0, _IDS + number) & 2**32 - 1 == maze_id:
            entry = _IDS + mazes + number * width + cell
            return _integer(data, 0, entry), _integer(data, 0, entry + 1)
    return 0, 0


@compiled
def row_of(data: Any, case: int) -> int:
    """A packed case's position in its DataFrame."""
    return _integer(data, _integer(data, 0, _CONDITIONS) + COUNT * _size(data), case)


@compiled
def moves_start(data: Any, case: int) -> int:
    """Where in `data` a case's moves start; they end where the next case's start."""
    starts = _integer(data, 0, _CONDITIONS) + (COUNT + 4) * _size(data)
    return starts + 4 * (_size(data) + 1) + _integer(data, starts, case)


@compiled
def nearest(data: Any, measure: Any, maze_id: int, cell: int, pad: Any) -> int:
    """Rank the k cases of a cell nearest to the pad's QUERY, and return how many there are.

    Ties go to the earliest.
    """
    (first, end), size, k, found = cases_at(data, maze_id, cell), _size(data), int(measure[K]), 0
    for start in range(first, end, pad.shape[1]):
        costs = pad[COSTS, : min(end - start, pad.shape[1])]
        for case in range(len(costs)):
            costs[case] = 0
        for attribute in range(COUNT):
            if measure[CAPS + attribute]:
                column = data[_integer(data, 0, _CONDITIONS) + attribute * size + start :]
                slope, cap = measure[SLOPES + attribute], measure[CAPS + attribute]
                _add_costs(costs, column, pad[QUERY, attribute], np.int32(slope), np.int32(cap))
        for case in range(len(costs)):
            if found < k or costs[case] < pad[BEST_COSTS, k - 1]:
                found = min(found + 1, k)
                place = found - 1
                while place and pad[BEST_COSTS, place - 1] > costs[case]:
                    pad[BEST_COSTS, place] = pad[BEST_COSTS, place - 1]
                    pad[BEST_CASES, place] = pad[BEST_CASES, place - 1]
                    place -= 1
                pad[BEST_COSTS, place], pad[BEST_CASES, place] = costs[case], start + case
    return found


@compiled
def _add_costs(costs: Any, column: Any, value: Any, slope: Any, cap: Any) -> None:
    for case in range(len(costs)):  # the casts keep it in 32-bit lanes
        gap = np.int32(np.int32(column[case]) - value)
        costs[case] += min(np.int32(max(gap, np.int32(-gap)) * slope), cap)
