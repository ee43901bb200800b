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
from ..compiler.jit import compiled, entry_point, without_dispatch
from ..compiler.records import layout, record_at
from ..engine.moves import MOVES, PACMAN
from ..engine.rules import FULL, RulesField
from ..engine.simulator import Simulator
from ..engine.state import PLAYING, TICK_LIMIT
from ..engine.streams import split_mix
from ..engine.tick import start, tick
from ..errors import Count, InputError
from ..players import Controller, ControllerLike, Side, find
from ..players.controller import OTHER_SIDE
from ..players.lineup import Lineup
from . import own
from .observer import Observation, Observer
from .own import Reward
from .policy import Policy
from .steps import CHARACTERS_OF, Stepping, make_requests

RENDER_MODES = {"render_modes": ["rgb_array"], "render_fps": 25}
_NEXT_SEED = 5  # outputs 0 to 4 seed the characters
# What a call does with each game: play a step; start the next game; start on its seed; only look.
PLAY, START_NEXT, START, LOOK = range(4)
_GAME_FIELDS = ["seed", "new_game", "last_stamp", "match"]  # of a simulator; the rest are addresses


class _Options(Stepping):
    rules: RulesField
    render_mode: Literal["rgb_array"] | None
    num_envs: Annotated[Count, Field(le=65_536)] = 1
    max_episode_steps: Count | None = None


def _stepper(simulator_type: np.dtype) -> Any:
    def step(
        simulators: int,
        first: int,
        ticks: int,
        reward: int,
        orders: Any,
        actions: Any,
        outcomes: Any,
        rewards: Any,
    ) -> None:
        """Carry out each game's order.

        The learners are the characters from `first` on. `reward` is the address of a user's own,
        or 0. The rows of `outcomes` are the ending, the score and the seed.
        """
        for number in range(len(actions)):
            simulator = record_at(simulators + number * size, simulator_type)
            match, game = simulator.match, simulator.match.game
            outcomes[0, number] = -1  # marks the game under way, should a controller raise
            if orders[number] == START:
                start(simulator, simulator.seed)
            elif orders[number] == START_NEXT:
                start(simulator, split_mix(simulator.seed, _NEXT_SEED))
            for _ in range(ticks if orders[number] == PLAY else 0):
                before = game.score
                make_requests(simulator, actions[number])
                tick(simulator, match)
                points = game.score - before
                for learner in range(actions.shape[1]):
                    rewards[number, learner] += _reward(simulator, first + learner, points, reward)
                if game.ending != PLAYING:
                    break
            outcomes[0, number] = game.ending
            outcomes[1, number] = game.score
            outcomes[2, number] = simulator.seed

    size = simulator_type.itemsize
    return step


@compiled
def _reward(simulator: Simulator, who: int, points: int, address: int) -> float:
    if address:
        return own.ask_reward(address, simulator, who, points)
    return points if who == PACMAN else -points


@cache
def _compiled_step(scale: int) -> Any:
    whole = numba.int64
    arrays = (numba.uint8[::1], whole[:, ::1], whole[:, ::1], numba.float64[:, ::1])
    signature = numba.void(whole, whole, whole, whole, *arrays)
    step = _stepper(layout(Simulator, scale))
    return without_dispatch(
        entry_point(step, signature, "the learning environments", __name__, scale)
    )


