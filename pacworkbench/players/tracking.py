"""What a ghost remembers and is told, kept in its memory and notepad."""

from ..compiler.jit import compiled
from ..engine.messages import I_AM, I_AM_HEADING, PACMAN_HEADING, PACMAN_SEEN
from ..engine.moves import GHOSTS, NEUTRAL, PACMAN, UNKNOWN
from ..engine.view import View

# Memory: her last known node and heading, and when that was; then for each ghost the junction
# that it is bound for, and when it will get there.
PACMAN_NODE = 0
PACMAN_MOVE = 1
PACMAN_CLOCK = 2
SPEAKER_AT = 3
BOUND_FOR = 4
ARRIVES = 4 + GHOSTS
# Notepad: when a ghost last made for each node; the level, from 1, whose power pill has gone.
VISITED, GONE = range(2)
_REPORT_TICKS = 2  # between reports of her, while she is in sight


@compiled
def keep_track(view: View, talks: bool) -> None:
    """Call on every tick."""
    memory, now = view.memory, view.clock
    if view.level_clock == 0 or view.was_eaten(PACMAN):
        _note_pacman(view, view.start_of(PACMAN), NEUTRAL, now)
        for ghost in range(GHOSTS):
            memory[BOUND_FOR + ghost] = view.start_of(ghost)
            memory[ARRIVES + ghost] = now
    for message in view.inbox:
        if message.kind == PACMAN_SEEN and message.stamp > memory[PACMAN_CLOCK]:
            _note_pacman(view, message.value, NEUTRAL, message.stamp)
        elif message.kind == PACMAN_HEADING and message.stamp == memory[PACMAN_CLOCK]:
            memory[PACMAN_MOVE] = message.value
        elif message.kind == I_AM:
            memory[SPEAKER_AT] = message.value
        elif message.kind == I_AM_HEADING and now - message.stamp <= view.level_clock:
            _note_course(view, message.sender, memory[SPEAKER_AT], message.value, message.stamp)
    pacman = view.pacman
    if pacman.visible:
        if talks and (now % _REPORT_TICKS == 0 or memory[PACMAN_CLOCK] < now - 1):
            view.send(PACMAN_SEEN, pacman.node)
            view.send(PACMAN_HEADING, pacman.last_move)
        _note_pacman(view, pacman.node, pacman.last_move, now)
    if view.power_pill_was_eaten and view.level_clock:
        _guess_which_power_pill(view)
    if view._is_recorded:
        view.suspect(PACMAN, memory[PACMAN_NODE])


@compiled
def announce(view: View, move: int, talks: bool) -> None:
    _note_course(view, view.me, view.node, move, view.clock)
    if talks:
        view.send(I_AM, view.node)
        view.send(I_AM_HEADING, move)


@compiled
def _nearest_not_gone(view: View, node: int) -> int:
    """The nearest power pill that the notepad does not mark as gone; UNKNOWN if there is none."""
    nearest = UNKNOWN
    for number in range(view.power_pill_count):
        place = view.power_pill_node(number)
        if view.notepad[GONE, place] != view.level + 1 and (
            nearest == UNKNOWN or view.distance(node, place) < view.distance(node, nearest)
        ):
            nearest = place
    return nearest


@compiled
def nearest_power_pill(view: View, node: int) -> int:
    """Of those that this ghost believes to be still there; UNKNOWN if there are none."""
    return _nearest_not_gone(view, node) if view.power_pills_left else UNKNOWN


@compiled
def look_at_power_pills(view: View) -> None:
    for number in range(view.power_pill_count):
        place = view.power_pill_node(number)
        if view.sees(place):
            view.notepad[GONE, place] = 0 if view.sees_pill(place) else view.level + 1


@compiled
def _note_pacman(view: View, node: int, heading: int, clock: int) -> None:
    view.memory[PACMAN_NODE] = node
    view.memory[PACMAN_MOVE] = heading
    view.memory[PACMAN_CLOCK] = clock


@compiled
def _note_course(view: View, ghost: int, node: int, move: int, clock: int) -> None:
    end, steps, _ = view.corridor(node, move)
    view.memory[BOUND_FOR + ghost] = end
    view.memory[ARRIVES + ghost] = clock + steps
    view.notepad[VISITED, end] = clock + steps


@compiled
def _guess_which_power_pill(view: View) -> None:
    """Everyone knows that one was eaten. It was most likely the nearest to her last known place."""
    eaten = _nearest_not_gone(view, view.memory[PACMAN_NODE])
    if eaten != UNKNOWN:
        view.notepad[GONE, eaten] = view.level + 1
        _note_pacman(view, eaten, NEUTRAL, view.clock)
