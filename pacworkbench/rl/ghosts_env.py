"""A PettingZoo environment in which the learners are the four ghosts."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from ..engine.moves import CHARACTERS, GHOSTS, MOVES, NEUTRAL
from ..engine.rules import RulesLike
from ..errors import InputError, unknown
from ..players import ControllerLike
from .batch import RENDER_MODES, Batch, checked_seed
from .observer import Observation
from .own import Reward

_NAMES = CHARACTERS[:GHOSTS]


class GhostsEnv(ParallelEnv):
    """Each ghost observes from its own node. By default, its reward is minus her points."""

    metadata: dict[str, Any] = RENDER_MODES | {"name": "pacworkbench_ghosts_v0"}

    def __init__(
        self,
        pacman: ControllerLike = "po_pacman",
        rules: RulesLike = "cig2017",
        observation: Observation = "features",
        ticks_per_step: int = 1,
        render_mode: str | None = None,
        reward: Reward | None = None,
    ) -> None:
        self.render_mode = render_mode
        self._batch = Batch(
            "ghosts",
            pacman,
            rules=rules,
            observation=observation,
            reward=reward,
            ticks_per_step=ticks_per_step,
            render_mode=render_mode,
        )
        self.state_space = self._batch.state_space()
        self.possible_agents = list(_NAMES)
        self.agents: list[str] = []
        self.observation_spaces = {name: self._batch.observation_space() for name in _NAMES}
        self.action_spaces = {name: spaces.Discrete(MOVES) for name in _NAMES}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def _infos(self) -> dict[str, dict[str, Any]]:
        batch = self._batch
        return {
            name: {"score": int(batch.scores[0]), "seed": int(batch.seeds[0])} for name in _NAMES
        }

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        rng = np.random.default_rng()  # by convention, if the first reset is given no seed
        (observations,) = self._batch.reset([checked_seed(seed)], rng)
        self.agents = list(_NAMES)
        return dict(zip(_NAMES, observations, strict=True)), self._infos()

    def step(self, actions: dict[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        """A ghost that is left out makes no request."""
        if not self.agents:
            raise InputError("no game is under way; call reset()")
        for name in actions.keys() - _NAMES:
            raise unknown("agent", name, _NAMES)
        batch = self._batch
        (observations,) = batch.step([actions.get(name, NEUTRAL) for name in _NAMES])
        self.agents = [] if batch.any_over else self.agents
        rewards = dict(zip(_NAMES, batch.rewards[0].tolist(), strict=True))
        terminated = dict.fromkeys(_NAMES, bool(batch.terminated[0]))
        truncated = dict.fromkeys(_NAMES, bool(batch.truncated[0]))
        seen = dict(zip(_NAMES, observations, strict=True))
        return seen, rewards, terminated, truncated, self._infos()

    def state(self) -> np.ndarray:
        """The whole game, for a centralised critic: Pac-Man's observation under full sight."""
        return self._batch.state()[0, 0]

    def render(self) -> Any:
        return self._batch.render(0)
