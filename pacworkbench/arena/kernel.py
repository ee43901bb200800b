"""The compiled loop that plays games. Controllers arrive as pointers, so it compiles once."""

from functools import cache
from typing import Annotated, Any

import numba
import numpy as np

from ..controllers.controller import MATCH_TYPE, MAZES_TYPE, TURN_SIGNATURE, Turn
from ..engine.jit import copy_record, entry_point, layout
from ..engine.moves import CHARACTERS
from ..engine.state import GAME, PLAYING, Game
from ..engine.tick import start, tick


class Result:
    seed: Annotated[int, "i8"]
    # The rows of each side's genes that play this game.
    pacman_row: Annotated[int, "u4"]
    ghost_row: Annotated[int, "u4"]
    score: Annotated[int, "i4"]
    ticks: Annotated[int, "i4"]
    level: Annotated[int, "u2"]
    lives: Annotated[int, "u1"]
    ending: Annotated[int, "u1"]
    pills: Annotated[int, "i4"]
    power_pills: Annotated[int, "i4"]
    ghosts_eaten: Annotated[int, "i4"]


class Frame:
    """The state after a tick, and the choices that led to it."""

    game: Annotated[Game, GAME]
    requests: Annotated[Any, ("u1", len(CHARACTERS))]
    reasons: Annotated[Any, ("i2", len(CHARACTERS))]


RESULT = layout(Result)
FRAME = layout(Frame)
NO_FRAMES = np.empty(0, FRAME)


def play_games(
    pacman_turn: Turn,
    ghosts_turn: Turn,
    pacman_genes: Any,
    ghost_genes: Any,
    mazes: Any,
    matches: Any,
    results: Any,
    frames: Any,
    stop: Any,
) -> None:
    """Play the game that each result names and fill in the rest, until `stop[0]` is set.

    Unless `frames` is empty it receives every tick.
    """
    match, imagined = matches[0], matches[1]
    game = match.game
    for result in results:
        if stop[0]:
            return
        hers, theirs = pacman_genes[result.pacman_row], ghost_genes[result.ghost_row]
        start(match, mazes, result.seed)
        while game.ending == PLAYING:
            pacman_turn(match, imagined, mazes, hers)
            ghosts_turn(match, imagined, mazes, theirs)
            tick(match, mazes)
            if len(frames):
                frame = frames[game.clock - 1]
                copy_record(frame.game, game)
                for who in range(len(CHARACTERS)):
                    frame.requests[who] = match.minds[who].request
                    frame.reasons[who] = match.minds[who].reason
        result.score, result.ticks, result.level = game.score, game.clock, game.level
        result.lives, result.ending = game.lives, game.ending
        result.pills, result.power_pills = game.pills_eaten, game.power_pills_eaten
        result.ghosts_eaten = game.ghosts_eaten


@cache
def compiled_kernel() -> Any:
    turn, genes = numba.types.FunctionType(TURN_SIGNATURE), numba.float64[:, ::1]
    results, frames = numba.from_dtype(RESULT)[::1], numba.from_dtype(FRAME)[::1]
    signature = numba.void(
        turn, turn, genes, genes, MAZES_TYPE, MATCH_TYPE[::1], results, frames, numba.bool_[::1]
    )
    return entry_point(play_games, signature, "the game", __name__)
