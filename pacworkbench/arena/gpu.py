"""Playing games on a CUDA GPU, from the same source as on the CPU."""

import warnings
from collections.abc import Sequence
from functools import lru_cache
from importlib.util import find_spec
from typing import Any

import numba
import numpy as np

from ..engine.maze import Maze, tables_of
from ..engine.rules import Rules
from ..errors import InputError
from ..players import Controller
from ..players.lineup import equip, workspace_for
from ..players.turns import device_turn
from .kernel import RESULT

_BLOCK = 64  # threads
_MOST_THREADS = 2**18
_SCRATCH = 2**32  # bytes for all the threads' notepads and imagined games
_GAMES_A_LAUNCH = 2**21  # Ctrl-C is heard between launches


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


def play(
    players: Sequence[Controller], rules: Rules, rows: Sequence[np.ndarray], results: np.ndarray
) -> None:
    """Fill in `results`. A game whose controller raised an exception is left with 0 ticks."""
    cuda = _cuda()
    from ..compiler.cuda import exact_arithmetic
    from .gpu_kernel import kernel_of

    turns = [device_turn(player.behaviour, rules) for player in players]
    kernel = kernel_of(*(turn.code for turn in turns), rules.scale)
    workspace = workspace_for(rules, turns)
    sizes = (workspace.notepads.nbytes, workspace.futures.nbytes)
    most = (
        _BLOCK
        if numba.config.ENABLE_CUDASIM
        else min(_MOST_THREADS, _SCRATCH // max(sum(sizes), 1))
    )
    blocks = max(min(-(-len(results) // _BLOCK), most // _BLOCK), 1)

    simulator = workspace.simulators
    kept = [cuda.device_array(max(blocks * _BLOCK * size, 1), "u1") for size in sizes]
    simulator["notepads"]["address"], simulator["futures"]["address"] = map(_address, kept)
    simulator["mazes"]["address"] = _address(_uploaded_mazes(rules.maze_set))
    for player, genes, turn in zip(players, rows, turns, strict=True):
        equip(workspace, player, turn)
        binding = workspace.binding(player.behaviour.side)
        kept += [_upload(genes), _upload(player.data)]
        binding["gene_rows"], binding["data"]["address"] = map(_address, kept[-2:])
    template = _upload(simulator)
    for first in range(0, len(results), _GAMES_A_LAUNCH):
        chunk = results[first : first + _GAMES_A_LAUNCH]
        there = _upload(chunk)
        counter = cuda.to_device(np.zeros(1, np.int64))
        with exact_arithmetic(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Grid size")  # of a small batch
            try:
                kernel[blocks, _BLOCK](
                    _address(template), *sizes, _address(there), len(chunk), counter
                )
            except Exception as error:  # Numba has no one class for what it cannot compile
                names = " or ".join(player.name for player in players if player.behaviour.by_user)
                if not names:
                    raise
                raise InputError(
                    f"device: {names} cannot run on a GPU, where code may not make lists or "
                    'arrays; use device="cpu"'
                ) from error
        chunk[:] = there.copy_to_host().view(RESULT)
