"""A research workbench for Ms. Pac-Man AI."""

from os import PathLike
from typing import TYPE_CHECKING, Any

from . import cbr, ga
from .arena.coevolution import coevolve
from .arena.failure import ControllerError
from .arena.games import play, record
from .arena.replay import Replay
from .arena.scenario import Scenario
from .arena.tournament import compare, tournament
from .arena.tuning import evolve
from .engine.maze import Maze
from .engine.messages import MessageKind
from .engine.moves import BLINKY, INKY, PACMAN, PINKY, SUE, UNKNOWN, Move
from .engine.rules import Rules
from .engine.view import View
from .errors import InputError
from .players import MessageRules, NetworkGhosts, RuleTable, SearchPacman, StateMachine
from .players.user import ghosts, pacman

if TYPE_CHECKING:
    from .display.player import Player
    from .studies.runs import Run

__all__ = [
    "BLINKY",
    "INKY",
    "PACMAN",
    "PINKY",
    "SUE",
    "UNKNOWN",
    "ControllerError",
    "InputError",
    "Maze",
    "MessageKind",
    "MessageRules",
    "Move",
    "NetworkGhosts",
    "Replay",
    "RuleTable",
    "Rules",
    "Scenario",
    "SearchPacman",
    "StateMachine",
    "View",
    "cbr",
    "coevolve",
    "compare",
    "evolve",
    "ga",
    "ghosts",
    "load_run",
    "pacman",
    "play",
    "record",
    "tournament",
    "watch",
]


def watch(*replays: Replay, **settings: Any) -> "Player":
    """A player for replays side by side. docs/display.md lists the settings."""
    from .display.player import Player  # slow to import, and batch work never needs it

    return Player(*replays, **settings)


def load_run(folder: str | PathLike[str]) -> "Run":
    """A notebook's finished run, with its `parameters`, `history`, `tables` and `champions`."""
    from .studies.runs import load_run  # slow to import

    return load_run(folder)


def _draw_maze(maze: Maze, **options: Any) -> Any:
    from .display.stills import maze_plan  # slow to import

    return maze_plan(maze, **options)


Maze.draw = _draw_maze
