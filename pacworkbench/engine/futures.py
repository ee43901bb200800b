"""Imagined matches, for controllers that look ahead."""

from ..compiler.jit import compiled
from ..compiler.records import copy_record, spanned
from .messages import clear_post
from .moves import GHOSTS, MOVES, NEUTRAL, PACMAN, UNKNOWN, onward
from .simulator import Simulator
from .state import MEMORY, PLAYING, REAL, Match
from .streams import Stream, bits
from .tables import best_move
from .tick import needs_move, seed_streams, tick

UNASKED = MOVES  # in place of a request


@compiled
def match_of(simulator: Simulator, stamp: int) -> Match:
    if stamp == REAL:
        return simulator.match
    futures = spanned(simulator.futures)
    return futures[stamp % len(futures)]


@compiled
def branch(simulator: Simulator, source: Match, stream: Stream) -> Match:
    """A copy of the game in the ring's oldest place, with empty memories and new streams."""
    futures = spanned(simulator.futures)
    if len(futures) == 0:
        raise ValueError("this controller has no room to imagine")
    simulator.last_stamp += 1
    if source.stamp != REAL and (simulator.last_stamp - source.stamp) % len(futures) == 0:
        simulator.last_stamp += 1
    future = match_of(simulator, simulator.last_stamp)
    future.stamp = simulator.last_stamp
    copy_record(future.game, source.game)
    seed_streams(future, bits(stream, 48))
    clear_post(future.post)
    for who in range(len(future.agents)):
        future.agents[who].request = UNASKED
        for slot in range(MEMORY):
            future.agents[who].memory[slot] = UNKNOWN
    return future


@compiled
def advance(simulator: Simulator, future: Match) -> None:
    """One tick. Unasked, hunters head for her, edible ghosts flee and she carries on."""
    game = future.game
    maze = spanned(simulator.mazes)[future.game.maze]
    if game.ending != PLAYING:
        return
    for who in range(len(future.agents)):
        agent = future.agents[who]
        if agent.request == UNASKED:
            agent.request = NEUTRAL
            if who != PACMAN and needs_move(game.ghosts[who], maze):
                ghost = game.ghosts[who]
                legal = onward(maze.nodes[ghost.node].exits, ghost.last_move)
                sign = -1 if ghost.edible_time else 1
                agent.request = best_move(maze, ghost.node, legal, game.pacman.node, sign)
    tick(simulator, future)
    for who in range(GHOSTS + 1):
        future.agents[who].request = UNASKED
