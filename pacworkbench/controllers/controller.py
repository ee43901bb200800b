"""What a controller is, how it is found by name, and how it is compiled."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import numba
import numpy as np

from ..engine.jit import compiled, entry_point, span_type, spanned
from ..engine.maze import MAZE
from ..engine.moves import BLINKY, GHOSTS, NEUTRAL, PACMAN
from ..engine.rules import Rules
from ..engine.state import MATCH, Match
from ..engine.view import View, ghost_view, pacman_view
from ..errors import InputError, unknown

Side = Literal["pacman", "ghosts"]
Choice = Callable[[View], int]
# Fills in one side's requests, given the match, room to imagine another, and spans of the
# mazes, genes and data.
Turn = Callable[[Match, Match, Any, Any, Any], None]

TURN_SIGNATURE = numba.void(
    numba.from_dtype(MATCH), numba.from_dtype(MATCH), *map(span_type, (MAZE, "f8", "u1"))
)
SIDE_NAMES = {"pacman": "Pac-Man controller", "ghosts": "ghost team"}


@dataclass(frozen=True)
class Behaviour:
    """A function from one character's view to its move, and how it is to be asked."""

    side: Side
    choose: Choice
    needs_full_sight: bool = False
    shared_stream: bool = False  # all four ghosts draw from Blinky's stream
    every_tick: bool = False  # a ghost is asked even when it needs no move
    reasons: tuple[str, ...] = ()  # what the numbers given to `view.explain` mean


@dataclass(frozen=True, eq=False)
class Controller:
    """A named behaviour, with the numbers that it reads as `view.genes` and `view.data`."""

    name: str
    behaviour: Behaviour = field(repr=False)
    genes: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)
    data: np.ndarray = field(default_factory=lambda: np.empty(0, "u1"), repr=False)

    def check(self, rules: Rules) -> None:
        """Refuse rules under which this controller cannot play as it is meant to."""
        if self.behaviour.needs_full_sight and rules.ghost_sight != "full":
            raise InputError(
                f"the ghost team {self.name!r} needs full sight, but ghost_sight is "
                f'{rules.ghost_sight!r}: set rules=pw.Rules(ghost_sight="full"), or '
                'rules="classic" to give both sides full sight'
            )

    def explain(self, reason: int) -> str:
        """The words that a replay shows for a number given to `view.explain`."""
        reasons = self.behaviour.reasons
        return reasons[reason] if 0 <= reason < len(reasons) else f"reason {reason}"

    def explain_all(self, reasons: list[int]) -> dict[int, str]:
        return {reason: self.explain(reason) for reason in reasons}

    def comparisons(self, states: np.ndarray, reasons: np.ndarray, rules: Rules) -> dict[str, Any]:
        """For a Pac-Man who matches the present against something stored: how well, each time."""
        return {}


REGISTRY: dict[Side, dict[str, Controller]] = {"pacman": {}, "ghosts": {}}


def register(side: Side, **options: Any) -> Callable[[Choice], Choice]:
    """Make a function the built-in controller of its own name."""

    def decorate(choose: Choice) -> Choice:
        behaviour = Behaviour(side, compiled(choose), **options)
        REGISTRY[side][choose.__name__] = Controller(choose.__name__, behaviour)
        return choose

    return decorate


def find(side: Side, controller: Controller | str) -> Controller:
    if isinstance(controller, Controller):
        if controller.behaviour.side != side:
            actual = SIDE_NAMES[controller.behaviour.side]
            raise InputError(f"{controller.name!r} is a {actual}, not a {SIDE_NAMES[side]}")
        return controller
    if not isinstance(controller, str) or controller.lower() not in REGISTRY[side]:
        raise unknown(SIDE_NAMES[side], controller, REGISTRY[side])
    return REGISTRY[side][controller.lower()]


def turn_of(behaviour: Behaviour) -> Turn:
    choose = behaviour.choose
    shared_stream, every_tick = behaviour.shared_stream, behaviour.every_tick

    def pacman_turn(match: Match, imagined: Match, mazes: Any, genes: Any, data: Any) -> None:
        mazes, genes, data = spanned(mazes), spanned(genes), spanned(data)
        match.minds[PACMAN].request = choose(pacman_view(match, imagined, mazes, genes, data))

    def ghosts_turn(match: Match, imagined: Match, mazes: Any, genes: Any, data: Any) -> None:
        mazes, genes, data = spanned(mazes), spanned(genes), spanned(data)
        for ghost in range(GHOSTS):
            stream_of = BLINKY if shared_stream else ghost
            view = ghost_view(match, imagined, mazes, genes, data, ghost, stream_of)
            match.minds[ghost].request = choose(view) if every_tick or view.needs_move else NEUTRAL

    return pacman_turn if behaviour.side == "pacman" else ghosts_turn


@cache
def compiled_turn(behaviour: Behaviour) -> Any:
    what = f"the {SIDE_NAMES[behaviour.side]} {behaviour.choose.__name__}"
    return entry_point(turn_of(behaviour), TURN_SIGNATURE, what, behaviour.choose.__module__)
