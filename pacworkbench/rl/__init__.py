"""Environments, demonstrations and learnt policies. They need the extra `rl`."""

from typing import Any

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f'{error}: install the extra, as in pip install -e ".[rl]"') from None

from .demonstrating import demonstrations
from .ghosts_env import GhostsEnv
from .observations import CHANNELS, FEATURES
from .pacman_env import PacmanEnv, PacmanVectorEnv
from .policy import Policy

gymnasium.register(
    "pacworkbench/Pacman-v0",
    entry_point=f"{__name__}:PacmanEnv",
    vector_entry_point=f"{__name__}:PacmanVectorEnv",
)


def sb3_env(num_envs: int = 64, **options: Any) -> Any:
    """Pac-Man's games as a `VecEnv` of Stable-Baselines3. The options are `PacmanVectorEnv`'s."""
    from .stable_baselines import Adapter  # only this needs Stable-Baselines3

    return Adapter(PacmanVectorEnv(num_envs, autoreset_mode="SameStep", **options))


__all__ = [
    "CHANNELS",
    "FEATURES",
    "GhostsEnv",
    "PacmanEnv",
    "PacmanVectorEnv",
    "Policy",
    "demonstrations",
    "sb3_env",
]
