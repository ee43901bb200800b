"""Playing games on a CUDA GPU, from the same source as on the CPU."""

import math
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numba
import numpy as np

from ..compiler.compile_errors import summary
from ..engine.maze import Maze, tables_of
from ..engine.rules import GAME_TICKS, Rules
from ..errors import InputError
from ..players import Controller
from ..players.lineup import equip, workspace_for
from ..players.turns import Turn, device_turn
from ..progress import check_stop
from .kernel import RESULT

_BLOCK = 64  # threads
_MOST_THREADS = 2**18
_SHARE_OF_MEMORY = 0.5  # of what is free. The driver needs room too, for the threads' local memory.
_GAMES_AT_ONCE = 2**21
# A display's watchdog ends a launch after two seconds, and Ctrl-C is heard only between launches.
_LAUNCH_SECONDS = 0.2
_FIRST_TICKS = 8


class DeviceError(RuntimeError):
    """The GPU or its driver failed."""

    def _render_traceback_(self) -> list[str]:
        """Make IPython show the message without a traceback."""
        return [f"DeviceError: {self}"]


def _cuda() -> Any:
    if not find_spec("numba_cuda"):
        raise InputError('device: "cuda" needs the extra cuda: pip install -e ".[cuda]"')
    from numba import cuda

    if not cuda.is_available():
        raise InputError('device: no CUDA GPU was found; use device="cpu"')
    return cuda


def _upload(array: np.ndarray) -> Any:
    """As bytes, and at least one."""
    raw = np.ascontiguousarray(array).reshape(-1).view("u1")
    return _cuda().to_device(raw if len(raw) else np.zeros(1, "u1"))


def _address(array: Any) -> int:
    return (
        array.__array_interface__ if numba.config.ENABLE_CUDASIM else array.__cuda_array_interface__
    )["data"][0]


@lru_cache(2)
def _uploaded_mazes(mazes: tuple[Maze, ...]) -> Any:
    return _upload(tables_of(mazes))


def built(players: Sequence[Controller], turns: Sequence[Turn], scale: int) -> Any:
    """The kernel, compiled and linked."""
    from .gpu_kernel import SIGNATURE, kernel_of

    kernel = kernel_of(*(turn.code for turn in turns), scale)
    if numba.config.ENABLE_CUDASIM:
        return kernel
    from ..compiler.cuda import as_on_the_cpu

    try:
        with as_on_the_cpu():
            kernel.compile(SIGNATURE)
    except Exception as error:  # Numba has no one class for what it cannot compile
        sources = [code for turn in turns for code in turn.sources]
        if not sources or _is_the_drivers(error):
            raise
        names = " or ".join(player.name for player in players if player.behaviour.by_user)
        cause = summary(error, sources, on_a_gpu=True)
        raise InputError(
            f'device: {names} cannot run on a GPU: {cause}; use device="cpu"'
        ) from error
    return kernel


def _is_the_drivers(error: Exception) -> bool:
    names = {kind.__name__ for kind in type(error).__mro__}
    return bool(names & {"CudaDriverError", "CudaRuntimeError", "CudaSupportError", "CUDAError"})


def play(
    players: Sequence[Controller], rules: Rules, rows: Sequence[np.ndarray], results: np.ndarray
) -> None:
    """Fill in `results`. A game whose controller raised an exception is left with 0 ticks."""
    _cuda()
    turns = [device_turn(player.behaviour, rules) for player in players]
    try:
        kernel = built(players, turns, rules.scale)
        crew = _Crew(players, turns, rules, rows, len(results))
        for first in range(0, len(results), _GAMES_AT_ONCE):
            crew.play(kernel, results[first : first + _GAMES_AT_ONCE])
    except Exception as error:
        if not _is_the_drivers(error):
            raise
        raise DeviceError(f"device: the GPU's driver failed: {error}") from error


def thread_count(games: int, bytes_each: int, free: float) -> int:
    """Whole blocks of threads: as many as the games need and the free memory allows."""
    room = int(min(_SHARE_OF_MEMORY * free / bytes_each, _MOST_THREADS)) // _BLOCK
    if not room:
        needed = _BLOCK * bytes_each / _SHARE_OF_MEMORY
        raise DeviceError(
            f"device: these controllers need {needed / 1e6:,.0f} MB free on the GPU, "
            f"which has {free / 1e6:,.0f} MB"
        )
    return _BLOCK * min(room, max(math.ceil(games / _BLOCK), 1))


def next_ticks(ticks: int, seconds: float) -> int:
    """How many ticks the next launch plays, given the time that the last one's took."""
    return int(np.clip(ticks * _LAUNCH_SECONDS / max(seconds, 1e-6), 1, min(4 * ticks, GAME_TICKS)))


class _Crew:
    """A GPU's threads, with all that they need in its memory."""

    def __init__(
        self,
        players: Sequence[Controller],
        turns: Sequence[Turn],
        rules: Rules,
        rows: Sequence[np.ndarray],
        games: int,
    ) -> None:
        from .gpu_kernel import LAUNCH

        cuda, workspace = _cuda(), workspace_for(rules, turns)
        simulator = workspace.simulators
        self._held = [_uploaded_mazes(rules.maze_set)]  # so that their addresses stay valid
        simulator["mazes"]["address"] = _address(self._held[0])
        for player, genes, turn in zip(players, rows, turns, strict=True):
            equip(workspace, player, turn)
            binding = workspace.binding(player.behaviour.side)
            binding["gene_rows"] = self._hold(_upload(genes))
            binding["data"]["address"] = self._hold(_upload(player.data))

        sizes = (simulator.nbytes, workspace.notepads.nbytes, workspace.futures.nbytes)
        free, _ = cuda.current_context().get_memory_info()
        wanted = min(games, _BLOCK) if numba.config.ENABLE_CUDASIM else games
        self._threads = thread_count(wanted, sum(sizes), free)
        rooms = [cuda.device_array(max(self._threads * size, 1), "u1") for size in sizes]
        kept, notepads, futures = map(self._hold, rooms)
        simulator["notepads"]["address"], simulator["futures"]["address"] = notepads, futures
        self._launch = np.array([(self._hold(_upload(simulator)), kept, 0, *sizes[1:])], LAUNCH)

    def _hold(self, array: Any) -> int:
        self._held.append(array)
        return _address(array)

    def play(self, kernel: Any, results: np.ndarray) -> None:
        """Launch the kernel until every game has been taken, and no thread still has one."""
        from .gpu_kernel import IDLE

        cuda, there = _cuda(), _upload(results)
        self._launch["results"] = _address(there)
        launch = _upload(self._launch)
        counter = cuda.to_device(np.zeros(1, np.int64))
        playing = cuda.to_device(np.full(self._threads, IDLE, np.int64))
        with warnings.catch_warnings(action="ignore"):  # that a small batch leaves the GPU idle
            run = kernel[self._threads // _BLOCK, _BLOCK]
        ticks = _FIRST_TICKS
        while counter.copy_to_host()[0] < len(results) or (playing.copy_to_host() != IDLE).any():
            check_stop()
            started = time.monotonic()
            with _as_a_gpu_would():
                run(_address(launch), len(results), ticks, counter, playing)
            cuda.synchronize()
            ticks = next_ticks(ticks, time.monotonic() - started)
        results[:] = there.copy_to_host().view(RESULT)


def _as_a_gpu_would() -> Any:
    """A thread that raises an exception just ends. CUDA's simulator would pass the exception on."""
    return suppress(*[ArithmeticError, LookupError, ValueError] * bool(numba.config.ENABLE_CUDASIM))
