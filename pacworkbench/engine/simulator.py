"""All that compiled code needs to play one game at a time, behind one pointer."""

from typing import Annotated, Any

import numpy as np

from ..compiler.records import Span, layout, span_of
from .maze import Maze, scale_of, tables_of
from .moves import CHARACTERS, UNKNOWN
from .rules import Rules
from .state import MEMORY, Match, Options, options_of
from .tables import NODES, MazeTables

NOTEPAD_ROWS = 5
SIDES = ("ghosts", "pacman")  # a character's binding is its number // PACMAN
GHOST_SIDE, PACMAN_SIDE = range(len(SIDES))
# When a team's turn may do something: if a ghost needs a move; also if one has news; in any tick.
BY_CHOICES, BY_NEWS, ALWAYS = range(3)


class Notepad:
    rows: Annotated[Any, ("i8", NOTEPAD_ROWS, NODES)]


class Belief:
    clock: Annotated[int, "u2"]
    who: Annotated[int, "u2"]
    node: Annotated[int, "u2"]


class Binding:
    """Where the compiled loop finds one side's controller."""

    turn: Annotated[int, "i8"]  # the address of its compiled turn
    woken: Annotated[int, "u1"]
    notepad_rows: Annotated[int, "u1"]  # that it uses, and that are cleared for each game
    callback: Annotated[int, "i8"]  # the id of the function that asks an uncompiled one
    genes: Annotated[Any, Span("f8")]
    gene_rows: Annotated[int, "i8"]  # the address of a population's, of which each game takes one
    data: Annotated[Any, Span("u1")]
    first_memory: Annotated[Any, ("i8", MEMORY)]
    probes: Annotated[Any, Span("i8")]  # the addresses of a user's functions that it calls


class Simulator:
    number: Annotated[int, "i8"]  # among its workspace's simulators
    seed: Annotated[int, "i8"]
    asked: Annotated[int, "u1"]  # who chose last, and so is to blame for an exception
    new_game: Annotated[bool, "?"]  # until an uncompiled controller has been asked in it
    probing: Annotated[int, "u1"]  # which probe is running, counted from 1; 0 if none is
    reading: Annotated[float, "f8"]  # what the latest probe returned
    readings: Annotated[Any, Span("f4")]  # room for a probe that gives many numbers
    options: Annotated[Options, Options]
    mazes: Annotated[Any, Span(MazeTables)]
    notepads: Annotated[Any, Span(Notepad)]  # one for each character, or none
    futures: Annotated[Any, Span(Match)]  # a ring of imagined matches
    last_stamp: Annotated[int, "i8"]
    beliefs: Annotated[Any, Span(Belief)]  # room for them, if the game is being recorded
    belief_count: Annotated[int, "i8"]
    bindings: Annotated[Any, (Binding, len(SIDES))]
    match: Annotated[Match, Match]


class Workspace:
    """Simulators, and the owner of everything that they point to. For one thread at a time."""

    def __init__(
        self,
        rules: Rules,
        count: int = 1,
        futures: int = 0,
        notepads: bool = False,
        mazes: tuple[Maze, ...] = (),
    ) -> None:
        """`mazes` stand in for the rules' own, to look at states of a game with unknown rules."""
        mazes = mazes or rules.maze_set
        self.rules = rules
        self.scale = scale_of(mazes)
        self.mazes = tables_of(mazes)
        self.simulators = simulators = np.zeros(count, layout(Simulator, self.scale))
        self.address = simulators.ctypes.data
        # The simulators take turns, so they can share the matches that they imagine.
        self.futures = np.zeros(futures, layout(Match, self.scale))
        self.notepads = np.zeros((count, len(CHARACTERS) * notepads), layout(Notepad, self.scale))
        self.kept: list[Any] = []
        self.playing: Any = None  # a context to enter around any call that asks a controller
        simulators["number"] = np.arange(count)
        simulators["options"] = options_of(rules)
        simulators["mazes"] = span_of(self.mazes)
        simulators["futures"] = span_of(self.futures)
        simulators["bindings"]["first_memory"] = UNKNOWN
        if notepads:
            simulators["notepads"] = list(map(span_of, self.notepads))

    def binding(self, side: str) -> Any:
        """That side's binding at every simulator."""
        return self.simulators["bindings"][:, SIDES.index(side)]
