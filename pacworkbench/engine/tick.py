"""The rules of play: starting a game and advancing it by one tick."""

from typing import Any

import numpy as np

from .desk import Desk
from .fruit import update_fruit
from .jit import compiled
from .messages import clear_post, expire
from .moves import GHOSTS, LEFT, NEUTRAL, PACMAN, contains, count, nth, onward, opposite
from .records import spanned
from .rules import GAME_TICKS
from .state import (
    CAUGHT,
    MEMORY,
    NEVER,
    PLAYING,
    TICK_LIMIT,
    TIME_UP,
    Character,
    Game,
    Match,
    Options,
)
from .streams import below, double_below, seed_stream, skip, split_mix
from .tables import CHOOSES, NO_PILL, TURNS, MazeTables, flip_pill, has_pill

LIVES = 3
PILL_POINTS, POWER_PILL_POINTS, GHOST_POINTS, LIFE_POINTS = 10, 50, 200, 800
EXTRA_LIFE_SCORE = 10_000
MEETING_DISTANCE = 2
FLASH_TIME = 30  # an edible ghost flashes when it has less time left than this
REVERSAL_CHANCE = float(np.float32(0.0015))

# Times shrink from level to level, and start again every six.
_SHRINK = float(np.float32(0.9)) ** np.arange(6)
EDIBLE_TIMES = (200 * _SHRINK).astype(int)
LAIR_TIMES = np.outer(_SHRINK, (40, 60, 80, 100)).astype(int)
EATEN_LAIR_TIMES = (40 * _SHRINK).astype(int)


