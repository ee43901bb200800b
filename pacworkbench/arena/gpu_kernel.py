"""The kernel that plays games on a GPU. Importing this needs the extra `cuda`.

Each thread has a simulator in its local memory, and takes the next game from a shared counter.
"""

from functools import lru_cache
from typing import Any

import numba
from numba import cuda

from ..compiler.jit import compiled
from ..compiler.records import copy_record, layout, record_at
from ..engine.simulator import Simulator
from ..engine.state import PLAYING
from ..engine.tick import tick
from .kernel import RESULT, begin_game, end_game


@lru_cache(64)
def kernel_of(pacman_turn: Any, ghosts_turn: Any, scale: int) -> Any:
    simulator_type = layout(Simulator, scale)
    result_size = RESULT.itemsize
    # CUDA's simulator runs kernels as Python, which cannot follow addresses, so it calls CPU code.
    on_device: Any = numba.njit if numba.config.ENABLE_CUDASIM else compiled

    @on_device
    def set_up(
        simulator: Simulator, template: int, thread: int, notepad_bytes: int, future_bytes: int
    ) -> None:
        copy_record(simulator, record_at(template, simulator_type))
        simulator.notepads.address += thread * notepad_bytes
        simulator.futures.address += thread * future_bytes

    @on_device
    def step(simulator: Simulator, address: int, begin: bool) -> bool:
        """Play a tick of the game whose result is at `address`, and say whether that ended it."""
        if begin:
            begin_game(simulator, record_at(address, RESULT))
        pacman_turn(simulator)
        ghosts_turn(simulator)
        tick(simulator, simulator.match)
        if simulator.match.game.ending != PLAYING:
            end_game(simulator, record_at(address, RESULT))
        return simulator.match.game.ending != PLAYING

    def play_games(
        template: int, notepad_bytes: int, future_bytes: int, results: int, count: int, counter: Any
    ) -> None:
        """One loop over ticks, not one within another, so no thread waits for a longer game."""
        simulator = cuda.local.array(1, simulator_type)[0]
        set_up(simulator, template, cuda.grid(1), notepad_bytes, future_bytes)
        number, ended = 0, True
        while True:
            if ended:
                number = cuda.atomic.add(counter, 0, 1)
                if number >= count:
                    return
            ended = step(simulator, results + number * result_size, ended)

    return cuda.jit(play_games)
