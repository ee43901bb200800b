"""Reuse: the compiled functions by which Pac-Man and the ghosts play from a packed case base."""

import numpy as np

from ..compiler.jit import compiled
from ..engine.moves import UNKNOWN, opposite
from ..engine.tables import is_cell, next_cell
from ..engine.view import View
from ..players.controller import Behaviour
from ..players.probes import read_probes
from .attributes import describe, describe_ghost
from .retrieval import (
    BEST_CASES,
    BY_CHANCE,
    OWN_QUERY,
    QUERY,
    TIE_RULE,
    cases_at,
    ghost_place,
    moves_start,
    nearest,
    row_of,
)

# A character's memory: the moves still to play, and the level they are for; its episode's number;
# the place where Pac-Man's began or a ghost's should end, and the tick of that.
NEXT, END, LEVEL, TIME, PLACE, TICK = range(6)
NO_CASE = 2**31 - 1  # any other reason is a case's row


@compiled
def case_player(view: View) -> int:
    memory = view.memory
    if view.was_eaten(view.me) or memory[LEVEL] != view.level:
        memory[NEXT], memory[END], memory[LEVEL] = UNKNOWN, UNKNOWN, view.level
        memory[PLACE] = UNKNOWN
        if memory[TICK] == view.clock - 1:  # she never left that cell, so it was no episode
            memory[TIME] -= 1
        # A life starts between two cells, and a teacher may always have gone the other way.
        back = opposite(view.last_move)
        if not _has_cases(view, view.last_move) and _has_cases(view, back):
            return back
    if not is_cell(view.maze, view.node):
        return view.last_move
    if memory[PLACE] != view.node:
        memory[PLACE], memory[TICK] = view.node, view.clock
        _count_episode(view)
    if memory[NEXT] == memory[END]:
        describe(view, view.notepad[QUERY])
    return _next_move(view, view.node)


@compiled
def case_ghosts(view: View) -> int:
    memory, place = view.memory, ghost_place(view.node, view.last_move)
    _count_episode(view)
    if memory[PLACE] != place or memory[LEVEL] != view.level:  # it was turned round, or sent home
        memory[NEXT], memory[END], memory[LEVEL] = UNKNOWN, UNKNOWN, view.level
    if memory[NEXT] == memory[END]:
        describe_ghost(view, view.notepad[QUERY])
    move = _next_move(view, place)
    junction, _, heading = view.corridor(view.node, move)
    memory[PLACE] = ghost_place(junction, heading)
    return move


@compiled
def case_player_with_attributes(view: View) -> int:
    if is_cell(view.maze, view.node):
        read_probes(view, view.notepad[QUERY].view(np.float64)[OWN_QUERY:])
    return case_player(view)


@compiled
def case_ghosts_with_attributes(view: View) -> int:
    read_probes(view, view.notepad[QUERY].view(np.float64)[OWN_QUERY:])
    return case_ghosts(view)


# By side, and by whether a user's attributes count. A GPU cannot call those.
BEHAVIOURS = {
    ("pacman", False): Behaviour("pacman", case_player, notepad_rows=5),
    ("pacman", True): Behaviour("pacman", case_player_with_attributes, notepad_rows=5),
    ("ghosts", False): Behaviour("ghosts", case_ghosts, notepad_rows=5),
    ("ghosts", True): Behaviour("ghosts", case_ghosts_with_attributes, notepad_rows=5),
}


@compiled
def _count_episode(view: View) -> None:
    view.memory[TIME] = 0 if view.memory[TIME] == UNKNOWN else view.memory[TIME] + 1


@compiled
def _next_move(view: View, place: int) -> int:
    """The next of the current case's moves. If they are used up, another case is retrieved."""
    memory, data = view.memory, view.data
    if memory[NEXT] == memory[END]:
        case = _retrieve(view, place)
        if case == UNKNOWN:
            view.explain(NO_CASE)
            return view.random_onward()
        view.explain(row_of(data, case))
        memory[NEXT] = moves_start(data, case)
        memory[END] = moves_start(data, case + 1)
    memory[NEXT] += 1
    return data[memory[NEXT] - 1]


@compiled
def _has_cases(view: View, move: int) -> bool:
    cell = next_cell(view.maze, view.node, move)
    first, end = cases_at(view.data, view.maze.id, cell)
    return end > first


@compiled
def _retrieve(view: View, place: int) -> int:
    """The nearest case among those whose first move has most votes; UNKNOWN if there is none."""
    data, pad = view.data, view.notepad
    tiebreak = view.below(2**30) if view.genes[TIE_RULE] == BY_CHANCE else view.memory[TIME]
    found = nearest(data, view.genes, view.maze.id, place, tiebreak, pad)
    votes = 0  # a byte for each move
    for rank in range(found):
        votes += 1 << 8 * data[moves_start(data, pad[BEST_CASES, rank])]
    chosen, most = UNKNOWN, 0
    for rank in range(found):
        case = pad[BEST_CASES, rank]
        support = votes >> 8 * data[moves_start(data, case)] & 255
        if support > most:
            chosen, most = case, support
    return chosen
