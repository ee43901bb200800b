"""A user's own observation and reward. Both are functions of a view, compiled as probes."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from ..arena.failure import users_line
from ..compiler.checked import checked
from ..compiler.interrupts import start_beating
from ..compiler.jit import address_of, call_at, compiled
from ..compiler.records import spanned
from ..engine.simulator import Simulator, Workspace
from ..engine.view import View
from ..errors import InputError
from ..players.probes import checked_probe, compiled_probe, with_traceback

Reward = Callable[[View, int], float]
# What `simulator.probing` holds while each runs. A controller's own probes count up from 1.
OBSERVING, REWARDING = 254, 255


def checked_observation(function: Any) -> Any:
    return checked_probe("observation:", function)


def checked_reward(function: Any) -> Reward:
    if not callable(function) or len(inspect.signature(function).parameters) < 2:
        raise InputError("reward: should be a function of two arguments, the view and the points")
    return checked_probe("reward:", function)  # type: ignore[return-value]


def _writing_numbers(observation: Any) -> Any:
    """A probe that writes an observation where there is room for it, and returns its length."""

    def write(view: View) -> int:
        numbers = np.asarray(observation(view)).ravel()
        row = spanned(view._simulator.readings)
        if len(numbers) == len(row):
            for place in range(len(row)):
                row[place] = numbers[place]
        return len(numbers)

    return checked(write)  # which frees the array


def _given_points(reward: Any) -> Any:
    """A probe that finds the tick's points where `ask_reward` left them."""

    @compiled
    def give(view: View) -> float:
        return reward(view, int(view._simulator.reading))

    return give


def _address(what: str, function: Any, scale: int, adapt: Any) -> int:
    start_beating()
    return address_of(compiled_probe(f"the {what} {function.__name__}", function, scale, adapt))


def observation_address(function: Any, scale: int) -> int:
    return _address("observation", function, scale, _writing_numbers)


def reward_address(function: Any, scale: int) -> int:
    return _address("reward", function, scale, _given_points)


@compiled
def ask_observation(address: int, simulator: Simulator, who: int, row: Any) -> None:
    """Fill in `row`. If that is empty, only leave the length in `simulator.reading`."""
    simulator.asked, simulator.probing = who, OBSERVING
    simulator.readings.address = row.ctypes.data
    call_at(address, simulator)
    if len(row) and simulator.reading != len(row):
        raise ValueError("it should always return the same number of values")
    for value in row:
        if not np.isfinite(value):
            raise ValueError("it returned NaN or infinity")
    simulator.probing = 0


@compiled
def ask_reward(address: int, simulator: Simulator, who: int, points: int) -> float:
    simulator.asked, simulator.probing = who, REWARDING
    simulator.reading = points
    call_at(address, simulator)
    if not np.isfinite(simulator.reading):
        raise ValueError("it returned NaN or infinity")
    simulator.probing = 0
    return simulator.reading


def failure(
    error: BaseException, function: Any, workspace: Workspace, number: int
) -> BaseException:
    """The error to raise for the observation or reward that failed in a simulator."""
    simulator = workspace.simulators[number]
    is_reward = simulator["probing"] == REWARDING
    simulator["probing"] = 0
    if not isinstance(error, Exception):
        return error
    points = [int(np.nan_to_num(simulator["reading"]))] if is_reward else []
    error = with_traceback(error, lambda view: function(view, *points), workspace, number)
    result = InputError(
        f"the {'reward' if is_reward else 'observation'} {function.__name__} failed after tick "
        f"{simulator['match']['game']['clock']:,} of the game with seed {simulator['seed']}"
        f"{users_line(error, function)}: {type(error).__name__}: {error}"
    )
    result.__cause__ = error
    return result
