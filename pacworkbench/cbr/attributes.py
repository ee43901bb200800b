"""A case's conditions: the attributes of section 3.1 and three of ours, or a ghost's."""

from typing import Any

from ..compiler.jit import compiled
from ..engine.moves import CHARACTERS, DIRECTIONS, GHOSTS, UNKNOWN, contains
from ..engine.tables import TILE, manhattan
from ..engine.view import View

# Each attribute, with the difference at which graded similarity falls to nothing.
_PAPER = {
    "power": 1,
    **{f"open_{side}": 1 for side in ("up", "right", "down", "left")},
    **{f"{ghost}_distance": 16 for ghost in CHARACTERS[:GHOSTS]},
    "ghost_distance": 8,
    "ghost_edible": 1,
    "power_pill_distance": 16,
    "fruit_distance": 16,
}
# Distances alone cannot say which way to go.
SPANS = _PAPER | {"heading": 1, "pill_direction": 1, "ghost_direction": 1}
ATTRIBUTES, PAPER_ATTRIBUTES = list(SPANS), list(_PAPER)
GHOST_SPANS = {
    "ghost": 1,
    "edible": 1,
    "pacman_distance": 16,
    "pacman_heading": 1,
    "teammate_distance": 8,
}
GHOST_ATTRIBUTES = list(GHOST_SPANS)
SPANS_OF = {"pacman": SPANS, "ghosts": GHOST_SPANS}
COUNT = len(ATTRIBUTES)  # no side has more
ABSENT = 255  # out of sight, in the lair, or not there at all

POWER, OPEN, DISTANCES, GHOST, EDIBLE, POWER_PILL, FRUIT, HEADING, PILL_WAY, GHOST_WAY = map(
    ATTRIBUTES.index,
    [
        *("power", "open_up", "blinky_distance", "ghost_distance", "ghost_edible"),
        *("power_pill_distance", "fruit_distance", "heading", "pill_direction", "ghost_direction"),
    ],
)


@compiled
def _cells_to(view: View, node: int) -> int:
    """Manhattan distance in whole cells."""
    if node == UNKNOWN:
        return ABSENT
    return min((manhattan(view.maze, view.node, node) + TILE // 2) // TILE, ABSENT - 1)


@compiled
def _way_to(view: View, node: int) -> int:
    return ABSENT if node == UNKNOWN else view.towards(node)


@compiled
def describe(view: View, conditions: Any) -> None:
    """Fill in the attributes from what Pac-Man can see."""
    for move in range(DIRECTIONS):
        conditions[OPEN + move] = contains(view.exits, move)
    nearest, conditions[POWER], conditions[EDIBLE] = UNKNOWN, 0, 0
    for number in range(GHOSTS):
        ghost = view.ghost(number)
        node = ghost.node if ghost.visible and ghost.lair_time == 0 else UNKNOWN
        conditions[DISTANCES + number] = _cells_to(view, node)
        conditions[POWER] |= ghost.edible
        if _cells_to(view, node) < _cells_to(view, nearest):
            nearest, conditions[EDIBLE] = node, ghost.edible
    conditions[GHOST] = _cells_to(view, nearest)
    conditions[GHOST_WAY] = _way_to(view, nearest)

    conditions[POWER_PILL] = ABSENT
    for number in range(view.maze.power_pill_count):
        if view.sees_pill(view.power_pill_node(number)):
            distance = _cells_to(view, view.power_pill_node(number))
            conditions[POWER_PILL] = min(conditions[POWER_PILL], distance)
    conditions[FRUIT] = _cells_to(view, view.fruit)
    conditions[HEADING] = view.last_move
    conditions[PILL_WAY] = _way_to(view, view.nearest_pill(True))


@compiled
def describe_ghost(view: View, conditions: Any) -> None:
    """Fill in the attributes from what a ghost can see, in the order of GHOST_ATTRIBUTES."""
    pacman, teammate = view.pacman, ABSENT
    for number in range(GHOSTS):
        other = view.ghost(number)
        if number != view.me and other.visible and other.lair_time == 0:
            teammate = min(teammate, _cells_to(view, other.node))
    conditions[0] = view.me
    conditions[1] = view.edible_time > 0
    conditions[2] = _cells_to(view, pacman.node) if pacman.visible else ABSENT
    conditions[3] = pacman.last_move if pacman.visible else ABSENT
    conditions[4] = teammate
