"""A research workbench for Ms. Pac-Man AI."""

from typing import TYPE_CHECKING, Any

from . import cbr, ga
from .arena.games import play, record
from .arena.replay import Replay
from .controllers import RuleTable, StateMachine
from .engine.moves import Move
from .engine.rules import Rules
from .errors import InputError

if TYPE_CHECKING:
    from .display.player import Player

__all__ = [
    "InputError",
    "Move",
    "Replay",
    "RuleTable",
    "Rules",
    "StateMachine",
    "cbr",
    "ga",
    "play",
    "record",
    "watch",
]


def watch(*replays: Replay, **settings: Any) -> "Player":
    """A player for replays side by side. Settings: tick, speed, sight, trails, messages, why."""
    from .display.player import Player  # slow to import, and batch work never needs it

    return Player(*replays, **settings)
