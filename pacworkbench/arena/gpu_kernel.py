"""The kernel that plays games on a GPU. Importing this needs the extra `cuda`.

Each thread has a simulator in its local memory, and takes the next game from a shared counter. A
launch plays only so many ticks, and each thread keeps its game in device memory until the next.
"""

from functools import lru_cache
from typing import Annotated, Any

import numba
from numba import cuda

from ..compiler.jit import compiled
from ..compiler.records import copy_record, layout, record_at
from ..engine.simulator import Simulator
from ..engine.state import PLAYING
from ..engine.tick import tick
from .kernel import RESULT, begin_game, end_game

IDLE = -1  # in place of a thread's game


class Launch:
    """Addresses on the device, and the sizes of what each thread has there."""

    template: Annotated[int, "i8"]  # a simulator that is bound to the controllers
    kept: Annotated[int, "i8"]  # a simulator for each thread
    results: Annotated[int, "i8"]
    notepad_bytes: Annotated[int, "i8"]
    future_bytes: Annotated[int, "i8"]


LAUNCH = layout(Launch)
SIGNATURE = (numba.int64, numba.int64, numba.int64, numba.int64[::1], numba.int64[::1])


@lru_cache(64)
def kernel_of(pacman_turn: Any, ghosts_turn: Any, scale: int) -> Any:
    simulator_type = layout(Simulator, scale)
    simulator_size, result_size = simulator_type.itemsize, RESULT.itemsize
    # CUDA's simulator runs kernels as Python, which cannot follow addresses, so it calls CPU code.
    on_device: Any = numba.njit if numba.config.ENABLE_CUDASIM else compiled

    @on_device
    def take_up(simulator: Simulator, address: int, thread: int, is_idle: bool) -> None:
        launch = record_at(address, LAUNCH)
        if is_idle:
            copy_record(simulator, record_at(launch.template, simulator_type))
            simulator.notepads.address += thread * launch.notepad_bytes
            simulator.futures.address += thread * launch.future_bytes
        else:
            copy_record(simulator, record_at(launch.kept + thread * simulator_size, simulator_type))

    @on_device
    def put_down(simulator: Simulator, address: int, thread: int) -> None:
        kept = record_at(address, LAUNCH).kept + thread * simulator_size
        copy_record(record_at(kept, simulator_type), simulator)

    @on_device
    def step(simulator: Simulator, address: int, number: int, begin: bool) -> bool:
        """Play a tick of the game of that number, and say whether that ended it."""
        result = record_at(address, LAUNCH).results + number * result_size
        if begin:
            begin_game(simulator, record_at(result, RESULT))
        pacman_turn(simulator)
        ghosts_turn(simulator)
        tick(simulator, simulator.match)
        if simulator.match.game.ending != PLAYING:
            end_game(simulator, record_at(result, RESULT))
        return simulator.match.game.ending != PLAYING

    def play_games(launch: int, count: int, ticks: int, counter: Any, playing: Any) -> None:
        """One loop over ticks, not one within another, so no thread waits for a longer game."""
        thread = cuda.grid(1)
        simulator = cuda.local.array(1, simulator_type)[0]
        number = playing[thread]
        playing[thread] = IDLE  # so that a game whose controller fails is dropped
        ended = number == IDLE
        take_up(simulator, launch, thread, ended)
        for _ in range(ticks):
            if ended:
                number = cuda.atomic.add(counter, 0, 1)
                if number >= count:
                    return
            ended = step(simulator, launch, number, ended)
        if not ended:
            put_down(simulator, launch, thread)
            playing[thread] = number

    # Link-time optimisation would fuse multiplications with additions.
    return cuda.jit(play_games, **{} if numba.config.ENABLE_CUDASIM else {"lto": False})
