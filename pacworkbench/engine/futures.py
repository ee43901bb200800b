"""Imagined matches, for controllers that look ahead."""

from .desk import Desk
from .jit import compiled
from .messages import clear_post
from .moves import GHOSTS, MOVES, NEUTRAL, PACMAN, UNKNOWN, onward
from .records import copy_record, spanned
from .state import MEMORY, PLAYING, REAL, Match
from .streams import Stream, bits
from .tables import best_move
from .tick import needs_move, seed_streams, tick

UNASKED = MOVES  # in place of a request


@compiled
def match_of(desk: Desk, stamp: int) -> Match:
    if stamp == REAL:
        return desk.match
    futures = spanned(desk.futures)
    return futures[stamp % len(futures)]


@compiled
def branch(desk: Desk, source: Match, stream: Stream) -> Match:
    """A copy of the game in the oldest place of the ring, with blank minds and new streams."""
    futures = spanned(desk.futures)
    if len(futures) == 0:
        raise ValueError("this controller has no room to imagine")
    desk.last_stamp += 1
    if source.stamp != REAL and (desk.last_stamp - source.stamp) % len(futures) == 0:
        desk.last_stamp += 1
    future = match_of(desk, desk.last_stamp)
    future.stamp = desk.last_stamp
    copy_record(future.game, source.game)
    seed_streams(future, bits(stream, 48))
    clear_post(future.post)
    for who in range(len(future.minds)):
        future.minds[who].request = UNASKED
        for slot in range(MEMORY):
            future.minds[who].memory[slot] = UNKNOWN
    return future


@compiled
def advance(desk: Desk, future: Match) -> None:
    """One tick. Unasked, hunters head for her, edible ghosts flee and she carries on."""
    game, maze = future.game, spanned(desk.mazes)[future.game.maze]
    if game.ending != PLAYING:
        return
    for who in range(len(future.minds)):
        mind = future.minds[who]
        if mind.request == UNASKED:
            mind.request = NEUTRAL
            if who != PACMAN and needs_move(game.ghosts[who], maze):
                ghost = game.ghosts[who]
                legal = onward(maze.nodes[ghost.node].exits, ghost.last_move)
                sign = -1 if ghost.edible_time else 1
                mind.request = best_move(maze, ghost.node, legal, game.pacman.node, sign)
    tick(desk, future)
    for who in range(GHOSTS + 1):
        future.minds[who].request = UNASKED
