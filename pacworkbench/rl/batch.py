"""Many games that advance together, one side's moves coming from a learner."""

from functools import cache
from typing import Annotated, Any, Literal

import numba
import numpy as np
from gymnasium import spaces
from pydantic import Field

from ..arena.failure import blame
from ..arena.replay import Replay
from ..arena.replay_notes import Setup
from ..controllers import ControllerLike, Side, find
from ..controllers.controller import OTHER_SIDE
from ..controllers.seating import Seating
from ..engine.desk import Desk
from ..engine.jit import call_at, entry_point
from ..engine.moves import GHOSTS, MOVES, PACMAN
from ..engine.records import layout, record_at
from ..engine.rules import GAME_TICKS, RulesField
from ..engine.state import PLAYING, REAL, TICK_LIMIT
from ..engine.streams import split_mix
from ..engine.tables import TILE
from ..engine.tick import start, tick
from ..engine.view import view_of
from ..errors import Count, InputError, Settings
from .observations import FEATURES, grid_shape, write_features, write_grid

RENDER_MODES = {"render_modes": ["rgb_array"], "render_fps": 25}
_NEXT_SEED = 5  # outputs 0 to 4 seed the characters


class _Options(Settings):
    rules: RulesField
    observation: Literal["features", "grid"]
    ticks_per_step: Annotated[Count, Field(le=GAME_TICKS)]
    render_mode: Literal["rgb_array"] | None
    num_envs: Annotated[Count, Field(le=65_536)] = 1


def _stepper(desk_type: np.dtype) -> Any:
    def step(
        desks: int,
        first: int,
        ticks: int,
        unit: float,
        actions: Any,
        outcomes: Any,
        features: Any,
        grids: Any,
    ) -> None:
        """A game that has ended starts again instead. With `ticks` 0, each starts on its seed.

        The learners are the characters from `first` on. The rows of `outcomes` are the
        points gained, the ending, the score and the seed.
        """
        for number in range(len(actions)):
            desk = record_at(desks + number * size, desk_type)
            match, game = desk.match, desk.match.game
            outcomes[0, number] = -1  # marks the game under way, should a controller raise
            before = 0
            if ticks == 0 or game.ending != PLAYING:
                start(desk, split_mix(desk.seed, _NEXT_SEED) if ticks else desk.seed)
            else:
                before = game.score
                for _ in range(ticks):
                    call_at(desk.seats[1 - first // PACMAN].turn, desk)
                    for learner in range(actions.shape[1]):
                        match.minds[first + learner].request = actions[number, learner]
                    tick(desk, match)
                    if game.ending != PLAYING:
                        break
            outcomes[0, number], outcomes[1, number] = game.score - before, game.ending
            outcomes[2, number], outcomes[3, number] = game.score, desk.seed
            for learner in range(actions.shape[1]):
                view = view_of(desk, match, REAL, first + learner, first + learner)
                if len(grids):
                    write_grid(view, grids[number, learner])
                else:
                    write_features(view, unit, features[number, learner])

    size = desk_type.itemsize
    return step


@cache
def _compiled_step(scale: int) -> Any:
    whole, arrays = numba.int64, (numba.float32[:, :, ::1], numba.uint8[:, :, :, :, ::1])
    signature = numba.void(whole, whole, whole, numba.float64, *[whole[:, ::1]] * 2, *arrays)
    step = _stepper(layout(Desk, scale))
    return entry_point(step, signature, "the learning environments", __name__, scale)


class Batch:
    """Arrays have a row for each game, then one for each of the learner's characters."""

    def __init__(self, side: Side, opponent: ControllerLike, **settings: Any) -> None:
        options = _Options(**settings)
        self.options, self.side, rules = options, side, options.rules
        self.opponent = find(OTHER_SIDE[side], opponent)
        self.opponent.check(rules)
        self._first, learners = (PACMAN, 1) if side == "pacman" else (0, GHOSTS)
        self._shape = (options.num_envs, learners)
        self._workspace = Seating(rules, self.opponent).workspace(options.num_envs)
        self._address, self._step = self._workspace.desks.ctypes.data, _compiled_step(rules.scale)
        grid = grid_shape([rules.maze_set[number] for number in rules.maze_numbers])
        self._unit, self._started = 1 / (TILE * max(grid[1:])), False
        self._camera: Any = None
        self._grid = grid if options.observation == "grid" else None

    def observation_space(self) -> spaces.Box:
        if self._grid:
            return spaces.Box(0, 1, self._grid, np.uint8)
        return spaces.Box(-1, 1, (len(FEATURES),), np.float32)

    def reset(self, seeds: Any) -> np.ndarray:
        self._workspace.desks["seed"], self._started = seeds, True
        return self._advance(np.zeros(self._shape, np.int64), 0)

    def step(self, actions: Any) -> np.ndarray:
        """The observations. `rewards`, `terminated`, `truncated`, `scores` and `seeds` follow."""
        if not self._started:
            raise InputError("call reset() before step()")
        actions = np.asarray(actions)
        whole = actions.dtype.kind in "iu" and actions.size == self._shape[0] * self._shape[1]
        if not whole or (actions.astype(np.uint64) >= MOVES).any():
            raise InputError(
                f"actions: expected {np.prod(self._shape)} of the moves 0 to {MOVES - 1}, "
                f"not {np.array2string(actions.ravel(), threshold=8)}"
            )
        moves = actions.reshape(self._shape).astype(np.int64, order="C")
        return self._advance(moves, self.options.ticks_per_step)

    def _advance(self, actions: np.ndarray, ticks: int) -> np.ndarray:
        """Its arrays are new each time, since a learner may keep them."""
        outcomes = np.zeros((4, self._shape[0]), np.int64)
        features = np.empty((*self._shape, 0 if self._grid else len(FEATURES)), np.float32)
        grids = np.zeros((*self._shape, *self._grid) if self._grid else (0,) * 5, np.uint8)
        try:
            self._step(
                self._address, self._first, ticks, self._unit, actions, outcomes, features, grids
            )
        except Exception as error:
            self._started = False
            raise blame(error, self._workspace, int(outcomes[0].argmin()), [self.opponent])  # noqa: B904
        points, ending, self.scores, self.seeds = outcomes
        self.rewards = points * (1.0 if self.side == "pacman" else -1.0) + 0.0
        self.truncated = ending == TICK_LIMIT
        self.terminated = (ending != PLAYING) ^ self.truncated
        return grids if self._grid else features

    def is_over(self, number: int) -> bool:
        return self._started and bool(self.terminated[number] or self.truncated[number])

    def render(self, number: int) -> np.ndarray | None:
        """The whole game, whatever the learner can see of it."""
        from ..display.stills import Camera  # slow to import

        if self.options.render_mode is None:
            return None
        if not self._started:
            raise InputError("call reset() before render()")
        desks = self._workspace.desks[number : number + 1]
        names: Any = {self.side: "learner", OTHER_SIDE[self.side]: self.opponent.name}
        setup = Setup(**names, seed=desks["seed"][0], rules=self.options.rules)
        self._camera = self._camera or Camera()
        return self._camera.shoot(Replay(desks["match"]["game"].copy(), setup), 1)


def first_seed(seed: int | None, rng: np.random.Generator) -> int:
    """The seed given to `reset` is the game's own, as in `pw.record`."""
    if seed is not None and not 0 <= seed < 2**63:
        raise InputError(f"seed: should be from 0 to 2**63 - 1, not {seed}")
    return int(rng.integers(2**63)) if seed is None else seed
