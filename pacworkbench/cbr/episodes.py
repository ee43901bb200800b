"""Finding a game's episodes: one for each cell that Pac-Man enters, or each choice of a ghost."""

from functools import cache
from typing import Annotated, Any

import numba
import numpy as np

from ..compiler.jit import compiled, entry_point
from ..compiler.records import copied, layout, numba_type
from ..engine.moves import GHOSTS, NEUTRAL, PACMAN, contains, onward
from ..engine.simulator import Workspace
from ..engine.state import Game
from ..engine.tables import MazeTables, is_cell
from ..engine.tick import needs_move
from ..players import Side

LETTERS = "URDL"  # an action is a string of these, one for each episode
NO_OUTCOME = -1  # she died, the level or the game ended, or a ghost was eaten or turned round
HORIZONS = {"pacman": 12, "ghosts": 2}  # episodes, which come to about as many cells
DISCOUNT = 0.85  # for each episode
DEATH = -500  # points


class Episode:
    state: Annotated[int, "i4"]  # the number of the one in which it began
    who: Annotated[int, "u1"]
    time: Annotated[int, "i4"]
    maze: Annotated[int, "u4"]  # its id
    cell: Annotated[int, "u2"]
    heading: Annotated[int, "u1"]
    move: Annotated[int, "u1"]  # NEUTRAL if none was made
    outcome: Annotated[int, "i2"]
    points: Annotated[int, "i4"]  # Pac-Man's
    died: Annotated[bool, "?"]  # whether she did


EPISODE = layout(Episode)


@compiled
def _begin(episode: Episode, states: Any, index: int, who: int, maze: MazeTables) -> None:
    body = states[index].pacman if who == PACMAN else states[index].ghosts[who]
    episode.state, episode.who, episode.maze = index, who, maze.id
    episode.cell, episode.heading = body.node, body.last_move
    episode.move, episode.outcome, episode.points, episode.died = NEUTRAL, NO_OUTCOME, 0, False


@compiled
def _scan_pacman(states: Any, mazes: Any, episodes: Any) -> int:
    """Going back to the cell just left starts no new episode."""
    count, is_open = 0, False
    for index in range(len(states)):
        state, before = states[index], states[max(index - 1, 0)]
        node = state.pacman.node
        moved_on = state.eaten[PACMAN] or state.level != before.level
        if is_open:
            episode = episodes[count - 1]
            episode.points += state.score - before.score
            episode.died, is_open = state.eaten[PACMAN], not moved_on
            if is_open and before.pacman.node == episode.cell != node:
                episode.move = state.pacman.last_move
        if not is_cell(mazes[state.maze], node) or (is_open and episodes[count - 1].cell == node):
            continue
        if is_open:
            episodes[count - 1].outcome = node
        _begin(episodes[count], states, index, PACMAN, mazes[state.maze])
        count, is_open = count + 1, True
    return count


@compiled
def _scan_ghost(states: Any, mazes: Any, episodes: Any, who: int) -> int:
    """An episode lasts until the ghost's next choice, or until the game interferes."""
    count, is_open = 0, False
    for index in range(len(states)):
        state, before = states[index], states[max(index - 1, 0)]
        ghost, maze = state.ghosts[who], mazes[state.maze]
        if is_open:
            episode = episodes[count - 1]
            episode.points += state.score - before.score
            episode.died = state.eaten[PACMAN]
            was_moved = state.eaten[PACMAN] or state.eaten[who] or state.level != before.level
            is_open = not (was_moved or state.last_reversal == before.clock)
            legal = onward(maze.nodes[episode.cell].exits, episode.heading) if is_open else 0
            if episode.state == index - 1 and contains(legal, ghost.last_move):
                episode.move = ghost.last_move
        if needs_move(ghost, maze):
            if is_open:
                episodes[count - 1].outcome = ghost.node
            _begin(episodes[count], states, index, who, maze)
            episodes[count].time = count
            count, is_open = count + 1, True
    return count


def _scan(states: Any, mazes: Any, episodes: Any, who: int) -> int:
    """Fill in one character's episodes, and count them."""
    if who == PACMAN:
        return _scan_pacman(states, mazes, episodes)
    return _scan_ghost(states, mazes, episodes, who)


@cache
def _compiled_scan(scale: int) -> Any:
    arrays = [numba_type(kind, scale)[::1] for kind in (Game, MazeTables, Episode)]
    signature = numba.int64(*arrays, numba.int64)
    return entry_point(_scan, signature, "the reader of episodes", __name__, scale)


def episodes_of(states: np.ndarray, workspace: Workspace, side: Side) -> np.ndarray:
    """A game's `Episode` records in which a move was made, one character after another."""
    states, room, found = np.ascontiguousarray(states), np.empty(len(states), EPISODE), []
    for who in [PACMAN] if side == "pacman" else range(GHOSTS):
        count = _compiled_scan(workspace.scale)(states, workspace.mazes, room, who)
        found.append(_without_unmade(copied(room[:count])))
    episodes = np.concatenate(found, dtype=EPISODE)
    if side == "pacman":
        episodes["time"] = np.arange(len(episodes))
    return episodes


def _without_unmade(episodes: np.ndarray) -> np.ndarray:
    """An episode with no move was cut short, so the one before it takes over its ending."""
    unmade = np.flatnonzero(episodes["move"] == NEUTRAL)
    last = unmade[(unmade > 0) & (episodes["outcome"][unmade - 1] != NO_OUTCOME)]
    episodes["outcome"][last - 1] = NO_OUTCOME
    episodes["died"][last - 1] = episodes["died"][last]
    return np.delete(episodes, unmade)


def what_followed(episodes: Any, side: Side = "pacman") -> np.ndarray:
    """Each episode's discounted points within the horizon and the life, less for a death.

    For the ghosts it is the negative of that, so that more is better for either side.
    """
    rewards = episodes["points"] + float(DEATH) * episodes["died"]
    goes_on, total = episodes["outcome"] != NO_OUTCOME, rewards
    for _ in range(HORIZONS[side] - 1):
        total = rewards + DISCOUNT * goes_on * np.append(total[1:], 0)
    return total if side == "pacman" else 0 - total
