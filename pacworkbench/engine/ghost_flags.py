"""What the four ghosts' steps entail, packed into one number so that a tick tests it only once.

Each ghost has an octal digit of flags, and Blinky's is the highest.
"""

from ..compiler.jit import compiled
from .moves import GHOSTS
from .tables import IDLE_DRAW

_EVERY_DIGIT = 0o1111


@compiled
def appended(packed: int, flags: int) -> int:
    return 8 * packed + flags


@compiled
def of_ghost(packed: int, number: int) -> int:
    return packed >> 3 * (GHOSTS - 1 - number) & 7


@compiled
def any_has(packed: int, flag: int) -> bool:
    return packed & _EVERY_DIGIT * flag != 0


@compiled
def idle_draws(packed: int) -> int:
    """How many ghosts have IDLE_DRAW. Multiplying by 0o1111 adds all digits up in Blinky's."""
    ones = packed & _EVERY_DIGIT * IDLE_DRAW
    return of_ghost(ones * _EVERY_DIGIT, 0)
