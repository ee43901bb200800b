"""Retrieve: the cases most like the present, among those that start in the current cell.

A packed case base is bytes: its sizes and its mazes' ids; where each cell's cases start; the
conditions and the two bytes of the time, a column at a time so that the scan vectorises; each
case's row and where its moves start; and the moves.
"""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from ..compiler.jit import compiled
from .attributes import ATTRIBUTES, COUNT, SPANS
from .episodes import LETTERS

MAX_K = 32
_SIZE, _MAZES, _WIDTH, _CONDITIONS, _IDS = range(5)  # the integers that head a packed case base
_FULL_SPAN = 16  # every attribute's span divides it
_LEVELS = 255  # of a weight
Ties = Literal["time", "earliest", "random"]  # which of equally similar cases wins
TIES = get_args(Ties)
BY_TIME, BY_ORDER, BY_CHANCE = range(len(TIES))
# A measure is k and the rule for ties, then each attribute's cost for a unit of difference, then
# its greatest cost.
K, TIE_RULE, SLOPES, CAPS = 0, 1, 2, 2 + COUNT
_COLUMNS = COUNT + 2
_LATEST = 2**16 - 1  # time; no game has that many ticks
QUERY, COSTS, KEYS, BEST_COSTS, BEST_CASES = range(5)  # rows of the notepad
_BLOCK, _LANES = 1024, 64  # cases compared in one pass, and in one step of it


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
        np.array(divmod(_times(cases)[order], 256), "u1"),
        order.astype("i4"),
        np.cumsum([0, *map(len, actions)]).astype("i4"),
        np.frombuffer("".join(actions).encode().translate(numbers), "u1"),
        np.zeros(_LANES, "u1"),  # the scan reads past the last case
    ]
    return np.concatenate([part.view("u1").ravel() for part in parts])


def _times(cases: pd.DataFrame) -> np.ndarray:
    """A case that has no time loses ties."""
    if "time" not in cases:
        return np.full(len(cases), _LATEST)
    times = pd.to_numeric(cases["time"], errors="coerce").to_numpy(float, na_value=_LATEST)
    return times.clip(0, _LATEST).astype(int)


def measure(weights: np.ndarray, k: int, graded: bool, ties: str) -> np.ndarray:
    """Whole numbers, so that ties are exact. Weights are rounded to 255ths of the greatest."""
    caps = _FULL_SPAN * np.round(_LEVELS * weights / (weights.max() or 1))
    slopes = caps / (np.array(list(SPANS.values())) if graded else 1)
    return np.concatenate([[k, TIES.index(ties)], slopes, caps])


@compiled
def _integer(data: Any, offset: int, index: int) -> int:
    value = 0
    for byte in range(4):  # a view of the bytes would compile to many checks
        value |= int(data[np.uintp(offset + 4 * index + byte)]) << 8 * byte
    return value


@compiled
def _size(data: Any) -> int:
    return _integer(data, 0, _SIZE)


@compiled
def cases_at(data: Any, maze_id: int, cell: int) -> tuple[int, int]:
    """The first of the cases that start in a cell, and the first past them."""
    mazes = _integer(data, 0, _MAZES)
    width = _integer(data, 0, _WIDTH)
    for number in range(mazes if cell < width else 0):
        if _integer(data, 0, _IDS + number) == maze_id:
            entry = _IDS + mazes + number * width + cell
            return _integer(data, 0, entry), _integer(data, 0, entry + 1)
    return 0, 0


@compiled
def row_of(data: Any, case: int) -> int:
    """A packed case's position in its DataFrame."""
    return _integer(data, _integer(data, 0, _CONDITIONS) + _COLUMNS * _size(data), case)


@compiled
def moves_start(data: Any, case: int) -> int:
    """Where in `data` a case's moves start; they end where the next case's start."""
    starts = _integer(data, 0, _CONDITIONS) + (_COLUMNS + 4) * _size(data)
    return starts + 4 * (_size(data) + 1) + _integer(data, starts, case)


