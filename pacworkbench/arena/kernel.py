"""The compiled loop that plays games. Controllers arrive as pointers, so it compiles once."""

from functools import cache
from typing import Annotated, Any, NamedTuple

import numba
import numpy as np

from ..controllers.controller import TURN_SIGNATURE, Turn
from ..engine.jit import compiled, copy_record, entry_point, layout, span
from ..engine.maze import MAZE
from ..engine.messages import INBOX_SIZE, Message, delivery
from ..engine.moves import CHARACTERS, GHOSTS
from ..engine.state import GAME, MATCH, PLAYING, Game, Match
from ..engine.tick import start, tick


class Result:
    seed: Annotated[int, "i8"]
    # The rows of each side's genes that play this game.
    pacman_row: Annotated[int, "u4"]
    ghosts_row: Annotated[int, "u4"]
    score: Annotated[int, "i4"]
    ticks: Annotated[int, "i4"]
    level: Annotated[int, "u2"]
    lives: Annotated[int, "u1"]
    ending: Annotated[int, "u1"]
    pills: Annotated[int, "i4"]
    power_pills: Annotated[int, "i4"]
    ghosts_eaten: Annotated[int, "i4"]


class Frame:
    """The state after a tick, and the reasons for the choices that led to it."""

    game: Annotated[Game, GAME]
    reasons: Annotated[Any, ("i4", len(CHARACTERS))]
    deliveries: Annotated[int, "i4"]  # how many so far


class Delivery:
    clock: Annotated[int, "i4"]  # when it could be read
    recipient: Annotated[int, "u1"]
    message: Annotated[Message, layout(Message)]


RESULT = layout(Result)
FRAME = layout(Frame)
DELIVERY = layout(Delivery)


class Tape(NamedTuple):
    """Room to record one game."""

    frames: np.ndarray
    deliveries: np.ndarray

    @classmethod
    def of(cls, ticks: int) -> "Tape":
        """The memory that a game leaves untouched costs nothing."""
        return cls(np.empty(ticks, FRAME), np.empty(ticks * GHOSTS * INBOX_SIZE, DELIVERY))


NO_TAPE = Tape.of(0)


@compiled
def _record_choices(match: Match, frames: Any, deliveries: Any) -> None:
    clock = match.game.clock
    frame, due = frames[clock], delivery(clock)
    for who in range(len(CHARACTERS)):
        frame.reasons[who] = match.minds[who].reason
    frame.deliveries = frames[clock - 1].deliveries if clock else 0
    for ghost in range(GHOSTS):
        for number in range(match.post.counts[due, ghost]):
            entry = deliveries[frame.deliveries]
            entry.clock, entry.recipient = clock, ghost
            copy_record(entry.message, match.post.inboxes[due, ghost, number])
            frame.deliveries += 1


def play_games(
    pacman_turn: Turn,
    ghosts_turn: Turn,
    pacman_genes: Any,
    ghost_genes: Any,
    pacman_data: Any,
    ghost_data: Any,
    mazes: Any,
    matches: Any,
    results: Any,
    frames: Any,
    deliveries: Any,
    stop: Any,
) -> None:
    """Play the game that each result names and fill in the rest, until `stop[0]` is set.

    `frames` and `deliveries` are a tape, which records the game unless it is empty.
    """
    match, imagined = matches[0], matches[1]
    game = match.game
    for result in results:
        if stop[0]:
            return
        hers, theirs = pacman_genes[result.pacman_row], ghost_genes[result.ghosts_row]
        start(match, mazes, result.seed)
        while game.ending == PLAYING:
            pacman_turn(match, imagined, span(mazes), span(hers), span(pacman_data))
            ghosts_turn(match, imagined, span(mazes), span(theirs), span(ghost_data))
            if len(frames):
                _record_choices(match, frames, deliveries)
            tick(match, mazes)
            if len(frames):
                copy_record(frames[game.clock - 1].game, game)
        result.score, result.ticks, result.level = game.score, game.clock, game.level
        result.lives, result.ending = game.lives, game.ending
        result.pills, result.power_pills = game.pills_eaten, game.power_pills_eaten
        result.ghosts_eaten = game.ghosts_eaten


@cache
def compiled_kernel() -> Any:
    turn, genes = numba.types.FunctionType(TURN_SIGNATURE), numba.float64[:, ::1]
    data = numba.uint8[::1]
    records = (numba.from_dtype(dtype)[::1] for dtype in (MAZE, MATCH, RESULT, FRAME, DELIVERY))
    signature = numba.void(turn, turn, genes, genes, data, data, *records, numba.bool_[::1])
    return entry_point(play_games, signature, "the game", __name__)
