"""The kernel that plays games on a GPU. Importing this needs the extra `cuda`.

Each thread has a desk in its local memory, and takes the next game from a shared counter.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numba
from numba import cuda
from numba.cuda.cudadrv import nvvm

from ..engine.desk import Desk
from ..engine.jit import compiled
from ..engine.records import copy_record, layout, record_at
from ..engine.state import PLAYING
from ..engine.tick import tick
from .kernel import RESULT, begin_game, end_game


@lru_cache(64)
def kernel_of(pacman_turn: Any, ghosts_turn: Any, scale: int) -> Any:
    desk_type, result_size = layout(Desk, scale), RESULT.itemsize
    # The simulator runs kernels as Python, which cannot follow addresses, so it calls CPU code.
    on_device: Any = numba.njit if numba.config.ENABLE_CUDASIM else compiled

    @on_device
    def sit(desk: Desk, template: int, thread: int, notepad_bytes: int, future_bytes: int) -> None:
        copy_record(desk, record_at(template, desk_type))
        desk.notepads.address += thread * notepad_bytes
        desk.futures.address += thread * future_bytes

    @on_device
    def step(desk: Desk, address: int, begin: bool) -> bool:
        """Play a tick of the game whose result is at `address`, and say whether that ended it."""
        if begin:
            begin_game(desk, record_at(address, RESULT))
        pacman_turn(desk)
        ghosts_turn(desk)
        tick(desk, desk.match)
        if desk.match.game.ending != PLAYING:
            end_game(desk, record_at(address, RESULT))
        return desk.match.game.ending != PLAYING

    def play_games(
        template: int, notepad_bytes: int, future_bytes: int, results: int, count: int, counter: Any
    ) -> None:
        """One loop over ticks, not one within another, so no thread waits for a longer game."""
        desk = cuda.local.array(1, desk_type)[0]
        sit(desk, template, cuda.grid(1), notepad_bytes, future_bytes)
        number, ended = 0, True
        while True:
            if ended:
                number = cuda.atomic.add(counter, 0, 1)
                if number >= count:
                    return
            ended = step(desk, results + number * result_size, ended)

    return cuda.jit(play_games)


@contextmanager
def exact_arithmetic() -> Iterator[None]:
    """NVVM would fuse a multiplication with an addition, which rounds otherwise than the CPU.

    numba-cuda has no option for that, so it is added on the way to the compiler.
    """
    usual: Any = getattr(nvvm, "compile_ir", None)  # the simulator has none
    nvvm.compile_ir = lambda code, **options: usual(code, **options | {"fma": False})
    try:
        yield
    finally:
        nvvm.compile_ir = usual
