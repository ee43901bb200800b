"""Retrieve: the cases most like the present, among those that start in the current cell.

A packed case base is bytes: where each cell's cases start; the conditions, an attribute at a
time so that the scan vectorises; each case's row and where its moves start; and the moves.
"""

from typing import Any

import numpy as np
import pandas as pd

from ..engine.jit import compiled
from ..engine.maze import MAX_NODES
from ..engine.rules import MAZE_NAMES
from .attributes import ATTRIBUTES, COUNT, SPANS
from .episodes import LETTERS

MAX_K = 32
CELLS = len(MAZE_NAMES) * MAX_NODES
_INDEX_BYTES = 4 * (CELLS + 1)
_FULL_SPAN = 16  # every attribute's span divides it
_LEVELS = 255  # of a weight
# A measure is k, then each attribute's cost for a unit of difference, then its greatest cost.
K, SLOPES, CAPS = 0, 1, 1 + COUNT
QUERY, COSTS, BEST_COSTS, BEST_CASES = range(4)  # rows of the notepad


@compiled
def cell_key(maze: Any, cell: Any) -> Any:
    """One number for a cell of any maze."""
    return maze * MAX_NODES + cell


def cell_keys(cases: pd.DataFrame) -> np.ndarray:
    return cell_key(cases["maze"].to_numpy(int), cases["cell"].to_numpy(int))


def pack(cases: pd.DataFrame) -> np.ndarray:
    keys = cell_keys(cases)
    order = keys.argsort(kind="stable")
    actions = cases["action"].to_numpy(object)[order]
    numbers = bytes.maketrans(LETTERS.encode(), bytes(range(len(LETTERS))))
    parts = [
        keys[order].searchsorted(np.arange(CELLS + 1)).astype("i4"),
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
    return _integer(data, 0, CELLS)


@compiled
def case_count(data: Any, key: int) -> int:
    return _integer(data, 0, key + 1) - _integer(data, 0, key)


@compiled
def row_of(data: Any, case: int) -> int:
    """A packed case's position in its DataFrame."""
    return _integer(data, _INDEX_BYTES + COUNT * _size(data), case)


@compiled
def moves_start(data: Any, case: int) -> int:
    """Where in `data` a case's moves start; they end where the next case's start."""
    starts = _INDEX_BYTES + (COUNT + 4) * _size(data)
    return starts + 4 * (_size(data) + 1) + _integer(data, starts, case)


@compiled
def nearest(data: Any, measure: Any, key: int, pad: Any) -> int:
    """Rank the k cases of cell `key` nearest to the pad's QUERY, and return how many there are.

    Ties go to the earliest.
    """
    size, end, k, found = _size(data), _integer(data, 0, key + 1), int(measure[K]), 0
    for start in range(_integer(data, 0, key), end, pad.shape[1]):
        costs = pad[COSTS, : min(end - start, pad.shape[1])]
        for case in range(len(costs)):
            costs[case] = 0
        for attribute in range(COUNT):
            if measure[CAPS + attribute]:
                column = data[_INDEX_BYTES + attribute * size + start :]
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
