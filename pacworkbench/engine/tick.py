"""The rules of play: starting a game and advancing it by one tick."""

from typing import Any

import numpy as np

from .fruit import update_fruit
from .jit import compiled
from .maze import NO_PILL, PILL_WORDS, Maze, has_pill, remove_pill
from .messages import clear_post, expire
from .moves import GHOSTS, LEFT, NEUTRAL, PACMAN, UNKNOWN, contains, count, nth, onward, opposite
from .rules import GAME_TICKS
from .state import CAUGHT, MEMORY, PLAYING, TICK_LIMIT, TIME_UP, Character, Game, Match, Options
from .streams import below, next_double, seed_stream, split_mix

LIVES = 3
PILL_POINTS, POWER_PILL_POINTS, GHOST_POINTS, LIFE_POINTS = 10, 50, 200, 800
EXTRA_LIFE_SCORE = 10_000
LEVEL_TICKS = 4_000
MEETING_DISTANCE = 2
FLASH_TIME = 30  # an edible ghost flashes when it has less time left than this
REVERSAL_CHANCE = float(np.float32(0.0015))

# Times shrink from level to level, and start again every six.
_SHRINK = float(np.float32(0.9)) ** np.arange(6)
EDIBLE_TIMES = (200 * _SHRINK).astype(int)
LAIR_TIMES = np.outer(_SHRINK, (40, 60, 80, 100)).astype(int)
EATEN_LAIR_TIMES = (40 * _SHRINK).astype(int)


@compiled
def start(match: Match, mazes: Any, seed: int) -> None:
    game = match.game
    game.score = game.clock = game.level = 0
    game.pills_eaten = game.power_pills_eaten = game.ghosts_eaten = 0
    game.lives, game.extra_life_given = LIVES, False
    game.last_reversal, game.ending = -1, PLAYING
    game.maze = match.options.mazes[0]
    _clear_events(game)
    _start_level(game, mazes[game.maze])
    restart_minds(match, seed)


@compiled
def restart_minds(match: Match, seed: int) -> None:
    """Seed every stream, and wipe memories and messages."""
    seed_stream(match.game.stream, seed)
    clear_post(match.post)
    for who in range(len(match.minds)):
        mind = match.minds[who]
        seed_stream(mind.stream, split_mix(seed, 0 if who == PACMAN else who + 1))
        for slot in range(MEMORY):
            mind.memory[slot] = UNKNOWN


@compiled
def tick(match: Match, mazes: Any) -> None:
    """Advance the game on the requests in the players' minds."""
    game = match.game
    maze = mazes[game.maze]
    expire(match.post, game.clock)
    _clear_events(game)
    _move_pacman(game.pacman, maze, match.minds[PACMAN].request)
    _eat(game, maze)
    if not _reverse_ghosts(game, maze):
        for number in range(GHOSTS):
            _move_ghost(game, maze, game.ghosts[number], match.minds[number].request)
    if match.options.fruit:
        update_fruit(game, maze, MEETING_DISTANCE)
    _meet(game, maze)
    _leave_lair(game, maze)
    if game.score >= EXTRA_LIFE_SCORE and not game.extra_life_given:
        game.extra_life_given = True
        game.lives += 1
    _advance_clocks(game, mazes, match.options)


@compiled
def needs_move(ghost: Character, maze: Maze) -> bool:
    leaving_lair = (ghost.node == maze.ghost_start) & (ghost.last_move == NEUTRAL)
    return (maze.nodes[ghost.node].junction | leaving_lair) & _steps_now(ghost)


@compiled
def send_to_lair(ghost: Character, maze: Maze, time: int) -> None:
    ghost.node, ghost.last_move = maze.lair, NEUTRAL
    ghost.edible_time, ghost.lair_time = 0, time


@compiled
def _clear_events(game: Game) -> None:
    game.pill_eaten = game.power_pill_eaten = game.pacman.eaten = False
    for number in range(GHOSTS):
        game.ghosts[number].eaten = False


@compiled
def _start_level(game: Game, maze: Maze) -> None:
    for word in range(PILL_WORDS):
        game.pills[word] = maze.all_pills[word]
    game.pills_left, game.power_pills_left = maze.pill_count, maze.power_pill_count
    game.level_clock, game.fruit_time, game.fruit_came = 0, 0, False
    _place_characters(game, maze)


