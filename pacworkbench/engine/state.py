"""The state of a game, and of a match: a game with its options and its players' minds."""

from typing import Annotated, Any

import numpy as np

from .jit import layout
from .maze import MAX_NODES, PILL_WORDS
from .messages import Post
from .moves import CHARACTERS, GHOSTS
from .rules import GAME_TICKS, MAX_MAZES, SIGHTS, Rules
from .streams import STREAM, Stream

MEMORY = 8  # integers that a character can remember
NOTEPAD_ROWS = 5
NO_REASON = -1
ENDINGS = ("playing", "caught", "time_up", "tick_limit")
PLAYING, CAUGHT, TIME_UP, TICK_LIMIT = range(len(ENDINGS))


class Character:
    node: Annotated[int, "u2"]
    edible_time: Annotated[int, "u1"]
    lair_time: Annotated[int, "u1"]
    last_move: Annotated[int, "u1"]
    eaten: Annotated[bool, "?"]  # in the last tick


class Game:
    stream: Annotated[Stream, STREAM]
    pills: Annotated[Any, ("i8", PILL_WORDS)]  # the set still there, power pills included
    pacman: Annotated[Character, layout(Character)]
    ghosts: Annotated[Any, (layout(Character), GHOSTS)]
    pill_eaten: Annotated[bool, "?"]  # in the last tick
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
    fruit: Annotated[Character, layout(Character)]
    fruit_time: Annotated[int, "u2"]  # 0 while there is none
    fruit_came: Annotated[bool, "?"]  # in this level
    # Totals over the game.
    pills_eaten: Annotated[int, "i4"]
    power_pills_eaten: Annotated[int, "i4"]
    ghosts_eaten: Annotated[int, "i4"]


GAME = layout(Game)


class Mind:
    """What belongs to one character's controller."""

    stream: Annotated[Stream, STREAM]
    memory: Annotated[Any, ("i8", MEMORY)]
    request: Annotated[int, "u1"]
    reason: Annotated[int, "i4"]  # why, as a number that the controller can explain


class Options:
    """`Rules` in numbers."""

    pacman_sight: Annotated[int, "u1"]
    ghost_sight: Annotated[int, "u1"]
    sight_limit: Annotated[int, "i4"]
    tick_limit: Annotated[int, "i4"]
    fruit: Annotated[bool, "?"]
    maze_count: Annotated[int, "u1"]
    mazes: Annotated[Any, ("u1", MAX_MAZES)]


class Match:
    game: Annotated[Game, GAME]
    options: Annotated[Options, layout(Options)]
    minds: Annotated[Any, (layout(Mind), len(CHARACTERS))]
    post: Annotated[Post, layout(Post)]
    notepads: Annotated[Any, ("i4", (len(CHARACTERS), NOTEPAD_ROWS, MAX_NODES))]


MATCH = layout(Match)


def new_matches(rules: Rules) -> Any:
    """Room for a real match under `rules` and for the one that a controller may imagine."""
    matches = np.zeros(2, MATCH)
    matches["options"] = (
        SIGHTS.index(rules.pacman_sight),
        SIGHTS.index(rules.ghost_sight),
        rules.sight_limit,
        rules.tick_limit or GAME_TICKS,
        rules.fruit,
        len(rules.mazes),
        (rules.maze_numbers * MAX_MAZES)[:MAX_MAZES],
    )
    return matches
