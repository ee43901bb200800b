"""The framework's one-junction look-ahead agent."""

from ..engine.jit import compiled, span
from ..engine.moves import MOVES, NEUTRAL, PACMAN
from ..engine.state import PLAYING
from ..engine.tick import tick
from ..engine.view import View
from . import partial_sight_ghosts  # noqa: F401 (registers po_comm)
from .controller import find, register, turn_of

_imagined_ghosts = compiled(turn_of(find("ghosts", "po_comm").behaviour))


@register("pacman")
def one_junction(view: View) -> int:
    best, highest = NEUTRAL, -1
    for move in range(MOVES):
        score = _score_after_holding(view, move)
        if score > highest:
            best, highest = move, score
    return best


@compiled
def _score_after_holding(view: View, move: int) -> int:
    """Hold a move until a junction, or a wall: the original then waits for the level to end."""
    match = view.imagine()
    game = match.game
    match.minds[PACMAN].request = move
    while True:
        _imagined_ghosts(match, match, span(view.mazes), span(view.genes), span(view.data))
        tick(match, view.mazes)
        on_junction = view.mazes[game.maze].nodes[game.pacman.node].junction
        if on_junction or game.pacman.last_move == NEUTRAL or game.ending != PLAYING:
            return game.score
