"""The demonstrator of Lamontagne, Rugamba and Mineau, section 3. It plays from cell to cell."""

from ..compiler.jit import compiled
from ..engine.moves import DIRECTIONS, GHOSTS, NEUTRAL, UNKNOWN, contains, opposite
from ..engine.tables import distance, is_cell, next_cell
from ..engine.view import View
from .controller import register

BERTH = 10  # steps that her path keeps from an attacking ghost
TARGET, EXPECTED = range(2)  # her memory: where she is going, and where her path has her next
ROUTE, COST, ENTERED_BY, OPEN, TOUCHED = range(5)  # rows of her notepad
REASONS = ("plans a path", "keeps to her path", "finds no safe path, so flees")
PLANS, KEEPS, FLEES = range(len(REASONS))


@register("pacman", reasons=REASONS, notepad_rows=5)
def teacher(view: View) -> int:
    memory, node = view.memory, view.node
    on_path = memory[EXPECTED] == node
    move = view.last_move
    if is_cell(view.maze, node):
        target = _closest_target(view)
        if on_path and target == memory[TARGET] != node and _next_cell_is_safe(view):
            view.explain(KEEPS)
        else:
            on_path = target != UNKNOWN and _plan(view, target)
            view.explain(PLANS if on_path else FLEES)
        memory[TARGET] = target
        move = view.notepad[ROUTE, node] if on_path else _flee(view)
    on_path = on_path and node != memory[TARGET]
    memory[EXPECTED] = view.maze.nodes[node].neighbours[move] if on_path else UNKNOWN
    return move


@compiled
def _closest_target(view: View) -> int:
    target = view.nearest_pill(True)
    for number in range(GHOSTS + 1):
        other = view.fruit
        if number < GHOSTS:
            other = view.ghost(number).node if view.ghost(number).edible else UNKNOWN
        if other != UNKNOWN and (
            target == UNKNOWN or view.distance_to(other) < view.distance_to(target)
        ):
            target = other
    return target


@compiled
def _danger(view: View, node: int) -> int:
    """The distance from a node to the nearest attacking ghost in sight."""
    least = 2**15
    for number in range(GHOSTS):
        ghost = view.ghost(number)
        if ghost.dangerous:
            least = min(least, distance(view.maze, ghost.node, node))
    return least


@compiled
def _next_cell_is_safe(view: View) -> bool:
    return _danger(view, next_cell(view.maze, view.node, view.notepad[ROUTE, view.node])) > BERTH


@compiled
def _flee(view: View) -> int:
    """To the next cell that is furthest from attackers; straight on if none is in sight."""
    best, furthest = NEUTRAL, -1
    for move in range(DIRECTIONS):
        if contains(view.exits, move):
            room = 2 * _danger(view, next_cell(view.maze, view.node, move)) + (
                move != opposite(view.last_move)
            )
            if room > furthest:
                best, furthest = move, room
    return best


@compiled
def _plan(view: View, target: int) -> bool:
    """A* search round the attackers. If it succeeds, ROUTE has the move at each node on the way.

    COST is one more than the steps to a node, and is left all zero for the next search.
    """
    pad, maze, start = view.notepad, view.maze, view.node
    if target == start or _danger(view, target) <= BERTH:
        return False
    pad[COST, start], pad[OPEN, 0], pad[TOUCHED, 0] = 1, start, start
    waiting = touched = 1
    while waiting and not pad[COST, target]:
        best, least = 0, 2**30
        for place in range(waiting):
            estimate = pad[COST, pad[OPEN, place]] + distance(maze, target, pad[OPEN, place])
            if estimate <= least:
                best, least = place, estimate
        node, waiting = pad[OPEN, best], waiting - 1
        pad[OPEN, best] = pad[OPEN, waiting]
        for move in range(DIRECTIONS):
            step = maze.nodes[node].neighbours[move]
            if pad[COST, step] == 0 and _danger(view, step) > BERTH:
                pad[OPEN, waiting] = pad[TOUCHED, touched] = step
                waiting, touched = waiting + 1, touched + 1
            elif pad[COST, step] <= pad[COST, node] + 1:
                continue
            pad[COST, step] = pad[COST, node] + 1
            pad[ENTERED_BY, step] = move

    found, node = pad[COST, target] > 0, target
    while found and node != start:
        move = pad[ENTERED_BY, node]
        node = maze.nodes[node].neighbours[opposite(move)]
        pad[ROUTE, node] = move
    for place in range(touched):
        pad[COST, pad[TOUCHED, place]] = 0
    return found
