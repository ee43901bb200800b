"""What Pac-Man remembers of the pills, and believes about the ghosts that she cannot see.

A ghost is a set of particles, each a node and a heading, that move as a ghost would. Its timers
need no guessing, since they follow from events that everyone knows.
"""

from ..compiler.jit import compiled
from ..engine.moves import GHOSTS, NEUTRAL, PACMAN, UNKNOWN, count, nth, onward, opposite
from ..engine.tables import best_move
from ..engine.tick import EATEN_LAIR_TIMES, EDIBLE_TIMES, REVERSAL_CHANCE, first_lair_time
from ..engine.view import View
from .search_weights import weights_of

PARTICLES = 32  # for each ghost
ALERT_TICKS = 50  # how long ghosts are taken to remember her
# Memory: each ghost's edible time, then its lair time; when and where one last saw her; her
# multiplier; and the node that her latest move leads to.
EDIBLE, LAIR = 0, GHOSTS
SEEN_AT, SEEN_ON, MULTIPLIER, BOUND_FOR = range(2 * GHOSTS, 2 * GHOSTS + 4)
EATEN, GUESSES = range(2)  # rows of the notepad: by pill; by ghost and particle
_SHOWN = 16  # of a ghost's particles, in a replay


@compiled
def guess_move(
    view: View, node: int, legal: int, edible: bool, watching: bool, seen_on: int
) -> int:
    """Her model of a ghost on a junction. `seen_on` is UNKNOWN if the ghosts have lost her."""
    weights, alert = weights_of(view), seen_on != UNKNOWN
    if edible and alert and not watching and view.chance(weights.habit):
        return nth(legal, 0)
    if view.chance(weights.alert_chase if alert else weights.idle_chase):
        return best_move(
            view.maze, node, legal, seen_on if alert else view.node, -1 if edible else 1
        )
    return nth(legal, view.below(count(legal)))


@compiled
def update(view: View) -> None:
    """Call on every tick."""
    memory = view.memory
    if view.level_clock == 0:
        for pill in range(view.pill_count + view.power_pill_count):
            view.notepad[EATEN, pill] = 0
    elif view.pill_was_eaten or view.power_pill_was_eaten:
        view.notepad[EATEN, view.maze.nodes[_node_after_moving(view)].pill] = 1
    if view.level_clock == 0 or view.was_eaten(PACMAN):
        memory[SEEN_AT], memory[MULTIPLIER] = -ALERT_TICKS, 1
        for ghost in range(GHOSTS):
            _confine(view, ghost, first_lair_time(view.maze, view.level, ghost))
    else:
        alert = view.clock - memory[SEEN_AT] < ALERT_TICKS
        if view.power_pill_was_eaten:
            memory[MULTIPLIER] = 1
        for ghost in range(GHOSTS):
            _predict(view, ghost, memory[SEEN_ON] if alert else UNKNOWN)
    for ghost in range(GHOSTS):
        _observe(view, ghost)


@compiled
def known_game(view: View) -> View:
    """An imagined game with the pills that she has not eaten."""
    future = view.imagine()
    for pill in range(view.pill_count + view.power_pill_count):
        if not view.notepad[EATEN, pill]:
            future.put_pill(view.maze.pill_nodes[pill])
    return future


@compiled
def add_ghosts(view: View, future: View) -> None:
    """Put each ghost on one of its particles, drawn at random."""
    for ghost in range(GHOSTS):
        if view.memory[LAIR + ghost]:
            future.confine(ghost, view.memory[LAIR + ghost])
        else:
            guess = view.notepad[GUESSES, ghost * PARTICLES + view.below(PARTICLES)]
            future.place(ghost, guess >> 3, guess & 7, view.memory[EDIBLE + ghost])


@compiled
def _node_after_moving(view: View) -> int:
    """Where the last tick took her, even if she died there."""
    return view.memory[BOUND_FOR] if view.was_eaten(PACMAN) else view.node


@compiled
def note_move(view: View, move: int) -> int:
    view.memory[BOUND_FOR] = view.neighbour(view.node, move)
    return move


@compiled
def _gather(view: View, ghost: int, node: int, heading: int) -> None:
    for particle in range(PARTICLES):
        view.notepad[GUESSES, ghost * PARTICLES + particle] = node << 3 | heading


@compiled
def _confine(view: View, ghost: int, ticks: int) -> None:
    view.memory[EDIBLE + ghost], view.memory[LAIR + ghost] = 0, ticks
    _gather(view, ghost, view.start_of(ghost), NEUTRAL)


@compiled
def _predict(view: View, ghost: int, seen_on: int) -> None:
    """Play the last tick for a ghost's timers and particles."""
    memory, maze, guesses = view.memory, view.maze, view.notepad[GUESSES]
    if view.was_eaten(ghost):
        memory[MULTIPLIER] *= 2
        _confine(view, ghost, EATEN_LAIR_TIMES[view.level % 6])
    if memory[LAIR + ghost]:
        memory[LAIR + ghost] -= 1
        return
    turned = view.power_pill_was_eaten
    edible = EDIBLE_TIMES[view.level % 6] if turned else memory[EDIBLE + ghost]
    memory[EDIBLE + ghost] = max(edible - 1, 0)
    if edible and not edible & 1 and not turned:
        return
    # One draw turns a single particle as often as chance would turn each.
    stray = view.below(PARTICLES) if view.chance(PARTICLES * REVERSAL_CHANCE) else -1
    for particle in range(PARTICLES):
        guess = guesses[ghost * PARTICLES + particle]
        node, move = guess >> 3, guess & 7
        if (turned or particle == stray) and move != NEUTRAL:
            move = opposite(move)
        else:
            legal = onward(maze.nodes[node].exits, move)
            move = nth(legal, 0)
            if legal & legal - 1:
                move = guess_move(view, node, legal, edible > 0, view.sees(node), seen_on)
        guesses[ghost * PARTICLES + particle] = view.neighbour(node, move) << 3 | move


@compiled
def _observe(view: View, ghost: int) -> None:
    """A particle in sight, where the ghost is not, becomes a copy of one still possible."""
    memory = view.memory
    guesses = view.notepad[GUESSES]
    first = ghost * PARTICLES
    seen = view.ghost(ghost)
    if seen.visible and seen.lair_time:
        _confine(view, ghost, seen.lair_time)
    elif seen.visible:
        memory[EDIBLE + ghost], memory[LAIR + ghost] = seen.edible_time, 0
        memory[SEEN_AT], memory[SEEN_ON] = view.clock, view.node
        _gather(view, ghost, seen.node, seen.last_move)
    elif not memory[LAIR + ghost]:
        kept = 0
        for particle in range(first, first + PARTICLES):
            if not view.sees(guesses[particle] >> 3):
                guesses[first + kept] = guesses[particle]
                kept += 1
        for particle in range(first + kept, first + PARTICLES):
            guesses[particle] = guesses[first + view.below(kept)] if kept else _anywhere(view)
        for particle in range(first, first + _SHOWN):
            view.suspect(ghost, guesses[particle] >> 3)


@compiled
def _anywhere(view: View) -> int:
    """For a ghost that she has lost altogether."""
    return view.below(view.node_count - 1) << 3 | NEUTRAL
