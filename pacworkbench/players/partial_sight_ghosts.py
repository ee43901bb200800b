"""The framework's ghosts that each act on their own sight."""

from ..compiler.jit import compiled
from ..engine.messages import PACMAN_SEEN
from ..engine.moves import NEUTRAL, PACMAN, UNKNOWN
from ..engine.view import View
from .controller import register
from .ghost_teams import (
    ATTACK_CHANCE,
    CARRIES_ON,
    FOLLOWS,
    REASONS,
    WANDERS,
    flee,
    flee_or_attack,
    should_flee,
)

NODE, STAMP = range(2)  # what po_comm remembers of Pac-Man
MEMORY_TICKS = 50


@register("ghosts", reasons=REASONS)
def po(view: View) -> int:
    return flee_or_attack(view)


@register("ghosts", every_tick=True, waits_for_news=True, reasons=REASONS)
def po_comm(view: View) -> int:
    move = hunt_together(view)
    if view._is_recorded and view.memory[NODE] != UNKNOWN:
        view.suspect(PACMAN, view.memory[NODE])
    return move


@compiled
def hunt_together(view: View) -> int:
    """The move of a po_comm ghost. An imagined one calls this, and leaves no mark on the replay."""
    _track_pacman(view)
    if not view.needs_move:
        return NEUTRAL
    remembered = view.memory[NODE]
    if remembered == UNKNOWN:
        view.explain(WANDERS)
        return view.random_onward()
    if should_flee(view, remembered):
        return flee(view)
    attack = view.chance(ATTACK_CHANCE)
    view.explain(FOLLOWS if attack else CARRIES_ON)
    return view.towards(remembered) if attack else NEUTRAL


@compiled
def _track_pacman(view: View) -> None:
    memory, now = view.memory, view.level_clock
    if now <= 2 or now - memory[STAMP] >= MEMORY_TICKS:
        memory[NODE] = memory[STAMP] = UNKNOWN
    pacman = view.pacman
    if pacman.visible:
        memory[NODE], memory[STAMP] = pacman.node, now
        view.send(PACMAN_SEEN, pacman.node, now)
        return
    for message in view.inbox:
        if message.kind == PACMAN_SEEN and memory[STAMP] < message.stamp < now:
            memory[NODE], memory[STAMP] = message.value, message.stamp
