"""Gymnasium environments in which the learner is Pac-Man."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..engine.moves import MOVES
from ..engine.rules import RulesLike
from ..errors import InputError, unknown
from ..players import ControllerLike
from .batch import RENDER_MODES, Batch, checked_seed
from .observer import Observation
from .own import Reward

_MODES = list(AutoresetMode)


class PacmanEnv(gymnasium.Env[np.ndarray, Any]):
    metadata: dict[str, Any] = RENDER_MODES

    def __init__(
        self,
        ghosts: ControllerLike = "po_comm",
        rules: RulesLike = "cig2017",
        observation: Observation = "features",
        ticks_per_step: int = 1,
        render_mode: str | None = None,
        reward: Reward | None = None,
    ) -> None:
        self.render_mode = render_mode
        self._batch = Batch(
            "pacman",
            ghosts,
            rules=rules,
            observation=observation,
            reward=reward,
            ticks_per_step=ticks_per_step,
            render_mode=render_mode,
        )
        self.observation_space = self._batch.observation_space()
        self.action_space = spaces.Discrete(MOVES)

    def _info(self) -> dict[str, Any]:
        return {"score": int(self._batch.scores[0]), "seed": int(self._batch.seeds[0])}

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        seed = checked_seed(seed)
        super().reset(seed=seed)
        return self._batch.reset([seed], self.np_random)[0, 0], self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        if batch.any_over:
            raise InputError("the game is over; call reset()")
        observation = batch.step(action)[0, 0]
        ended = bool(batch.terminated[0]), bool(batch.truncated[0])
        return observation, float(batch.rewards[0, 0]), *ended, self._info()

    def render(self) -> Any:
        return self._batch.render(0)


class PacmanVectorEnv(VectorEnv[np.ndarray, Any, np.ndarray]):
    """All its games advance in one compiled call. It acts as Gymnasium's `SyncVectorEnv` does."""

    metadata: dict[str, Any] = RENDER_MODES | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 256,
        ghosts: ControllerLike = "po_comm",
        rules: RulesLike = "cig2017",
        observation: Observation = "features",
        ticks_per_step: int = 1,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        reward: Reward | None = None,
    ) -> None:
        if autoreset_mode not in _MODES + [mode.value for mode in _MODES]:
            raise unknown("autoreset_mode", autoreset_mode, [mode.value for mode in _MODES])
        self.render_mode = render_mode
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = RENDER_MODES | {"autoreset_mode": self.autoreset_mode}
        self._batch = Batch(
            "pacman",
            ghosts,
            rules=rules,
            observation=observation,
            reward=reward,
            ticks_per_step=ticks_per_step,
            render_mode=render_mode,
            num_envs=num_envs,
            max_episode_steps=None if max_episode_steps == -1 else max_episode_steps,
        )
        self.num_envs = self._batch.options.num_envs
        self.single_observation_space = self._batch.observation_space()
        self.single_action_space = spaces.Discrete(MOVES)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _info(self, mask: np.ndarray | None = None) -> dict[str, Any]:
        """Of the games in `mask`, by default all."""
        scores, seeds = self._batch.scores, self._batch.seeds
        if mask is None:
            mask = np.ones(self.num_envs, bool)
        else:
            scores, seeds = scores * mask, seeds * mask
        return {"score": scores, "_score": mask.copy(), "seed": seeds, "_seed": mask.copy()}

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        """One seed gives the games that seed and those after it; a list gives each its own.

        The option `reset_mask` leaves the other games as they are.
        """
        if np.ndim(seed) == 0:
            first = checked_seed(seed)
            super().reset(seed=first)
            seed = [None if first is None else first + number for number in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"seed: expected one, or {self.num_envs}, not {len(seed)}")
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise InputError(f"reset_mask: expected {self.num_envs} booleans, not {mask!r}")
        observations = self._batch.reset(list(map(checked_seed, seed)), self.np_random, mask)
        return observations[:, 0], self._info(mask)

    def step(
        self, actions: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        batch = self._batch
        if self.autoreset_mode == AutoresetMode.DISABLED and batch.any_over:
            raise InputError('a game is over; call reset(options={"reset_mask": ...})')
        observations = batch.step(actions)[:, 0]
        outcome, final = (batch.rewards[:, 0], batch.terminated, batch.truncated), {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and batch.any_over:
            final = self._final(observations, batch.ended)
            observations = batch.reset([None] * self.num_envs, self.np_random, batch.ended)[:, 0]
        return observations, *outcome, self._info() | final

    def _final(self, observations: np.ndarray, ended: np.ndarray) -> dict[str, Any]:
        """What the games that have just ended leave in `info`, since they start again at once."""
        last = np.full(self.num_envs, None, object)
        for number in np.flatnonzero(ended):
            last[number] = observations[number]
        return {
            "final_obs": last,
            "_final_obs": ended.copy(),
            "final_info": self._info(ended),
            "_final_info": ended.copy(),
        }

    def render(self) -> Any:
        return self.render_mode and tuple(map(self._batch.render, range(self.num_envs)))
