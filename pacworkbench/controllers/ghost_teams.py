"""The framework's classic ghost teams, which share one random stream."""

import numpy as np

from ..engine.jit import compiled
from ..engine.moves import BLINKY, DIRECTIONS, GHOSTS, MOVES, NEUTRAL, PINKY, SUE, UNKNOWN, contains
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
    target = view.maze.nodes[view.pacman.node]
    best, least = NEUTRAL, 2**31
    for move in range(DIRECTIONS):
        step = view.maze.nodes[view.maze.nodes[view.node].neighbours[move]]
        dx, dy = abs(step.x - target.x), abs(step.y - target.y)
        gap = dx * dx + dy * dy if view.me == PINKY else dx + dy
        if contains(view.legal_moves, move) and gap < least:
            best, least = move, gap
    return best


@register("ghosts", needs_full_sight=True, reasons=REASONS)
def legacy2(view: View) -> int:
    pacman = view.pacman.node
    if _crowded(view) and view.distance_to(pacman) >= CLOSE_DISTANCE:
        view.explain(SCATTERS)
        return view.towards(view.power_pill_node(CORNERS[view.me]))
    flee = should_flee(view, pacman)
    view.explain(FLEES if flee else CHASES)
    return view.away_from(pacman) if flee else view.towards(pacman)


@register("ghosts", needs_full_sight=True, shared_stream=True, reasons=REASONS)
def starter(view: View) -> int:
    return flee_or_attack(view)


@compiled
def flee_or_attack(view: View) -> int:
    pacman = view.pacman
    if should_flee(view, pacman.node):
        view.explain(FLEES)
        return view.away_from(pacman.node)
    if pacman.visible and view.chance(ATTACK_CHANCE):
        view.explain(CHASES)
        return view.towards(pacman.node)
    view.explain(WANDERS)
    return view.random_onward()


@compiled
def should_flee(view: View, pacman: int) -> bool:
    """Whether this ghost is edible, or Pac-Man's node is known to be near a power pill."""
    if view.edible_time > 0:
        return True
    for number in range(view.maze.power_pill_count):
        node = view.power_pill_node(number)
        # As in the framework, the search gives up at the first power pill out of sight.
        if pacman == UNKNOWN or not view.sees(node):
            return False
        if view.sees_power_pill(number) and view.maze.distance[node, pacman] < POWER_DISTANCE:
            return True
    return False


@compiled
def _crowded(view: View) -> bool:
    total = pairs = 0
    for first in range(GHOSTS):
        for second in range(first):
            total += view.maze.distance[view.ghost(first).node, view.ghost(second).node]
            pairs += 1
    return total < CROWDED_DISTANCE * pairs
