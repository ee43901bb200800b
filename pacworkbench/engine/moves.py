"""Moves, characters, and sets of moves held as bits."""

from enum import IntEnum

import numpy as np

from ..compiler.jit import compiled


class Move(IntEnum):
    """Every loop over moves runs in this order, and every tie goes to the earliest."""

    UP = 0
    RIGHT = 1
    DOWN = 2
    LEFT = 3
    NEUTRAL = 4


# Compiled code holds moves as plain integers.
UP, RIGHT, DOWN, LEFT, NEUTRAL = map(int, Move)
MOVES = len(Move)
DIRECTIONS = 4
MOVE_NAMES = [move.name for move in Move]
STEPS = ((0, -1), (1, 0), (0, 1), (-1, 0), (0, 0))  # what each move adds to x and y
UPRIGHT, LEVEL = 1 << UP | 1 << DOWN, 1 << LEFT | 1 << RIGHT  # the moves along each axis

CHARACTERS = ("blinky", "pinky", "inky", "sue", "pacman")
BLINKY, PINKY, INKY, SUE, PACMAN = range(len(CHARACTERS))
GHOSTS = 4

# Stands for a node that is not known. It is outside any array, where -1 would be the last entry.
UNKNOWN = -(2**30)


@compiled
def opposite(move: int) -> int:
    return move if move == NEUTRAL else move ^ 2


@compiled
def contains(moves: int, move: int) -> bool:
    return (moves >> move) & 1 == 1


@compiled
def onward(exits: int, last_move: int) -> int:
    """The exits that do not reverse `last_move`; in a dead end, the way back."""
    ahead = exits & ~(1 << opposite(last_move))
    return ahead if ahead else exits & 15


# Each set's moves in order, then NEUTRAL.
MOVE_LISTS = np.array(
    [sorted(m if some >> m & 1 else NEUTRAL for m in range(DIRECTIONS)) for some in range(16)]
)


@compiled
def count(moves: int) -> int:
    return 0x4332_3221_3221_2110 >> 4 * (moves & 15) & 7


@compiled
def nth(moves: int, number: int) -> int:
    """Move `number` of a set, counted from 0 to 3; NEUTRAL if there are too few."""
    return MOVE_LISTS[moves & 15, number & 3]
