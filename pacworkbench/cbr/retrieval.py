"""Retrieve: the cases most like the present, among those that start in the current cell.

A packed case base is bytes: its sizes and its mazes' ids; where each place's cases start; a user's
attributes, as floats; ours and the time, as bytes; each case's row and where its moves start; and
the moves. The conditions are stored a column at a time, so that the scan vectorises.

Only the cases of one place compete. Pac-Man's is her cell. A ghost's is its cell and its heading,
since it cannot turn back.
"""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from ..compiler.jit import compiled
from ..engine.moves import MOVES
from .attributes import SPANS_OF
from .episodes import LETTERS
from .files import side_of

MAX_K = 32
# The integers that head a packed case base: counts, where its parts start, and its mazes' ids.
_SIZE, _MAZES, _WIDTH, _OURS, _OWN, _FLOATS, _BYTES, _IDS = range(8)
_FULL_SPAN = 16  # every span of ours divides it
_LEVELS = 255  # of a weight
Ties = Literal["time", "earliest", "random"]  # which of equally similar cases wins
TIES = get_args(Ties)
BY_TIME, BY_ORDER, BY_CHANCE = range(len(TIES))
# A measure is k and the rule for ties. Then it has, for each attribute, the cost of a unit of
# difference and the greatest cost.
K, TIE_RULE, SLOPE, CAP = range(4)
_EXACT = 1e300  # a slope so steep that any difference costs the most
_LATEST = 2**16 - 1  # time; no game has that many ticks
QUERY, COSTS, KEYS, BEST_COSTS, BEST_CASES = range(5)  # rows of the notepad
OWN_QUERY = 64  # where a user's attributes start in the query's row, as floats
_BLOCK, _LANES = 1024, 64  # cases compared in one pass, and in one step of it


@compiled
def ghost_place(cell: Any, heading: Any) -> Any:
    return cell * MOVES + heading


