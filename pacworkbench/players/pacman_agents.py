"""The framework's scripted Pac-Man agents."""

from ..compiler.jit import compiled
from ..engine.moves import GHOSTS, MOVES, UNKNOWN
from ..engine.tables import FAR
from ..engine.view import View
from .controller import register

DANGER_DISTANCE = 20
REASONS = (
    "flees a ghost",
    "chases an edible ghost",
    "heads for a pill",
    "sees no pill, so takes her first exit",
    "sees no pill, so wanders",
)
FLEES, HUNTS, EATS, IDLES, WANDERS = range(len(REASONS))


@register("pacman")
def random(view: View) -> int:
    return view.below(MOVES)


@register("pacman")
def random_nonrev(view: View) -> int:
    return view.random_onward()


@register("pacman", reasons=REASONS)
def nearest_pill(view: View) -> int:
    target = view.nearest_pill()
    view.explain(IDLES if target == UNKNOWN else EATS)
    return view.legal_moves[0] if target == UNKNOWN else view.towards(target)


@register("pacman", reasons=REASONS)
def starter(view: View) -> int:
    move = _flee_or_hunt(view)
    return nearest_pill(view) if move == UNKNOWN else move


@register("pacman", reasons=REASONS)
def po_pacman(view: View) -> int:
    move = _flee_or_hunt(view)
    if move != UNKNOWN:
        return move
    target = view.nearest_pill(False)
    view.explain(WANDERS if target == UNKNOWN else EATS)
    if target == UNKNOWN:
        return view.random_onward()
    # The framework's slip: it looks for power pill i at ordinary pill i.
    for number in range(view.first_pill_in_range, min(view.power_pill_count, view.pill_count)):
        if view.sees_pill_number(number):
            node = view.power_pill_node(number)
            if view.distance_to(node) < view.distance_to(target):
                target = node
    return view.towards(target)


@compiled
def _flee_or_hunt(view: View) -> int:
    """Away from the first close hunter, else towards the nearest edible ghost, else UNKNOWN."""
    prey, nearest = UNKNOWN, FAR
    for number in range(GHOSTS):
        ghost = view.ghost(number)
        if not ghost.visible or ghost.lair_time > 0:
            continue
        distance = view.distance_to(ghost.node)
        if ghost.edible_time == 0:
            if distance < DANGER_DISTANCE:
                view.explain(FLEES)
                return view.away_from(ghost.node)
        elif distance < nearest:
            prey, nearest = ghost.node, distance
    if prey == UNKNOWN:
        return UNKNOWN
    view.explain(HUNTS)
    return view.towards(prey)