@compiled
def start(desk: Desk, seed: int) -> None:
    match, game = desk.match, desk.match.game
    desk.seed = seed
    seed_streams(match, seed)
    clear_post(match.post)
    for who in range(len(match.minds)):
        for slot in range(MEMORY):
            match.minds[who].memory[slot] = desk.seats[who // PACMAN].first_memory[slot]
    for notepad in spanned(desk.notepads):
        for row in range(len(notepad.rows)):
            for node in range(notepad.rows.shape[1]):
                notepad.rows[row, node] = 0
    game.score = game.clock = game.level = 0
    game.pills_eaten = game.power_pills_eaten = game.ghosts_eaten = 0
    game.lives, game.extra_life_given = LIVES, False
    game.last_reversal, game.ending = -1, PLAYING
    game.maze = desk.options.mazes[0]
    _clear_events(game)
    _start_level(game, spanned(desk.mazes)[game.maze], desk.options)


@compiled
def seed_streams(match: Match, seed: int) -> None:
    seed_stream(match.game.stream, seed)
    for who in range(len(match.minds)):
        match.minds[who].nearest.level = -1
        seed_stream(match.minds[who].stream, split_mix(seed, 0 if who == PACMAN else who + 1))


@compiled
def tick(desk: Desk, match: Match) -> None:
    """Advance a match, real or imagined, on the requests in its players' minds."""
    game, options, mazes = match.game, desk.options, spanned(desk.mazes)
    maze = mazes[game.maze]
    expire(match.post, game.clock)
    _clear_events(game)
    _move_pacman(game.pacman, maze, options, match.minds[PACMAN].request)
    _eat(game, maze)
    if not _reverse_ghosts(game, maze, options):
        _move_ghosts(match, maze)
    if options.fruit:
        update_fruit(game, maze, MEETING_DISTANCE)
    # Most ticks have no meeting and no timer running, so one test for each comes first.
    patches, timers = np.uint64(0), 0
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        patches |= maze.patches[ghost.node]
        timers |= ghost.edible_time | ghost.lair_time
    near = patches & maze.patches[game.pacman.node] != 0
    if near | (timers != 0):
        if not (near and _meet(game, maze, options)):
            for number in range(GHOSTS):
                game.ghosts[number].edible_time -= game.ghosts[number].edible_time > 0
        _leave_lair(game, maze)
    if game.score >= EXTRA_LIFE_SCORE and not game.extra_life_given:
        game.extra_life_given = True
        game.lives += 1
    _advance_clocks(game, mazes, options)


@compiled
def needs_move(ghost: Character, maze: MazeTables) -> bool:
    return maze.courses[ghost.node, ghost.last_move].kind == CHOOSES and _steps_now(ghost)


@compiled
def send_to_lair(ghost: Character, maze: MazeTables, time: int) -> None:
    ghost.node, ghost.last_move = maze.lair, NEUTRAL
    ghost.edible_time, ghost.lair_time = 0, time


@compiled
def _clear_events(game: Game) -> None:
    game.pill_eaten = game.power_pill_eaten = game.pacman.eaten = False
    for number in range(GHOSTS):
        game.ghosts[number].eaten = False


@compiled
def _start_level(game: Game, maze: MazeTables, options: Options) -> None:
    for word in range(len(game.pills)):
        game.pills[word] = maze.all_pills[word]
    game.pills_left, game.power_pills_left = maze.pill_count, maze.power_pill_count
    game.level_clock, game.fruit_time, game.fruit_came = 0, 0, False
    _place_characters(game, maze, options)


@compiled
def _place_characters(game: Game, maze: MazeTables, options: Options) -> None:
    game.pacman.node, game.pacman.last_move = maze.pacman_start, LEFT
    if options.random_start:
        game.pacman.node = below(game.stream, maze.node_count - 1)
    game.multiplier = 1
    for number in range(GHOSTS):
        send_to_lair(game.ghosts[number], maze, LAIR_TIMES[game.level % 6, number])
    if options.staged:
        game.pacman.last_move = options.opening[PACMAN].last_move
        for number in range(GHOSTS):
            ghost, stance = game.ghosts[number], options.opening[number]
            ghost.node = maze.lair if stance.lair_time else maze.ghost_starts[number]
            ghost.last_move, ghost.lair_time = stance.last_move, stance.lair_time
            ghost.edible_time = stance.edible_time


@compiled
def _step(character: Character, maze: MazeTables, move: int) -> None:
    character.node = maze.nodes[character.node].neighbours[move]
    character.last_move = move


@compiled
def _steps_now(ghost: Character) -> bool:
    """An edible ghost rests on every other tick."""
    return (ghost.edible_time == 0) | (ghost.edible_time & 1 == 1)


@compiled
def pacman_moves(pacman: Character, maze: MazeTables, options: Options) -> int:
    """The set of her legal moves."""
    exits = maze.nodes[pacman.node].exits
    return exits & 15 if options.pacman_reverses else onward(exits, pacman.last_move)


@compiled
def _move_pacman(pacman: Character, maze: MazeTables, options: Options, request: int) -> None:
    legal = pacman_moves(pacman, maze, options)
    move = request if contains(legal, request) else pacman.last_move
    if contains(legal, move):
        _step(pacman, maze, move)
    elif options.pacman_reverses:
        pacman.last_move = NEUTRAL
    else:
        _step(pacman, maze, nth(legal, 0))


@compiled
def _eat(game: Game, maze: MazeTables) -> None:
    pill = maze.nodes[game.pacman.node].pill
    if not (pill != NO_PILL) & has_pill(game.pills, max(pill, 0)):
        return
    flip_pill(game.pills, pill)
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
def _reverse_ghosts(game: Game, maze: MazeTables, options: Options) -> bool:
    by_chance = options.random_reversals and double_below(game.stream, REVERSAL_CHANCE)
    if not by_chance and not game.power_pill_eaten:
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
def _move_ghosts(match: Match, maze: MazeTables) -> None:
    game, kinds, edible = match.game, 0, 0
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        kinds |= maze.courses[ghost.node, ghost.last_move].kind
        edible |= ghost.edible_time
    if kinds & CHOOSES | edible:
        for number in range(GHOSTS):
            if _steps_now(game.ghosts[number]):
                _move_ghost(game, maze, game.ghosts[number], match.minds[number].request)
        return
    draws = 0  # the usual tick, which needs no branch
    for number in range(GHOSTS):
        draws += _follow(game.ghosts[number], maze, match.minds[number].request)
    skip(game.stream, draws)


@compiled
def _follow(ghost: Character, maze: MazeTables, request: int) -> int:
    """Take the only legal move. Returns 1 if the rules would have drawn it at random."""
    course = maze.courses[ghost.node, ghost.last_move]
    ghost.node, ghost.last_move = course.node, course.move
    return course.kind & TURNS & (request != course.move)


@compiled
def _move_ghost(game: Game, maze: MazeTables, ghost: Character, request: int) -> None:
    if maze.courses[ghost.node, ghost.last_move].kind != CHOOSES:
        skip(game.stream, _follow(ghost, maze, request))
        return
    legal = onward(maze.nodes[ghost.node].exits, ghost.last_move)
    move = request if contains(legal, request) else ghost.last_move
    if not contains(legal, move):
        move = nth(legal, below(game.stream, count(legal)))
    _step(ghost, maze, move & 3)


@compiled
def _meet(game: Game, maze: MazeTables, options: Options) -> bool:
    """Whether she lost a life."""
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        apart = not maze.patches[ghost.node] & maze.patches[game.pacman.node]
        if apart or maze.distance[game.pacman.node, ghost.node] > MEETING_DISTANCE:
            continue
        if ghost.edible_time == 0:
            _lose_life(game, maze, options)
            return True
        game.score += GHOST_POINTS * game.multiplier
        game.multiplier *= 2
        game.ghosts_eaten += 1
        ghost.eaten = True
        send_to_lair(ghost, maze, EATEN_LAIR_TIMES[game.level % 6])
    return False


@compiled
def _lose_life(game: Game, maze: MazeTables, options: Options) -> None:
    game.pacman.eaten = True
    game.lives -= 1
    if game.lives == 0:
        game.ending = CAUGHT
    else:
        _place_characters(game, maze, options)


@compiled
def _leave_lair(game: Game, maze: MazeTables) -> None:
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        if 0 < ghost.lair_time < NEVER:
            ghost.lair_time -= 1
            if ghost.lair_time == 0:
                ghost.node = maze.ghost_starts[number]


@compiled
def _advance_clocks(game: Game, mazes: Any, options: Options) -> None:
    game.clock += 1
    game.level_clock += 1
    none_left = game.pills_left + game.power_pills_left == 0
    cleared = none_left and game.pill_eaten | game.power_pill_eaten  # a scenario may start so
    if game.clock >= GAME_TICKS:
        game.score += LIFE_POINTS * game.lives
    elif cleared or game.level_clock >= options.level_limit:
        game.level += 1
        game.maze = options.mazes[game.level % options.maze_count]
        _start_level(game, mazes[game.maze], options)
    if game.clock >= options.tick_limit and game.ending == PLAYING:
        game.ending = TIME_UP if game.clock >= GAME_TICKS else TICK_LIMIT