def pack(cases: pd.DataFrame, own: list[str]) -> np.ndarray:
    """`own` names the user's attributes to include."""
    side, ours = side_of(cases), list(SPANS_OF[side_of(cases)])
    ids, mazes = np.unique(cases["maze"].to_numpy("u4"), return_inverse=True)
    places = cases["cell"].to_numpy(int)
    if side == "ghosts":
        places = ghost_place(places, cases["heading"].to_numpy(int))
    width = places.max(initial=0) + 1
    keys = mazes * width + places
    order = keys.argsort(kind="stable")
    index = keys[order].searchsorted(np.arange(len(ids) * width + 1))
    integers = _IDS + len(ids) + len(index)
    padding = [0] * (integers % 2)  # floats start at a multiple of 8
    floats_start = 4 * (integers + len(padding))
    bytes_start = floats_start + 8 * len(own) * len(cases)
    head = [len(cases), len(ids), width, len(ours), len(own), floats_start, bytes_start]
    actions = cases["action"].to_numpy(object)[order]
    numbers = bytes.maketrans(LETTERS.encode(), bytes(range(len(LETTERS))))
    parts = [
        np.concatenate([head, ids, index, padding]).astype("u4"),
        *(cases[name].to_numpy(float)[order] for name in own),
        np.ascontiguousarray(cases[ours].to_numpy("u1")[order].T),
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


def measure(weights: np.ndarray, spans: np.ndarray, k: int, ties: str) -> np.ndarray:
    """Weights are rounded to 255ths of the greatest, so that costs are whole and ties exact.

    An attribute's span is the difference at which it stops matching; with 0 any difference does.
    """
    caps = _FULL_SPAN * np.round(_LEVELS * weights / (weights.max() or 1))
    slopes = np.divide(caps, spans, out=np.full(len(caps), _EXACT), where=spans > 0)
    return np.concatenate([[k, TIES.index(ties)], np.column_stack([slopes, caps]).ravel()])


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
def cases_at(data: Any, maze_id: int, place: int) -> tuple[int, int]:
    """The first of the cases that start in a place, and the first past them."""
    mazes = _integer(data, 0, _MAZES)
    width = _integer(data, 0, _WIDTH)
    for number in range(mazes if place < width else 0):
        if _integer(data, 0, _IDS + number) == maze_id:
            entry = _IDS + mazes + number * width + place
            return _integer(data, 0, entry), _integer(data, 0, entry + 1)
    return 0, 0


@compiled
def _column(data: Any, number: int) -> int:
    """Where a column of bytes starts. Our attributes come first, and then the time's two."""
    return _integer(data, 0, _BYTES) + number * _size(data)


@compiled
def _rows_start(data: Any) -> int:
    return _column(data, _integer(data, 0, _OURS) + 2)


@compiled
def row_of(data: Any, case: int) -> int:
    """A packed case's position in its DataFrame."""
    return _integer(data, _rows_start(data), case)


@compiled
def moves_start(data: Any, case: int) -> int:
    """Where in `data` a case's moves start; they end where the next case's start."""
    starts = _rows_start(data) + 4 * _size(data)
    return starts + 4 * (_size(data) + 1) + _integer(data, starts, case)


@compiled
def nearest(data: Any, measure: Any, maze_id: int, place: int, tiebreak: int, pad: Any) -> int:
    """Rank the k cases of a place nearest to the pad's QUERY, and return how many there are.

    `tiebreak` is the present time, or a random number, as the measure's rule for ties needs.
    Any tie that is left goes to the earliest case.
    """
    (first, end) = cases_at(data, maze_id, place)
    k = int(measure[K])
    found = 0
    for start in range(first, end, _BLOCK):
        count, key = min(end - start, _BLOCK), -1
        keys = pad[KEYS, : count + -count % _LANES]
        _fill_ties(keys, data, int(measure[TIE_RULE]), start, tiebreak)
        _add_own_costs(keys[:count], data, measure, start, pad)
        _fill_keys(keys, data, measure, start, count, pad)
        for _ in range(min(count, k)):
            key = _least_above(keys, key)
            cost, case = divmod(key, _BLOCK)
            if found == k and cost >= pad[BEST_COSTS, k - 1]:
                break
            found = min(found + 1, k)
            rank = found - 1
            while rank and pad[BEST_COSTS, rank - 1] > cost:
                pad[BEST_COSTS, rank] = pad[BEST_COSTS, rank - 1]
                pad[BEST_CASES, rank] = pad[BEST_CASES, rank - 1]
                rank -= 1
            pad[BEST_COSTS, rank] = cost
            pad[BEST_CASES, rank] = start + case
    return found


# The loops below run over whole vectors, and their casts keep them in narrow lanes.


@compiled
def _fill_ties(keys: Any, data: Any, rule: int, start: int, tiebreak: int) -> None:
    """For the cases from `start`, 16-bit numbers of which the least wins a tie."""
    high = data[_column(data, _integer(data, 0, _OURS)) + start :]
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
def _add_own_costs(keys: Any, data: Any, measure: Any, start: int, pad: Any) -> None:
    """Add the costs of a user's attributes, above the ties' 16 bits."""
    ours, size = _integer(data, 0, _OURS), _size(data)
    for number in range(_integer(data, 0, _OWN)):
        slope, cap = measure[SLOPE + 2 * (ours + number)], measure[CAP + 2 * (ours + number)]
        first = _integer(data, 0, _FLOATS) + 8 * (number * size + start)
        column = data[first : first + 8 * len(keys)].view(np.float64)
        value = pad[QUERY].view(np.float64)[OWN_QUERY + number]
        for case in range(len(keys)):
            cost = abs(column[case] - value) * slope
            keys[case] += int(np.int32(cost if cost < cap else cap)) << 16  # NaN costs the most


@compiled
def _fill_keys(keys: Any, data: Any, measure: Any, start: int, count: int, pad: Any) -> None:
    """Add our attributes' costs, and make keys that sort by cost, tie and position.

    The keys past `count` become -1. Our costs fit 16 bits: at most 16 × _FULL_SPAN × _LEVELS.
    """
    costs = pad[COSTS].view(np.uint16)[: len(keys)]
    for case in range(len(keys)):
        costs[case] = 0
    columns, size = _column(data, 0) + start, _size(data)
    for attribute in range(_integer(data, 0, _OURS)):
        cap = measure[CAP + 2 * attribute]
        if cap:
            slope = min(measure[SLOPE + 2 * attribute], cap)
            column = data[columns + attribute * size :]
            value = pad[QUERY, attribute]
            _add_costs(costs, column, np.uint8(value), np.uint8(cap / slope), np.uint16(slope))
    for case in range(len(keys)):
        keys[case] = ((int(costs[case]) << 16) + keys[case]) * _BLOCK + case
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
