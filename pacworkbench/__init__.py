"""A research workbench for Ms. Pac-Man AI."""

from os import PathLike
from typing import TYPE_CHECKING, Any

from . import cbr, ga
from .arena.failure import ControllerError
from .arena.games import play, record
from .arena.replay import Replay
from .arena.scenario import Scenario
from .arena.tournament import compare, tournament
from .engine.maze import Maze
from .engine.messages import MessageKind
from .engine.moves import BLINKY, INKY, PACMAN, PINKY, SUE, UNKNOWN, Move
from .engine.rules import Rules
from .engine.view import View
from .errors import InputError
from .evolution.coevolution import coevolve
from .evolution.contest import opponents, trial
from .evolution.evolving import evolve
from .players import (
    Controller,
    MessageRules,
    NetworkGhosts,
    RuleTable,
    SearchPacman,
    StateMachine,
    find,
    load_controller,
)
from .players.entries import load_entries
from .players.user import ghosts, pacman
from .seeds import Seeds

if TYPE_CHECKING:
    from .display.player import Player
    from .runs.loading import Run

__all__ = [
    "BLINKY",
    "INKY",
    "PACMAN",
    "PINKY",
    "SUE",
    "UNKNOWN",
    "Controller",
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
    "Seeds",
    "StateMachine",
    "View",
    "cbr",
    "coevolve",
    "compare",
    "evolve",
    "find",
    "ga",
    "ghosts",
    "load_controller",
    "load_entries",
    "load_run",
    "opponents",
    "pacman",
    "play",
    "record",
    "tournament",
    "trial",
    "watch",
]


def watch(*replays: Replay, **settings: Any) -> "Player":
    """A player for replays side by side. docs/display.md lists the settings."""
    from .display.player import Player  # slow to import, and batch work never needs it

    return Player(*replays, **settings)


def load_run(folder: str | PathLike[str]) -> "Run":
    """A notebook's finished run, with its `parameters`, `history`, `tables` and `champions`."""
    from .runs.loading import load_run  # slow to import

    return load_run(folder)


def _draw_maze(maze: Maze, **options: Any) -> Any:
    from .display.stills import maze_plan  # slow to import

    return maze_plan(maze, **options)


Maze.draw = _draw_maze
