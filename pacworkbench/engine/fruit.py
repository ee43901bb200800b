"""The optional fruit: once a level it comes out where the ghosts do, and wanders for a while."""

import numpy as np

from ..compiler.jit import compiled, seldom
from .moves import NEUTRAL, count, nth, onward
from .state import Game
from .streams import below
from .tables import MazeTables, distance

FRUIT_POINTS = 750  # times the level, counted from 1
FRUIT_TICKS = 375  # 15 seconds
FRUIT_AFTER_PILLS = 70


@compiled
def update_fruit(game: Game, maze: MazeTables, reach: int) -> None:
    """It moves like an edible ghost with no request. She eats it within `reach` steps."""
    seldom()
    fruit = game.fruit
    if game.fruit_time == 0:
        if not game.fruit_came and maze.pill_count - game.pills_left >= FRUIT_AFTER_PILLS:
            game.fruit_came, game.fruit_time = True, FRUIT_TICKS
            fruit.node, fruit.last_move = maze.ghost_starts[0], NEUTRAL
        return
    game.fruit_time -= 1
    if game.fruit_time & 1:
        legal = onward(maze.nodes[fruit.node].exits, fruit.last_move)
        fruit.last_move = nth(legal, below(game.stream, count(legal)))
        fruit.node = maze.nodes[fruit.node].neighbours[fruit.last_move]
    if distance(maze, game.pacman.node, fruit.node) <= reach:
        game.score += FRUIT_POINTS * (game.level + 1)
        game.fruit_time = 0


def fruit_nodes(states: np.ndarray) -> np.ndarray:
    """The fruit's node in each state, or -1."""
    return np.where(states["fruit_time"] > 0, states["fruit"]["node"].astype(int), -1)
