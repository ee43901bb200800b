"""The framework's classic ghost teams, which share one random stream."""

import numpy as np

from ..compiler.jit import compiled
from ..engine.moves import BLINKY, GHOSTS, MOVES, NEUTRAL, PINKY, SUE, UNKNOWN
from ..engine.tables import FAR
from ..engine.view import View
from .controller import register

ATTACK_CHANCE = float(np.float32(0.9))
POWER_DISTANCE = 15
CROWDED_DISTANCE = 30
CLOSE_DISTANCE = 10
CORNERS = (0, 2, 1, 3)  # the power pill that each ghost of legacy2 retreats to
REASONS = (
    "chases her",
    "flees",
    "wanders",
    "scatters",
    "heads for her last known place",
    "carries on",
)
CHASES, FLEES, WANDERS, SCATTERS, FOLLOWS, CARRIES_ON = range(len(REASONS))


@register("ghosts", shared_stream=True)
def random(view: View) -> int:
    return view.below(MOVES)


@register("ghosts", needs_full_sight=True, reasons=REASONS)
def aggressive(view: View) -> int:
    view.explain(CHASES)
    return view.towards(view.pacman.node)


@register("ghosts", needs_full_sight=True, shared_stream=True, reasons=REASONS)
def legacy(view: View) -> int:
    view.explain(WANDERS if view.me == SUE else CHASES)
    if view.me == BLINKY:
        return view.towards(view.pacman.node)
    if view.me == SUE:
        return view.below(MOVES)
    her_x, her_y = view.position(view.pacman.node)
    best, least = NEUTRAL, 2**31
    for move in view.legal_moves:
        x, y = view.position(view.neighbour(view.node, move))
        dx, dy = abs(x - her_x), abs(y - her_y)
        gap = dx * dx + dy * dy if view.me == PINKY else dx + dy
        if gap < least:
            best, least = move, gap
    return best


@register("ghosts", needs_full_sight=True, reasons=REASONS)
def legacy2(view: View) -> int:
    pacman = view.pacman.node
    if view.power_pill_count and _crowded(view) and view.distance_to(pacman) >= CLOSE_DISTANCE:
        view.explain(SCATTERS)
        return view.towards(view.power_pill_node(CORNERS[view.me] % view.power_pill_count))
    if should_flee(view, pacman):
        return flee(view)
    view.explain(CHASES)
    return view.towards(pacman)


@register("ghosts", needs_full_sight=True, shared_stream=True, reasons=REASONS)
def starter(view: View) -> int:
    return flee_or_attack(view)


@compiled
def flee_or_attack(view: View) -> int:
    pacman = view.pacman
    if should_flee(view, pacman.node if pacman.visible else UNKNOWN):
        return flee(view)
    if pacman.visible and view.chance(ATTACK_CHANCE):
        view.explain(CHASES)
        return view.towards(pacman.node)
    view.explain(WANDERS)
    return view.random_onward()


@compiled
def flee(view: View) -> int:
    """As in the framework, a ghost that cannot see her takes its first legal move."""
    view.explain(FLEES)
    return view.away_from(view.pacman.node) if view.pacman.visible else view.legal_moves[0]


@compiled
def should_flee(view: View, pacman: int) -> bool:
    """Whether this ghost is edible, or Pac-Man's node is known to be near a power pill."""
    if view.edible_time > 0:
        return True
    for number in range(view.power_pill_count):
        node = view.power_pill_node(number)
        # As in the framework, the search gives up at the first power pill out of sight.
        if pacman == UNKNOWN or not view.sees(node):
            return False
        if view.distance(pacman, node) < POWER_DISTANCE and view.sees_pill(node):
            return True
    return False


@compiled
def _crowded(view: View) -> bool:
    total = pairs = 0
    for first in range(GHOSTS):
        for second in range(first):
            distance = view.distance(view.ghost(first).node, view.ghost(second).node)
            total += -1 if distance == FAR else distance  # the framework's distance to the lair
            pairs += 1
    return total < CROWDED_DISTANCE * pairs
