"""Many games that advance together, one side's moves coming from a learner."""

import copy
import pickle
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

import numba
import numpy as np
from gymnasium import spaces
from pydantic import Field

from ..arena.cluster import packed
from ..arena.failure import blame
from ..arena.replay import Replay
from ..arena.replay_notes import Setup
from ..compiler.jit import call_at, entry_point
from ..compiler.records import layout, record_at
from ..engine.moves import GHOSTS, MOVES, PACMAN
from ..engine.rules import FULL, GAME_TICKS, RulesField
from ..engine.simulator import Simulator
from ..engine.state import PLAYING, REAL, TICK_LIMIT
from ..engine.streams import split_mix
from ..engine.tables import TILE
from ..engine.tick import start, tick
from ..engine.view import ANY_SIGHT, view_of
from ..errors import Count, InputError, Settings
from ..players import Controller, ControllerLike, Side, find
from ..players.controller import OTHER_SIDE
from ..players.lineup import Lineup
from .observations import FEATURES, grid_shape, write_features, write_grid

RENDER_MODES = {"render_modes": ["rgb_array"], "render_fps": 25}
_NEXT_SEED = 5  # outputs 0 to 4 seed the characters
# What a call does with each game: play a step; start the next game; start on its seed; only look.
PLAY, START_NEXT, START, LOOK = range(4)
_GAME_FIELDS = ["seed", "new_game", "last_stamp", "match"]  # of a simulator; the rest are addresses


class _Options(Settings):
    rules: RulesField
    observation: Literal["features", "grid"]
    ticks_per_step: Annotated[Count, Field(le=GAME_TICKS)]
    render_mode: Literal["rgb_array"] | None
    num_envs: Annotated[Count, Field(le=65_536)] = 1
    max_episode_steps: Count | None = None


