"""A research workbench for Ms. Pac-Man AI."""

from . import ga
from .arena.games import play, record
from .arena.replay import Replay
from .controllers import RuleTable
from .engine.moves import Move
from .engine.rules import Rules
from .errors import InputError

__all__ = ["InputError", "Move", "Replay", "RuleTable", "Rules", "ga", "play", "record"]