@compiled
def _place_characters(game: Game, maze: Maze) -> None:
    game.pacman.node, game.pacman.last_move = maze.pacman_start, LEFT
    game.multiplier = 1
    for number in range(GHOSTS):
        send_to_lair(game.ghosts[number], maze, LAIR_TIMES[game.level % 6, number])


@compiled
def _step(character: Character, maze: Maze, move: int) -> None:
    character.node = maze.nodes[character.node].neighbours[move]
    character.last_move = move


@compiled
def _steps_now(ghost: Character) -> bool:
    """An edible ghost rests on every other tick."""
    return (ghost.edible_time == 0) | (ghost.edible_time & 1 == 1)


@compiled
def _move_pacman(pacman: Character, maze: Maze, request: int) -> None:
    exits = maze.nodes[pacman.node].exits
    move = request if contains(exits, request) else pacman.last_move
    if contains(exits, move):
        _step(pacman, maze, move)
    else:
        pacman.last_move = NEUTRAL


@compiled
def _eat(game: Game, maze: Maze) -> None:
    pill = maze.nodes[game.pacman.node].pill
    if pill == NO_PILL or not has_pill(game.pills, pill):
        return
    remove_pill(game.pills, pill)
    if pill < maze.pill_count:
        game.score += PILL_POINTS
        game.pill_eaten = True
        game.pills_left -= 1
        game.pills_eaten += 1
        return
    game.score += POWER_PILL_POINTS
    game.power_pill_eaten = True
    game.power_pills_left -= 1
    game.power_pills_eaten += 1
    game.multiplier = 1
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        ghost.edible_time = EDIBLE_TIMES[game.level % 6] if ghost.lair_time == 0 else 0


@compiled
def _reverse_ghosts(game: Game, maze: Maze) -> bool:
    if next_double(game.stream) >= REVERSAL_CHANCE and not game.power_pill_eaten:
        return False
    any_turned = False
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        if ghost.lair_time == 0 and ghost.last_move != NEUTRAL:
            _step(ghost, maze, opposite(ghost.last_move))
            game.last_reversal = game.clock
            any_turned = True
    return any_turned


@compiled
def _move_ghost(game: Game, maze: Maze, ghost: Character, request: int) -> None:
    if ghost.lair_time > 0 or not _steps_now(ghost):
        return
    legal = onward(maze.nodes[ghost.node].exits, ghost.last_move)
    move = request if contains(legal, request) else ghost.last_move
    if not contains(legal, move):
        move = nth(legal, below(game.stream, count(legal)))
    _step(ghost, maze, move)


@compiled
def _meet(game: Game, maze: Maze) -> None:
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        if not 0 <= maze.distance[game.pacman.node, ghost.node] <= MEETING_DISTANCE:
            continue
        if ghost.edible_time == 0:
            _lose_life(game, maze)
            return
        game.score += GHOST_POINTS * game.multiplier
        game.multiplier *= 2
        game.ghosts_eaten += 1
        ghost.eaten = True
        send_to_lair(ghost, maze, EATEN_LAIR_TIMES[game.level % 6])
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        ghost.edible_time -= ghost.edible_time > 0


@compiled
def _lose_life(game: Game, maze: Maze) -> None:
    game.pacman.eaten = True
    game.lives -= 1
    if game.lives == 0:
        game.ending = CAUGHT
    else:
        _place_characters(game, maze)


@compiled
def _leave_lair(game: Game, maze: Maze) -> None:
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        if ghost.lair_time > 0:
            ghost.lair_time -= 1
            if ghost.lair_time == 0:
                ghost.node = maze.ghost_start


@compiled
def _advance_clocks(game: Game, mazes: Any, options: Options) -> None:
    game.clock += 1
    game.level_clock += 1
    if game.clock >= GAME_TICKS:
        game.score += LIFE_POINTS * game.lives
    elif game.pills_left + game.power_pills_left == 0 or game.level_clock >= LEVEL_TICKS:
        game.level += 1
        game.maze = options.mazes[game.level % options.maze_count]
        _start_level(game, mazes[game.maze])
    if game.clock >= min(options.tick_limit, GAME_TICKS) and game.ending == PLAYING:
        game.ending = TIME_UP if game.clock >= GAME_TICKS else TICK_LIMIT
