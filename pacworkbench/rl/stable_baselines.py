"""Our vector environment as Stable-Baselines3 wants it, whose interface is not Gymnasium's."""

from typing import Any

import numpy as np

from .pacman_env import PacmanVectorEnv

try:
    from stable_baselines3.common.vec_env import VecEnv
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}: run pip install stable-baselines3") from None


class Adapter(VecEnv):
    """`envs` must start a game again in the step that ends it."""

    def __init__(self, envs: PacmanVectorEnv) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> np.ndarray:
        observations, info = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        self.reset_infos = _for_each_game(info)
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        ended = terminated | truncated
        infos = _for_each_game(info)
        finals = _for_each_game(info["final_info"]) if ended.any() else []
        for game in np.flatnonzero(ended):
            self.reset_infos[game] = infos[game]
            infos[game] = finals[game] | {
                "terminal_observation": info["final_obs"][game],
                "TimeLimit.truncated": not terminated[game],
            }
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.envs.close()

    def get_images(self) -> list[np.ndarray]:
        return list(self.envs.render())

    # The games are one object, so each of these answers alike for all of them.

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        answer = getattr(self.envs, method_name)(*args, **kwargs)
        return [answer for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _for_each_game(info: dict[str, Any]) -> list[dict[str, Any]]:
    pairs = zip(info["score"].tolist(), info["seed"].tolist(), strict=True)
    return [{"score": score, "seed": seed} for score, seed in pairs]
