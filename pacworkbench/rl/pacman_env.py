"""Gymnasium environments in which the learner is Pac-Man. Her reward is the points she scores."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..controllers import ControllerLike
from ..engine.moves import MOVES
from ..engine.rules import RulesLike
from ..errors import InputError
from .batch import RENDER_MODES, Batch, first_seed


class PacmanEnv(gymnasium.Env[np.ndarray, Any]):
    metadata: dict[str, Any] = RENDER_MODES

    def __init__(
        self,
        ghosts: ControllerLike = "po_comm",
        rules: RulesLike = "cig2017",
        observation: str = "features",
        ticks_per_step: int = 1,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = render_mode
        self._batch = Batch(
            "pacman",
            ghosts,
            rules=rules,
            observation=observation,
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
        super().reset(seed=seed)
        return self._batch.reset(first_seed(seed, self.np_random))[0, 0], self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        batch = self._batch
        if batch.is_over(0):
            raise InputError("the game is over; call reset()")
        observation = batch.step(action)[0, 0]
        ended = bool(batch.terminated[0]), bool(batch.truncated[0])
        return observation, float(batch.rewards[0]), *ended, self._info()

    def render(self) -> Any:
        return self._batch.render(0)


class PacmanVectorEnv(VectorEnv[np.ndarray, Any, np.ndarray]):
    """All its games advance in one compiled call. One that ends starts again on the next step."""

    metadata: dict[str, Any] = RENDER_MODES | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 256,
        ghosts: ControllerLike = "po_comm",
        rules: RulesLike = "cig2017",
        observation: str = "features",
        ticks_per_step: int = 1,
        render_mode: str | None = None,
    ) -> None:
        self.render_mode = render_mode
        self._batch = Batch(
            "pacman",
            ghosts,
            rules=rules,
            observation=observation,
            ticks_per_step=ticks_per_step,
            render_mode=render_mode,
            num_envs=num_envs,
        )
        self.num_envs = self._batch.options.num_envs
        self.single_observation_space = self._batch.observation_space()
        self.single_action_space = spaces.Discrete(MOVES)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _info(self) -> dict[str, Any]:
        given = np.ones((2, self.num_envs), bool)
        return {
            "score": self._batch.scores,
            "_score": given[0],
            "seed": self._batch.seeds,
            "_seed": given[1],
        }

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        """One seed gives the games that seed and those after it; a list gives each its own."""
        if options:
            raise InputError(f"options: reset takes none, not {', '.join(options)}")
        super().reset(seed=seed if np.ndim(seed) == 0 else None)
        if np.ndim(seed) == 0:
            seed = [None if seed is None else seed + number for number in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"seed: expected one, or {self.num_envs}, not {len(seed)}")
        seeds = [first_seed(each, self.np_random) for each in seed]
        return self._batch.reset(seeds)[:, 0], self._info()

    def step(
        self, actions: Any
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        batch = self._batch
        observations = batch.step(actions)[:, 0]
        return observations, batch.rewards, batch.terminated, batch.truncated, self._info()

    def render(self) -> Any:
        return self.render_mode and tuple(map(self._batch.render, range(self.num_envs)))
