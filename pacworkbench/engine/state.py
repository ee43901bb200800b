"""The state of a game, and of a match: a game with its five agents and their messages."""

from functools import lru_cache
from typing import Annotated, Any

import numpy as np

from .messages import Post
from .moves import CHARACTERS, GHOSTS, NEUTRAL
from .rules import GAME_TICKS, MAX_MAZES, SIGHTS, Rules
from .streams import Stream
from .tables import PILL_WORDS

MEMORY = 16  # numbers that a character can remember
NEVER = 255  # a lair time that does not run down
REAL = 0
NO_REASON = NO_QUESTION = -1
ENDINGS = ("playing", "caught", "time_up", "tick_limit")
PLAYING, CAUGHT, TIME_UP, TICK_LIMIT = range(len(ENDINGS))


class Character:
    node: Annotated[int, "u4"]  # processors load 32 bits sooner after a store than 16
    edible_time: Annotated[int, "u1"]
    lair_time: Annotated[int, "u1"]
    last_move: Annotated[int, "u1"]


class Game:
    stream: Annotated[Stream, Stream]
    pills: Annotated[Any, ("i8", PILL_WORDS)]  # the set still there, power pills included
    pacman: Annotated[Character, Character]
    ghosts: Annotated[Any, (Character, GHOSTS)]
    # The last tick's events.
    eaten: Annotated[Any, ("u1", len(CHARACTERS))]  # 0 or 1: Numba has no such array of booleans
    pill_eaten: Annotated[bool, "?"]
    power_pill_eaten: Annotated[bool, "?"]
    score: Annotated[int, "i4"]
    clock: Annotated[int, "i4"]
    level_clock: Annotated[int, "i4"]
    last_reversal: Annotated[int, "i4"]
    level: Annotated[int, "u2"]
    maze: Annotated[int, "u2"]
    pills_left: Annotated[int, "u2"]
    power_pills_left: Annotated[int, "u2"]
    lives: Annotated[int, "u1"]
    extra_life_given: Annotated[bool, "?"]
    multiplier: Annotated[int, "u1"]
    ending: Annotated[int, "u1"]
    fruit: Annotated[Character, Character]
    fruit_time: Annotated[int, "u2"]  # 0 while there is none
    fruit_came: Annotated[bool, "?"]  # in this level
    # Totals over the game.
    pills_eaten: Annotated[int, "i4"]
    power_pills_eaten: Annotated[int, "i4"]
    ghosts_eaten: Annotated[int, "i4"]


def eaten(states: np.ndarray) -> np.ndarray:
    """[tick, character]: whether that one was eaten. It shares the memory of `states`."""
    return states["eaten"].view(bool)


class Nearest:
    """The last answer of `nearest_pill`, which holds while the asker walks towards it."""

    question: Annotated[int, "i4"]  # the level, sight and kinds of pill; or NO_QUESTION
    node: Annotated[int, "u4"]  # asked from
    pill: Annotated[int, "u4"]


class Agent:
    """What belongs to one character's controller."""

    stream: Annotated[Stream, Stream]
    memory: Annotated[Any, ("i8", MEMORY)]
    request: Annotated[int, "u4"]
    reason: Annotated[int, "i4"]  # why, as a number that the controller can explain
    nearest: Annotated[Nearest, Nearest]


class Options:
    """`Rules` in numbers."""

    pacman_sight: Annotated[int, "u1"]
    ghost_sight: Annotated[int, "u1"]
    sight_limit: Annotated[int, "i4"]
    tick_limit: Annotated[int, "i4"]
    level_limit: Annotated[int, "i4"]
    fruit: Annotated[bool, "?"]
    reversal_draws: Annotated[int, "u1"]  # in every tick: a double takes two
    random_start: Annotated[bool, "?"]
    pacman_reverses: Annotated[bool, "?"]
    staged: Annotated[bool, "?"]
    opening: Annotated[Any, (Character, len(CHARACTERS))]  # if staged; their nodes are unused
    maze_count: Annotated[int, "u1"]
    mazes: Annotated[Any, ("u1", MAX_MAZES)]


_ABSENT = (0, 0, NEVER, NEUTRAL)


@lru_cache(64)
def options_of(rules: Rules) -> tuple[Any, ...]:
    return (
        SIGHTS.index(rules.pacman_sight),
        SIGHTS.index(rules.ghost_sight),
        rules.sight_limit,
        min(rules.tick_limit or GAME_TICKS, GAME_TICKS),
        rules.level_limit or GAME_TICKS,
        rules.fruit,
        2 * rules.random_reversals,
        rules.random_start,
        rules.pacman_reverses,
        bool(rules.opening),
        [
            (0, stance.edible_time, 0, stance.last_move) if stance else _ABSENT
            for stance in rules.opening or [None] * len(CHARACTERS)
        ],
        len(rules.mazes),
        (rules.maze_numbers * MAX_MAZES)[:MAX_MAZES],
    )


class Match:
    game: Annotated[Game, Game]
    agents: Annotated[Any, (Agent, len(CHARACTERS))]
    stamp: Annotated[int, "i8"]  # REAL, or which imagined match this is
    post: Annotated[Post, Post]