@compiled
def nearest(data: Any, measure: Any, maze_id: int, cell: int, tiebreak: int, pad: Any) -> int:
    """Rank the k cases of a cell nearest to the pad's QUERY, and return how many there are.

    `tiebreak` is the present time, or a random number, as the measure's rule for ties needs.
    Any tie that is left goes to the earliest case.
    """
    (first, end) = cases_at(data, maze_id, cell)
    k = int(measure[K])
    found = 0
    for start in range(first, end, _BLOCK):
        count, key = min(end - start, _BLOCK), -1
        keys = pad[KEYS, : count + -count % _LANES]
        _fill_ties(keys, data, int(measure[TIE_RULE]), start, tiebreak)
        _fill_keys(keys, data, measure, start, count, pad)
        for _ in range(min(count, k)):
            key = _least_above(keys, key)
            cost, case = divmod(key, _BLOCK)
            if found == k and cost >= pad[BEST_COSTS, k - 1]:
                break
            found = min(found + 1, k)
            place = found - 1
            while place and pad[BEST_COSTS, place - 1] > cost:
                pad[BEST_COSTS, place] = pad[BEST_COSTS, place - 1]
                pad[BEST_CASES, place] = pad[BEST_CASES, place - 1]
                place -= 1
            pad[BEST_COSTS, place] = cost
            pad[BEST_CASES, place] = start + case
    return found


# The loops below run over whole vectors, and their casts keep them in narrow lanes.


@compiled
def _fill_ties(keys: Any, data: Any, rule: int, start: int, tiebreak: int) -> None:
    """For the cases from `start`, 16-bit numbers of which the least wins a tie."""
    high = data[_integer(data, 0, _CONDITIONS) + COUNT * _size(data) + start :]
    low = high[_size(data) :]
    if rule == BY_TIME:
        for case in range(len(keys)):
            keys[case] = abs(256 * int(high[case]) + int(low[case]) - tiebreak)
    elif rule == BY_CHANCE:
        for case in range(len(keys)):
            keys[case] = _scrambled(start + case + tiebreak)
    else:
        for case in range(len(keys)):
            keys[case] = 0


@compiled
def _scrambled(number: int) -> int:
    """A 16-bit hash."""
    for _ in range(2):
        number = (number ^ number >> 16) * 0x45D9F3B & 0xFFFFFFFF
    return (number ^ number >> 16) & _LATEST


@compiled
def _fill_keys(keys: Any, data: Any, measure: Any, start: int, count: int, pad: Any) -> None:
    """For `count` cases from `start`, turn the ties into keys that sort by cost, tie and place.

    The keys past them become -1. A cost fits 16 bits: it is at most COUNT × _FULL_SPAN × _LEVELS.
    """
    conditions = _integer(data, 0, _CONDITIONS) + start
    size = _size(data)
    costs = pad[COSTS].view(np.uint16)[: len(keys)]
    for case in range(len(keys)):
        costs[case] = 0
    for attribute in range(COUNT):
        if measure[CAPS + attribute]:
            slope = measure[SLOPES + attribute]
            cap = measure[CAPS + attribute]
            column = data[conditions + attribute * size :]
            value = pad[QUERY, attribute]
            _add_costs(costs, column, np.uint8(value), np.uint8(cap / slope), np.uint16(slope))
    for case in range(len(keys)):
        keys[case] = (int(costs[case]) << 16 | keys[case]) * _BLOCK + case
    beyond = keys[count:]
    for case in range(len(beyond)):
        beyond[case] = -1


@compiled
def _add_costs(costs: Any, column: Any, value: Any, span: Any, slope: Any) -> None:
    for case in range(len(costs)):
        gap = np.uint8(max(column[case], value) - min(column[case], value))
        costs[case] += min(gap, span) * slope


@compiled
def _least_above(keys: Any, floor: int) -> int:
    least = np.uint64(2**62)
    for case in range(len(keys)):  # lower keys wrap round to high numbers
        least = min(least, np.uint64(keys[case] - floor - 1))
    return int(np.int64(least)) + floor + 1
