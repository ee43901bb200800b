"""What a controller is, and how it is found by name."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from ..compiler.jit import compiled
from ..engine.rules import Rules
from ..engine.view import View
from ..errors import InputError, each, unknown
from ..ga.spaces import Space

Side = Literal["pacman", "ghosts"]
Choice = Callable[[View], int]
OTHER_SIDE: dict[Side, Side] = {"pacman": "ghosts", "ghosts": "pacman"}
SIDE_NAMES = {"pacman": "Pac-Man controller", "ghosts": "ghost team"}


@dataclass(frozen=True)
class Behaviour:
    """A function from one character's view to its move, and how it is to be asked."""

    side: Side
    choose: Choice
    needs_full_sight: bool = False
    shared_stream: bool = False  # all four ghosts draw from Blinky's stream
    every_tick: bool = False  # a ghost is asked even when it needs no move
    # Though asked, a ghost that needs no move does nothing unless it sees her, has a message, or
    # is in a level's first three ticks. Other ticks may then be skipped.
    waits_for_news: bool = False
    reasons: tuple[str, ...] = ()  # what the numbers given to `view.explain` mean
    futures: int = 0  # how many imagined games it holds at once
    notepad: bool = False
    by_user: bool = False  # a user's code, so its every index and move is checked
    compiled: bool = True
    quiet: bool = False  # uncompiled, it prints and logs nothing, since its game is a repeat
    # With these, `view.genes` and `view.memory` are records with named fields, not arrays.
    genes_type: np.dtype | None = None
    memory_type: np.dtype | None = None
    first_memory: tuple[float, ...] = ()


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

    @property
    def space(self) -> Space:
        """What `pw.evolve` searches: the values that the leading `genes` can take."""
        raise InputError(
            f"{self.name!r} has no genes to evolve; declare some, as in "
            f'@pw.{self.behaviour.side}(genes={{"fear": (0, 50)}})'
        )

    def genes_from(self, genomes: np.ndarray) -> np.ndarray:
        """A row of genes for each genome of `space`. Any further genes stay as they are."""
        rows = np.tile(self.genes, (len(genomes), 1))
        rows[:, : genomes.shape[1]] = genomes
        return rows

    def with_genome(self, genome: np.ndarray, name: str) -> "Controller":
        """The same controller with other genes."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), name=name, genes=self.genes_from(genome[None])[0])
        return other

    def explain(self, reason: int) -> str:
        """The words that a replay shows for a number given to `view.explain`."""
        reasons = self.behaviour.reasons
        return reasons[reason] if 0 <= reason < len(reasons) else f"reason {reason}"

    def explain_all(self, reasons: list[int]) -> dict[int, str]:
        return {reason: self.explain(reason) for reason in reasons}

    def comparisons(self, states: np.ndarray, reasons: np.ndarray, rules: Rules) -> dict[str, Any]:
        """For a Pac-Man who matches the present against something stored: how well, each time."""
        return {}


ControllerLike = Controller | Choice | str
REGISTRY: dict[Side, dict[str, Controller]] = {"pacman": {}, "ghosts": {}}


def register(side: Side, **options: Any) -> Callable[[Choice], Choice]:
    """Make a function the built-in controller of its own name."""

    def decorate(choose: Choice) -> Choice:
        behaviour = Behaviour(side, compiled(choose), **options)
        REGISTRY[side][choose.__name__] = Controller(choose.__name__, behaviour)
        return choose

    return decorate


def find(side: Side, controller: ControllerLike) -> Controller:
    """A controller from itself, its name, or a plain function, which then runs uncompiled."""
    if isinstance(controller, Controller):
        if controller.behaviour.side != side:
            actual = SIDE_NAMES[controller.behaviour.side]
            raise InputError(f"{controller.name!r} is a {actual}, not a {SIDE_NAMES[side]}")
        return controller
    if callable(controller) and not inspect.isclass(controller):
        from .user import UserController  # which builds on this module

        return UserController(side, controller, compiled=False)
    if not isinstance(controller, str) or controller.strip().lower() not in REGISTRY[side]:
        raise unknown(SIDE_NAMES[side], controller, REGISTRY[side])
    return REGISTRY[side][controller.strip().lower()]


def by_name(side: Side, controllers: Any) -> dict[str, Controller]:
    """Those that share a name are numbered, or they would be pooled as one."""
    named: dict[str, Controller] = {}
    for given in each(controllers):
        controller, count = find(side, given), 1
        name = controller.name
        while name in named:
            name = f"{controller.name} ({(count := count + 1)})"
        named[name] = controller
    if not named:
        raise InputError(f"{side}: give at least one controller")
    return named


def may_play(side: Side, controller: Any) -> bool:
    if isinstance(controller, Controller):
        return controller.behaviour.side == side
    return callable(controller) or str(controller).strip().lower() in REGISTRY[side]