def _stepper(simulator_type: np.dtype) -> Any:
    def step(
        simulators: int,
        first: int,
        sight: int,
        ticks: int,
        unit: float,
        orders: Any,
        actions: Any,
        outcomes: Any,
        features: Any,
        grids: Any,
    ) -> None:
        """Carry out each game's order, and observe it.

        The learners are the characters from `first` on. The rows of `outcomes` are the
        points gained, the ending, the score and the seed.
        """
        for number in range(len(actions)):
            simulator = record_at(simulators + number * size, simulator_type)
            match, game = simulator.match, simulator.match.game
            outcomes[0, number] = -1  # marks the game under way, should a controller raise
            if orders[number] in (START, START_NEXT):
                same_seed = orders[number] == START
                start(
                    simulator,
                    simulator.seed if same_seed else split_mix(simulator.seed, _NEXT_SEED),
                )
            before = game.score
            for _ in range(ticks if orders[number] == PLAY else 0):
                call_at(simulator.bindings[1 - first // PACMAN].turn, simulator)
                for learner in range(actions.shape[1]):
                    match.agents[first + learner].request = actions[number, learner]
                tick(simulator, match)
                if game.ending != PLAYING:
                    break
            outcomes[0, number] = game.score - before
            outcomes[1, number] = game.ending
            outcomes[2, number], outcomes[3, number] = game.score, simulator.seed
            for learner in range(actions.shape[1]):
                view = view_of(simulator, match, REAL, first + learner, first + learner, sight)
                if len(grids):
                    write_grid(view, grids[number, learner])
                else:
                    write_features(view, unit, features[number, learner])

    size = simulator_type.itemsize
    return step


@cache
def _compiled_step(scale: int) -> Any:
    whole, arrays = numba.int64, (numba.float32[:, :, ::1], numba.uint8[:, :, :, :, ::1])
    inputs = (whole, whole, whole, whole, numba.float64, numba.uint8[::1], whole[:, ::1])
    signature = numba.void(*inputs, whole[:, ::1], *arrays)
    step = _stepper(layout(Simulator, scale))
    return entry_point(step, signature, "the learning environments", __name__, scale)


class Batch:
    """Arrays have a row for each game, then one for each of the learner's characters.

    `rewards`, `terminated`, `truncated`, `scores` and `seeds` tell of the latest step or reset.
    """

    def __init__(self, side: Side, opponent: ControllerLike, **settings: Any) -> None:
        options = _Options(**settings)
        self.options, self.side, rules = options, side, options.rules
        opponent = find(OTHER_SIDE[side], opponent)
        opponent.check(rules)
        self._first, learners = (PACMAN, 1) if side == "pacman" else (0, GHOSTS)
        self._shape = (options.num_envs, learners)
        grid = grid_shape([rules.maze_set[number] for number in rules.maze_numbers])
        self._unit, self._started = 1 / (TILE * max(grid[1:])), False
        self._grid = grid if options.observation == "grid" else None
        self._steps = np.zeros(options.num_envs, int)  # of each episode, if they are limited
        self._live = _Live(Lineup(rules, opponent), options.num_envs)

    @property
    def opponent(self) -> Controller:
        return self._live.lineup.controllers[0]

    def observation_space(self) -> spaces.Box:
        if self._grid:
            return spaces.Box(0, 1, self._grid, np.uint8)
        return spaces.Box(-1, 1, (len(FEATURES),), np.float32)

    def reset(
        self, seeds: Sequence[int | None], rng: np.random.Generator, mask: Any = True
    ) -> np.ndarray:
        """Start the games in `mask`. One without a seed gets the seed that follows its last."""
        if not self._started and not np.all(mask):
            raise InputError("reset_mask: reset all the games once first")
        orders = np.where(mask, START_NEXT, np.full(len(seeds), LOOK)).astype(np.uint8)
        for number in np.flatnonzero(orders == START_NEXT).tolist():
            seed = seeds[number]
            if seed is not None or not self._started:
                self._live.simulators["seed"][number] = (
                    rng.integers(2**63) if seed is None else seed
                )
                orders[number] = START
        self._started = True
        return self._advance(orders, np.zeros(self._shape, np.int64))

    def step(self, actions: Any) -> np.ndarray:
        """The observations. A game that had ended starts again instead."""
        self._check_started("step")
        actions = np.asarray(actions)
        whole = actions.dtype.kind in "iu" and actions.size == self._shape[0] * self._shape[1]
        if not whole or (actions.astype(np.uint64) >= MOVES).any():
            raise InputError(
                f"actions: expected {np.prod(self._shape)} of the moves 0 to {MOVES - 1}, "
                f"not {np.array2string(actions.ravel(), threshold=8)}"
            )
        moves = actions.reshape(self._shape).astype(np.int64, order="C")
        return self._advance(self.ended.view(np.uint8), moves)  # True is START_NEXT

    def state(self) -> np.ndarray:
        """What Pac-Man would observe with full sight."""
        self._check_started("state")
        count = self.options.num_envs
        return self._call(np.full(count, LOOK, np.uint8), np.zeros((count, 1), np.int64), True)[0]

    def _check_started(self, method: str) -> None:
        if not self._started:
            raise InputError(f"call reset() before {method}()")

    def _advance(self, orders: np.ndarray, actions: np.ndarray) -> np.ndarray:
        observations, (points, ending, self.scores, self.seeds) = self._call(orders, actions)
        self.rewards = points * (1.0 if self.side == "pacman" else -1.0) + 0.0
        self.ended = ending != PLAYING
        self.truncated = ending == TICK_LIMIT
        self.terminated = self.ended ^ self.truncated
        if limit := self.options.max_episode_steps:
            self._steps = np.select(
                [orders == PLAY, orders == LOOK], [self._steps + 1, self._steps]
            )
            self.truncated |= self._steps >= limit
            self.ended |= self.truncated
        return observations

    def _call(
        self, orders: np.ndarray, actions: np.ndarray, overview: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The observations and outcomes. They are new each time, since a learner may keep them."""
        live = self._live
        outcomes = np.zeros((4, len(orders)), np.int64)
        features = np.empty((*actions.shape, 0 if self._grid else len(FEATURES)), np.float32)
        grids = np.zeros((*actions.shape, *self._grid) if self._grid else (0,) * 5, np.uint8)
        first, sight = (PACMAN, FULL) if overview else (self._first, ANY_SIGHT)
        settings = (live.address, first, sight, self.options.ticks_per_step, self._unit)
        try:
            with live.workspace.playing:
                live.step(*settings, orders, actions, outcomes, features, grids)
        except BaseException as error:
            self._started = False
            raise blame(error, live.workspace, int(outcomes[0].argmin()), [self.opponent])  # noqa: B904
        return grids if self._grid else features, outcomes

    @property
    def any_over(self) -> bool:
        return self._started and bool(self.ended.any())

    def render(self, number: int) -> np.ndarray | None:
        """The whole game, whatever the learner can see of it."""
        from ..display.stills import Camera  # slow to import

        if self.options.render_mode is None:
            return None
        self._check_started("render")
        simulators = self._live.simulators[number : number + 1]
        names: Any = {self.side: "learner", OTHER_SIDE[self.side]: self.opponent.name}
        setup = Setup(**names, seed=simulators["seed"][0], rules=self.options.rules)
        self._live.camera = self._live.camera or Camera()
        return self._live.camera.shoot(Replay(simulators["match"]["game"].copy(), setup), 1)


class _Live:
    """The part of a batch that holds addresses. A copy is made anew and given the games' states."""

    def __init__(self, lineup: Lineup, count: int, saved: Any = None) -> None:
        self.lineup, self.workspace = lineup, lineup.workspace(count)
        self.simulators = self.workspace.simulators
        self.step = _compiled_step(lineup.rules.scale)
        self.address = self.simulators.ctypes.data
        self.camera: Any = None
        if saved:
            fields, self.workspace.notepads[:], states = saved
            for name, values in fields.items():
                self.simulators[name] = values
            getattr(self.workspace.playing, "games", {}).update(states)

    def _saved(self) -> Any:
        fields = {name: self.simulators[name] for name in _GAME_FIELDS}
        return fields, self.workspace.notepads, getattr(self.workspace.playing, "games", {})

    def __deepcopy__(self, memo: Any) -> "_Live":
        fields, notepads, states = self._saved()
        return _Live(self.lineup, len(self.simulators), (fields, notepads, copy.deepcopy(states)))

    def __reduce__(self) -> Any:
        lineup = self.lineup
        return _unpacked, (packed((lineup.rules, lineup.controllers, self._saved())),)


def _unpacked(data: bytes) -> _Live:
    rules, controllers, saved = pickle.loads(data)
    return _Live(Lineup(rules, *controllers), len(saved[1]), saved)


def checked_seed(seed: Any) -> int | None:
    """The seed given to `reset` is the game's own, as in `pw.record`."""
    if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= seed < 2**63):
        raise InputError(f"seed: should be an integer from 0 to 2**63 - 1, not {seed!r}")
    return None if seed is None else int(seed)
