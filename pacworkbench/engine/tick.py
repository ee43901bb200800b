"""The rules of play: starting a game and advancing it by one tick."""

from typing import Any

import numpy as np

from ..compiler.jit import compiled, seldom
from ..compiler.records import spanned
from . import ghost_flags
from .fruit import update_fruit
from .messages import clear_post, expire
from .moves import GHOSTS, LEFT, NEUTRAL, PACMAN, contains, count, nth, onward, opposite
from .rules import GAME_TICKS
from .simulator import Simulator
from .state import (
    CAUGHT,
    MEMORY,
    NEVER,
    NO_QUESTION,
    PLAYING,
    TICK_LIMIT,
    TIME_UP,
    Character,
    Game,
    Match,
    Options,
)
from .streams import below, next_double_is_below, seed_stream, skip, split_mix
from .tables import (
    CHOICE_NEXT,
    DECIDING_DRAW,
    IDLE_DRAW,
    RESTING,
    MazeTables,
    distance,
    flip_pill,
    has_pill_at,
    short_distance,
)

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

# By edible time: an edible ghost rests on every other tick.
_RESTS = np.array([RESTING * (time > 0 and time % 2 == 0) for time in range(256)], "u1")


@compiled
def start(simulator: Simulator, seed: int) -> None:
    match, game = simulator.match, simulator.match.game
    simulator.seed, simulator.new_game = seed, True
    seed_streams(match, seed)
    clear_post(match.post)
    for who in range(len(match.agents)):
        for slot in range(MEMORY):
            match.agents[who].memory[slot] = simulator.bindings[who // PACMAN].first_memory[slot]
    for who, notepad in enumerate(spanned(simulator.notepads)):
        for row in range(simulator.bindings[who // PACMAN].notepad_rows):
            for node in range(notepad.rows.shape[1]):
                notepad.rows[row, node] = 0
    game.score = game.clock = game.level = 0
    game.pills_eaten = game.power_pills_eaten = game.ghosts_eaten = 0
    game.lives, game.extra_life_given = LIVES, False
    game.last_reversal, game.ending = -1, PLAYING
    game.maze = simulator.options.mazes[0]
    _clear_events(game)
    _start_level(game, spanned(simulator.mazes)[game.maze], simulator.options)


@compiled
def seed_streams(match: Match, seed: int) -> None:
    seed_stream(match.game.stream, seed)
    for who in range(len(match.agents)):
        match.agents[who].nearest.question = NO_QUESTION
        seed_stream(match.agents[who].stream, split_mix(seed, 0 if who == PACMAN else who + 1))


@compiled
def tick(simulator: Simulator, match: Match) -> bool:
    """Advance a match, real or imagined, on its agents' requests.

    Returns False if no ghost can need a move for the next tick.
    """
    game = match.game
    options = simulator.options
    mazes = spanned(simulator.mazes)
    maze = mazes[game.maze]
    expire(match.post, game.clock)
    _clear_events(game)
    _move_pacman(game.pacman, maze, options, match.agents[PACMAN].request)
    _eat(game, maze)
    choice_next = _move_ghosts(match, maze, options)
    for number in range(GHOSTS):
        match.agents[number].request = NEUTRAL
    if options.fruit:
        update_fruit(game, maze, MEETING_DISTANCE)
    if _any_meeting(game, maze):
        _meet(game, maze, options)
        choice_next = True
    choice_next |= _count_down(game, maze)
    if game.score >= EXTRA_LIFE_SCORE and not game.extra_life_given:
        game.extra_life_given = True
        game.lives += 1
    return _advance_clocks(game, mazes, options) | choice_next


@compiled
def needs_move(ghost: Character, maze: MazeTables) -> bool:
    return contains(maze.choices[ghost.node], ghost.last_move) and not _RESTS[ghost.edible_time]


@compiled
def send_to_lair(ghost: Character, maze: MazeTables, time: int) -> None:
    ghost.node, ghost.last_move = maze.lair, NEUTRAL
    ghost.edible_time, ghost.lair_time = 0, time


@compiled
def first_lair_time(maze: MazeTables, level: int, ghost: int) -> int:
    """How long a ghost waits when a life or a level begins."""
    return LAIR_TIMES[level % 6, ghost] if maze.ghosts_wait else 0


@compiled
def _clear_events(game: Game) -> None:
    for who in range(len(game.eaten)):
        game.eaten[who] = False
    game.pill_eaten = game.power_pill_eaten = False


@compiled
def _start_level(game: Game, maze: MazeTables, options: Options) -> None:
    seldom()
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
        send_to_lair(game.ghosts[number], maze, first_lair_time(maze, game.level, number))
        if not maze.ghosts_wait:
            game.ghosts[number].node = maze.ghost_starts[number]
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
    if not has_pill_at(game.pills, maze, game.pacman.node):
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
def _move_ghosts(match: Match, maze: MazeTables, options: Options) -> bool:
    """Whether one may have come to a choice. Few ticks take any of the branches here."""
    game, draws = match.game, options.reversal_draws
    by_chance = next_double_is_below(game.stream, REVERSAL_CHANCE) and draws > 0
    if (by_chance or game.power_pill_eaten) and _reverse_ghosts(game, maze):
        skip(game.stream, draws)
        return True
    entailed = 0
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        request = match.agents[number].request | _RESTS[ghost.edible_time]
        step = maze.steps[request, ghost.node, ghost.last_move]
        ghost.node, ghost.last_move = step.node, step.move
        entailed = ghost_flags.appended(entailed, step.entails)
    if ghost_flags.any_has(entailed, DECIDING_DRAW):
        skip(game.stream, draws)
        _draw_in_turn(game, maze, entailed)
        return True
    skip(game.stream, draws + ghost_flags.idle_draws(entailed))
    return ghost_flags.any_has(entailed, CHOICE_NEXT)


@compiled
def _draw_in_turn(game: Game, maze: MazeTables, entailed: int) -> None:
    seldom()
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        entails = ghost_flags.of_ghost(entailed, number)
        skip(game.stream, entails & IDLE_DRAW)
        if entails & DECIDING_DRAW:
            legal = onward(maze.nodes[ghost.node].exits, ghost.last_move)
            _step(ghost, maze, nth(legal, below(game.stream, count(legal))))


@compiled
def _reverse_ghosts(game: Game, maze: MazeTables) -> bool:
    seldom()
    any_turned = False
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        if ghost.lair_time == 0 and ghost.last_move != NEUTRAL:
            _step(ghost, maze, opposite(ghost.last_move))
            game.last_reversal = game.clock
            any_turned = True
    return any_turned


@compiled
def _any_meeting(game: Game, maze: MazeTables) -> bool:
    patches = np.uint64(0)
    for number in range(GHOSTS):
        patches |= maze.patches[game.ghosts[number].node]
    if not patches & maze.patches[game.pacman.node]:
        return False
    for number in range(GHOSTS):
        if short_distance(maze, game.pacman.node, game.ghosts[number].node) <= MEETING_DISTANCE:
            return True
    return False


@compiled
def _meet(game: Game, maze: MazeTables, options: Options) -> None:
    seldom()
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        if distance(maze, game.pacman.node, ghost.node) > MEETING_DISTANCE:
            continue
        if ghost.edible_time == 0:
            _lose_life(game, maze, options)
            return
        game.score += GHOST_POINTS * game.multiplier
        game.multiplier *= 2
        game.ghosts_eaten += 1
        game.eaten[number] = True
        send_to_lair(ghost, maze, EATEN_LAIR_TIMES[game.level % 6])


@compiled
def _lose_life(game: Game, maze: MazeTables, options: Options) -> None:
    game.eaten[PACMAN] = True
    game.lives -= 1
    if game.lives == 0:
        game.ending = CAUGHT
    else:
        _place_characters(game, maze, options)


@compiled
def _count_down(game: Game, maze: MazeTables) -> bool:
    """Whether a ghost came out of the lair."""
    edible = confined = 0
    for number in range(GHOSTS):
        edible |= game.ghosts[number].edible_time
        confined |= game.ghosts[number].lair_time
    if edible and not game.eaten[PACMAN]:
        for number in range(GHOSTS):
            game.ghosts[number].edible_time -= game.ghosts[number].edible_time > 0
    if not confined:
        return False
    any_left = False
    for number in range(GHOSTS):
        ghost = game.ghosts[number]
        if 0 < ghost.lair_time < NEVER:
            ghost.lair_time -= 1
            if ghost.lair_time == 0:
                ghost.node, any_left = maze.ghost_starts[number], True
    return any_left


@compiled
def _advance_clocks(game: Game, mazes: Any, options: Options) -> bool:
    """Whether a new level began."""
    game.clock += 1
    game.level_clock += 1
    if game.clock >= options.tick_limit:
        if game.ending == PLAYING:
            game.ending = TIME_UP if game.clock >= GAME_TICKS else TICK_LIMIT
        if game.clock >= GAME_TICKS:
            game.score += LIFE_POINTS * game.lives
            return False
    none_left = game.pills_left == 0 and game.power_pills_left == 0
    cleared = none_left and game.pill_eaten | game.power_pill_eaten  # a scenario may start so
    if not cleared and game.level_clock < options.level_limit:
        return False
    game.level += 1
    game.maze = options.mazes[game.level % options.maze_count]
    _start_level(game, mazes[game.maze], options)
    return True