class Batch:
    """Arrays have a row for each game, then one for each of the learner's characters.

    `rewards`, `terminated`, `truncated`, `scores` and `seeds` tell of the latest step or reset.
    """

    def __init__(
        self,
        side: Side,
        opponent: ControllerLike,
        observation: Observation,
        reward: Reward | None,
        **settings: Any,
    ) -> None:
        options = _Options(**settings)
        self.options, self.side, rules = options, side, options.rules
        opponent = find(OTHER_SIDE[side], opponent)
        opponent.check(rules)
        if isinstance(opponent, Policy):
            raise InputError(f"{opponent.name} is a Policy, so cannot be an environment's opponent")
        self._shape = (options.num_envs, len(CHARACTERS_OF[side]))
        self._games = np.arange(options.num_envs)
        self._started = False
        self._steps = np.zeros(options.num_envs, int)  # of each episode, if they are limited
        observer = Observer(side, observation, rules)
        own_reward = None if reward is None else own.checked_reward(reward)
        self._live = _Live(Lineup(rules, opponent), observer, own_reward, options.num_envs)
        self._overview = Observer("pacman", observer.built_in, rules, FULL)
        if observer.shape is None:  # only a game can show how long a user's observation is
            self._call(np.full(1, START, np.uint8), np.zeros((1, self._shape[1]), np.int64))
            observer.observe(self._live.workspace, self._games[:1])

    @property
    def opponent(self) -> Controller:
        return self._live.lineup.controllers[0]

    def observation_space(self) -> spaces.Box:
        return self._live.observer.space()

    def state_space(self) -> spaces.Box:
        return self._overview.space()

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
        return self._advance(orders, np.zeros(self._shape, np.int64))

    def step(self, actions: Any) -> np.ndarray:
        """The observations. A game that had ended starts again instead."""
        self._check_started("step")
        actions = np.asarray(actions)
        whole = actions.dtype.kind in "iu" and actions.size == self._shape[0] * self._shape[1]
        if not whole or actions.astype(np.uint64).max() >= MOVES:
            raise InputError(
                f"actions: expected {np.prod(self._shape)} of the moves 0 to {MOVES - 1}, "
                f"not {np.array2string(actions.ravel(), threshold=8)}"
            )
        moves = actions.reshape(self._shape).astype(np.int64, order="C")
        return self._advance(self.ended.view(np.uint8), moves)  # True is START_NEXT

    def state(self) -> np.ndarray:
        """What Pac-Man would observe with full sight."""
        self._check_started("state")
        return self._overview.observe(self._live.workspace, self._games)

    def _check_started(self, method: str) -> None:
        if not self._started:
            raise InputError(f"call reset() before {method}()")

    def _advance(self, orders: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """The observations. They are new each time, since a learner may keep them."""
        self._started = False  # unless all goes well
        (ending, self.scores, self.seeds), self.rewards = self._call(orders, actions)
        observations = self._live.observer.observe(self._live.workspace, self._games)
        self._started = True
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

    def _call(self, orders: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The outcomes and the rewards."""
        live = self._live
        outcomes = np.zeros((3, len(orders)), np.int64)
        rewards = np.zeros(actions.shape)
        first = CHARACTERS_OF[self.side].start
        settings = (live.workspace.address, first, self.options.ticks_per_step, live.reward_address)
        try:
            with live.workspace.playing:
                live.step(*settings, orders, actions, outcomes, rewards)
        except BaseException as error:
            failed = int(outcomes[0].argmin())
            if live.simulators["probing"][failed] == own.REWARDING:
                raise own.failure(error, live.reward, live.workspace, failed)  # noqa: B904
            raise blame(error, live.workspace, failed, [self.opponent])  # noqa: B904
        return outcomes, rewards

    @property
    def any_over(self) -> bool:
        return self._started and bool(np.count_nonzero(self.ended))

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

    def __init__(
        self, lineup: Lineup, observer: Observer, reward: Any, count: int, saved: Any = None
    ) -> None:
        self.lineup, self.workspace = lineup, lineup.workspace(count)
        self.observer, self.reward = observer, reward
        self.reward_address = own.reward_address(reward, lineup.rules.scale) if reward else 0
        self.simulators = self.workspace.simulators
        self.step = _compiled_step(lineup.rules.scale)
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
        saved = (fields, notepads, copy.deepcopy(states))
        return _Live(self.lineup, self.observer, self.reward, len(self.simulators), saved)

    def __reduce__(self) -> Any:
        parts = (self.lineup.rules, self.lineup.controllers, self.observer, self.reward)
        return _unpacked, (packed((*parts, self._saved())),)


def _unpacked(data: bytes) -> _Live:
    rules, controllers, observer, reward, saved = pickle.loads(data)
    return _Live(Lineup(rules, *controllers), observer, reward, len(saved[1]), saved)


def checked_seed(seed: Any) -> int | None:
    """The seed given to `reset` is the game's own, as in `pw.record`."""
    if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= seed < 2**63):
        raise InputError(f"seed: should be an integer from 0 to 2**63 - 1, not {seed!r}")
    return None if seed is None else int(seed)
