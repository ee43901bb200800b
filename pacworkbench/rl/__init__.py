"""Environments for reinforcement learning. They need the extra `rl`."""

try:
    import gymnasium
    import pettingzoo  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f'{error}: install the extra, as in pip install -e ".[rl]"') from None

from .ghosts_env import GhostsEnv
from .observations import CHANNELS, FEATURES
from .pacman_env import PacmanEnv, PacmanVectorEnv

gymnasium.register(
    "pacworkbench/Pacman-v0",
    entry_point=f"{__name__}:PacmanEnv",
    vector_entry_point=f"{__name__}:PacmanVectorEnv",
)

__all__ = ["CHANNELS", "FEATURES", "GhostsEnv", "PacmanEnv", "PacmanVectorEnv"]
