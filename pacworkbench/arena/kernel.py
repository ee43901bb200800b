"""The compiled loop that plays games. Controllers arrive as pointers, so it compiles once."""

from functools import cache
from typing import Annotated, Any, NamedTuple

import numba
import numpy as np

from ..compiler.jit import call_at, compiled, entry_point
from ..compiler.records import copy_record, layout, numba_type, spanned
from ..engine.messages import INBOX_SIZE, Message, delivery
from ..engine.moves import CHARACTERS, GHOSTS
from ..engine.rules import FORWARD, LINE
from ..engine.simulator import ALWAYS, BY_CHOICES, GHOST_SIDE, PACMAN_SIDE, Belief, Simulator
from ..engine.state import PLAYING, Game, Match
from ..engine.tick import LIVES, start, tick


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
    ghosts_eaten: Annotated[int, "u2"]
    deaths: Annotated[int, "u2"]


class Frame:
    """The state after a tick, and the choices that led to it, with their reasons."""

    game: Annotated[Game, Game]
    reasons: Annotated[Any, ("i4", len(CHARACTERS))]
    requests: Annotated[Any, ("u1", len(CHARACTERS))]
    deliveries: Annotated[int, "i4"]  # how many so far
    beliefs: Annotated[int, "i4"]


class Delivery:
    clock: Annotated[int, "i4"]  # when it could be read
    recipient: Annotated[int, "u1"]
    message: Annotated[Message, Message]


_BELIEFS = 64  # a tick, on average; any more are not recorded
RESULT = layout(Result)


class Tape(NamedTuple):
    """Room to record one game."""

    frames: np.ndarray
    deliveries: np.ndarray
    beliefs: np.ndarray

    @classmethod
    def of(cls, ticks: int, scale: int) -> "Tape":
        """The memory that a game leaves untouched costs nothing."""
        deliveries = np.empty(ticks * GHOSTS * INBOX_SIZE, layout(Delivery))
        return cls(
            np.empty(ticks, layout(Frame, scale)),
            deliveries,
            np.empty(ticks * _BELIEFS, layout(Belief)),
        )


@compiled
def record_choices(match: Match, frames: Any, deliveries: Any) -> None:
    clock = match.game.clock
    frame, due = frames[clock], delivery(clock)
    for who in range(len(CHARACTERS)):
        frame.reasons[who] = match.agents[who].reason
        frame.requests[who] = match.agents[who].request
    frame.deliveries = frames[clock - 1].deliveries if clock else 0
    for ghost in range(GHOSTS):
        for number in range(match.post.counts[due, ghost]):
            entry = deliveries[frame.deliveries]
            entry.clock, entry.recipient = clock, ghost
            copy_record(entry.message, match.post.inboxes[due, ghost, number])
            frame.deliveries += 1


@compiled
def record_state(simulator: Simulator, frames: Any) -> None:
    frame = frames[simulator.match.game.clock - 1]
    copy_record(frame.game, simulator.match.game)
    frame.beliefs = simulator.belief_count


@compiled
def begin_game(simulator: Simulator, result: Result) -> None:
    for binding, row in (
        (simulator.bindings[PACMAN_SIDE], result.pacman_row),
        (simulator.bindings[GHOST_SIDE], result.ghosts_row),
    ):
        binding.genes.address = binding.gene_rows + 8 * len(spanned(binding.genes)) * np.int64(row)
    simulator.belief_count = 0
    start(simulator, result.seed)


@compiled
def end_game(simulator: Simulator, result: Result) -> None:
    game = simulator.match.game
    result.score, result.ticks, result.level = game.score, game.clock, game.level
    result.lives, result.ending = game.lives, game.ending
    result.pills, result.power_pills = game.pills_eaten, game.power_pills_eaten
    result.ghosts_eaten = game.ghosts_eaten
    result.deaths = LIVES + game.extra_life_given - game.lives


@compiled
def _may_have_news(simulator: Simulator) -> bool:
    """For some ghost: see `Behaviour.waits_for_news`."""
    game, lines, mail = simulator.match.game, np.uint64(0), 0
    maze = spanned(simulator.mazes)[game.maze]
    for ghost in range(GHOSTS):
        lines |= maze.lines[game.ghosts[ghost].node]
        mail |= simulator.match.post.counts[delivery(game.clock), ghost]
    in_line = lines & maze.lines[game.pacman.node] != 0
    return (
        in_line | (mail != 0)
        or game.level_clock <= 2
        or simulator.options.ghost_sight not in (LINE, FORWARD)
    )


def play_games(simulators: Any, results: Any, frames: Any, deliveries: Any, stop: Any) -> None:
    """Play the game that each result names and fill in the rest, until `stop[0]` is set.

    `frames` and `deliveries` are a tape, which records the game unless it is empty.
    """
    simulator = simulators[0]
    game = simulator.match.game
    woken = ALWAYS if len(frames) else simulator.bindings[GHOST_SIDE].woken
    for result in results:
        begin_game(simulator, result)
        choice_next = True
        while game.ending == PLAYING:
            call_at(simulator.bindings[PACMAN_SIDE].turn, simulator)
            if choice_next or (
                woken != BY_CHOICES and (woken == ALWAYS or _may_have_news(simulator))
            ):
                if stop[0]:  # within a game, since a searching player's game takes seconds
                    return
                call_at(simulator.bindings[GHOST_SIDE].turn, simulator)
                if len(frames):
                    record_choices(simulator.match, frames, deliveries)
            choice_next = tick(simulator, simulator.match)
            if len(frames):
                record_state(simulator, frames)
        end_game(simulator, result)


@cache
def compiled_kernel(scale: int) -> Any:
    simulators, *records = (
        numba_type(kind, scale)[::1] for kind in (Simulator, Result, Frame, Delivery)
    )
    signature = numba.void(simulators, *records, numba.bool_[::1])
    return entry_point(play_games, signature, "the game", __name__, scale)
