"""Observing many games in one compiled call."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from gymnasium import spaces

from ..compiler.jit import entry_point, without_dispatch
from ..compiler.records import layout, record_at
from ..engine.rules import Rules
from ..engine.simulator import Simulator, Workspace
from ..engine.state import REAL
from ..engine.tables import TILE
from ..engine.view import ANY_SIGHT, View, view_of
from ..errors import InputError, unknown
from ..players import Side
from . import own
from .observations import FEATURES, floors_of, grid_shape, write_features, write_grid
from .steps import CHARACTERS_OF

Observation = str | Callable[[View], Any]
_BUILT_IN = ("features", "grid")
_NO_GRIDS = np.zeros((0,) * 5, np.uint8)


def checked_observation(observation: Any) -> Observation:
    if callable(observation):
        return own.checked_observation(observation)
    if not isinstance(observation, str) or observation not in _BUILT_IN:
        raise unknown("observation", observation, [*_BUILT_IN, "a function of the view"])
    return observation


def _observing(simulator_type: np.dtype) -> Any:
    def observe(
        simulators: int,
        numbers: Any,
        first: int,
        sight: int,
        unit: float,
        address: int,
        floors: Any,
        vectors: Any,
        grids: Any,
    ) -> None:
        """The characters are those from `first` on. `address` is a user's observation's, or 0."""
        for row, number in enumerate(numbers):
            simulator = record_at(simulators + number * size, simulator_type)
            for learner in range(vectors.shape[1]):
                who = first + learner
                view = view_of(simulator, simulator.match, REAL, who, who, sight)
                if address:
                    own.ask_observation(address, simulator, who, vectors[row, learner])
                elif len(grids):
                    write_grid(view, floors, grids[row, learner])
                else:
                    write_features(view, unit, vectors[row, learner])

    size = simulator_type.itemsize
    return observe


@cache
def _compiled_observe(scale: int) -> Any:
    whole = numba.int64
    arrays = (numba.uint8[:, :, ::1], numba.float32[:, :, ::1], numba.uint8[:, :, :, :, ::1])
    signature = numba.void(whole, whole[::1], whole, whole, numba.float64, whole, *arrays)
    observe = _observing(layout(Simulator, scale))
    return without_dispatch(entry_point(observe, signature, "the observations", __name__, scale))


class Observer:
    """Makes one side's observations. A user's own has no `shape` until the first is made."""

    def __init__(
        self, side: Side, observation: Observation, rules: Rules, sight: int = ANY_SIGHT
    ) -> None:
        self._observation = checked_observation(observation)
        self._characters, self._sight, self._scale = CHARACTERS_OF[side], sight, rules.scale
        self._is_own = callable(observation)
        self._address = 0  # of a user's own, once it is compiled
        grid = grid_shape([rules.maze_set[number] for number in rules.maze_numbers])
        self._unit = 1 / (TILE * max(grid[1:]))
        self._floors = floors_of(rules.maze_set, grid)
        self.built_in = "grid" if observation == "grid" else "features"
        self.shape: Any = grid if self.built_in == "grid" else (len(FEATURES),)
        if self._is_own:
            self.shape = None

    def __getstate__(self) -> dict[str, Any]:
        """An address means nothing in another process."""
        return vars(self) | {"_address": 0}

    def space(self) -> spaces.Box:
        if self.built_in == "grid":
            return spaces.Box(0, 1, self.shape, np.uint8)
        bound = np.inf if self._is_own else 1
        return spaces.Box(-bound, bound, self.shape, np.float32)

    def compile(self) -> Any:
        if self._is_own and not self._address:
            self._address = own.observation_address(self._observation, self._scale)
        return _compiled_observe(self._scale)

    def observe(self, workspace: Workspace, numbers: np.ndarray) -> np.ndarray:
        """A row for the simulator of each number, and in it one for each character."""
        if self.shape is None:
            self.shape = (self._length(workspace, numbers[:1]),)
        if self.built_in == "grid":
            grids = np.zeros((len(numbers), len(self._characters), *self.shape), np.uint8)
            self._vectors(workspace, numbers, 0, grids)
            return grids
        return self._vectors(workspace, numbers, self.shape[0])

    def _length(self, workspace: Workspace, number: np.ndarray) -> int:
        self._vectors(workspace, number, 0)
        length = int(workspace.simulators["reading"][number[0]])
        if not length:
            raise InputError("observation: should return at least one number")
        return length

    def _vectors(
        self, workspace: Workspace, numbers: np.ndarray, length: int, grids: Any = _NO_GRIDS
    ) -> np.ndarray:
        observe, simulators = self.compile(), workspace.simulators
        numbers = np.ascontiguousarray(numbers, np.int64)  # nothing else checks its type
        vectors = np.empty((len(numbers), len(self._characters), length), np.float32)
        if self._is_own:
            simulators["readings"] = (0, length)  # each game's address is filled in as it is asked
        settings = (self._characters.start, self._sight, self._unit, self._address, self._floors)
        try:
            observe(workspace.address, numbers, *settings, vectors, grids)
        except BaseException as error:
            failed = np.flatnonzero(simulators["probing"] == own.OBSERVING)
            if not len(failed):
                raise
            raise own.failure(error, self._observation, workspace, int(failed[0]))  # noqa: B904
        return vectors
