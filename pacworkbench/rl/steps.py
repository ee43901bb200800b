"""What a step is, in the environments and for a policy: an action that is held for some ticks."""

from typing import Annotated, Any

from pydantic import Field

from ..compiler.jit import call_at, compiled
from ..engine.moves import GHOSTS, PACMAN
from ..engine.rules import GAME_TICKS
from ..engine.simulator import GHOST_SIDE, PACMAN_SIDE, Simulator
from ..errors import Count, Settings

# The numbers of each side's characters.
CHARACTERS_OF = {"pacman": range(PACMAN, PACMAN + 1), "ghosts": range(GHOSTS)}


class Stepping(Settings):
    ticks_per_step: Annotated[Count, Field(le=GAME_TICKS)]


@compiled
def make_requests(simulator: Simulator, actions: Any) -> None:
    """Ask each side's controller for this tick's moves. A side with none takes them from `actions`.

    The ghosts' actions come first, and Pac-Man's is the last.
    """
    agents = simulator.match.agents
    if simulator.bindings[PACMAN_SIDE].turn:
        call_at(simulator.bindings[PACMAN_SIDE].turn, simulator)
    else:
        agents[PACMAN].request = actions[-1]
    if simulator.bindings[GHOST_SIDE].turn:
        call_at(simulator.bindings[GHOST_SIDE].turn, simulator)
    else:
        for ghost in range(GHOSTS):
            agents[ghost].request = actions[ghost]
