"""The framework's one-junction look-ahead agent."""

from ..compiler.jit import compiled
from ..engine.moves import GHOSTS, MOVES, NEUTRAL
from ..engine.view import View, imagined_view
from .controller import register
from .partial_sight_ghosts import hunt_together


@register("pacman", futures=1)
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
    future = view.imagine()
    for _ in range(view.node_count):  # a maze may have no junction
        for ghost in range(GHOSTS):
            future.request(ghost, hunt_together(imagined_view(future, ghost)))
        future.step(move)
        if future.is_junction(future.node) or future.last_move == NEUTRAL or future.over:
            break
    return future.score
