"""What really moved each character in each tick: its controller's choice, or the game's rules.

Every array here is [tick, character].
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..engine.maze import tables_of
from ..engine.moves import CHARACTERS, DOWN, GHOSTS, LEFT, MOVE_NAMES, NEUTRAL, PACMAN, RIGHT, UP
from ..engine.state import NEVER, NO_REASON, eaten
from .board import bodies

if TYPE_CHECKING:
    from ..arena.replay import Replay

NO_CAUSE = -1  # nothing new happened: the character goes on along its corridor
_OPPOSITE = np.array([DOWN, LEFT, UP, RIGHT, NEUTRAL])
_MOVE_WORDS = np.array([name.lower() for name in MOVE_NAMES], object)
_IS_GHOST = np.arange(len(CHARACTERS)) != PACMAN


class Causes(NamedTuple):
    numbers: np.ndarray  # which of the texts applies, or NO_CAUSE
    texts: list[str]


class _Moves(NamedTuple):
    """What is known about each character's move."""

    asked: np.ndarray  # by its controller
    made: np.ndarray
    heading: np.ndarray  # before the move
    asked_back: np.ndarray  # it asked for the way that it came
    stood: np.ndarray  # it stayed on its node
    had_choice: np.ndarray


def reversals(states: np.ndarray) -> np.ndarray:
    """[tick]: whether the game turned the ghosts round."""
    latest = states["last_reversal"]  # the clock before that tick, or -1
    return (latest >= 0) & (latest == states["clock"] - 1)


def reversals_by_chance(states: np.ndarray) -> np.ndarray:
    return reversals(states) & ~states["power_pill_eaten"]


def causes(replay: "Replay") -> Causes:
    """The rules come last, because they override whatever was chosen."""
    words = _reasons(replay)
    events = _events(replay.states)
    if replay.requests is not None:
        moves = _moves(replay, replay.requests)
        remarks = _remarks(moves, has_reason=words != "")
        overruled = (remarks != "") | (events != "")
        words = _joined(words, remarks)
        words = np.where(words != "", words, _bare_choices(moves, _before(overruled)))
    words = np.where(events != "", events, words)
    texts = [text for text in dict.fromkeys(words.flat) if text]
    number_of = {text: number for number, text in enumerate(texts)} | {"": NO_CAUSE}
    return Causes(np.vectorize(number_of.get)(words), texts)


def _before(values: np.ndarray) -> np.ndarray:
    """Each tick's values from the tick before. The first tick has only its own."""
    return np.concatenate([values[:1], values[:-1]])


def _reasons(replay: "Replay") -> np.ndarray:
    """The controllers' own words, or "" where they gave none."""
    words = np.full(replay.reasons.shape, "", object)
    for who in range(len(CHARACTERS)):
        texts = replay.explanations["pacman" if who == PACMAN else "ghosts"]
        given = replay.reasons[:, who] != NO_REASON
        words[given, who] = [texts.get(reason, "") for reason in replay.reasons[given, who]]
    return words


def _events(states: np.ndarray) -> np.ndarray:
    """What the rules did to a character, whatever it asked for, or "". Later lines win."""
    words = np.full((len(states), len(CHARACTERS)), "", object)
    ghosts, pacman = words[:, :GHOSTS], words[:, PACMAN]
    lair_time = states["ghosts"]["lair_time"]
    died = eaten(states)[:, PACMAN]
    last_death = died & (states["lives"] == 0)

    under_way = _before(states["ghosts"]["last_move"]) != NEUTRAL
    ghosts[reversals(states)] = "held back while the others turn round"
    ghosts[reversals(states)[:, None] & under_way] = "turned round by a power pill"
    ghosts[reversals_by_chance(states)[:, None] & under_way] = "turned round by a chance reversal"
    ghosts[_before(lair_time) > 0] = "let out of the lair"
    ghosts[lair_time > 0] = "waits in the lair"
    ghosts[eaten(states)[:, :GHOSTS]] = "eaten, and sent to the lair"
    ghosts[died & ~last_death] = "sent back, as Pac-Man lost a life"
    pacman[died] = "caught, and put back at the start"
    pacman[last_death] = "caught, with no life left"
    words[states["level"] != _before(states["level"])] = "put at the start of a new level"
    ghosts[lair_time == NEVER] = "takes no part"
    return words


def _moves(replay: "Replay", asked: np.ndarray) -> _Moves:
    now = bodies(replay.states)
    before = _before(now)
    mazes, maze = tables_of(replay.mazes), _before(replay.states["maze"])[:, None]
    exits = mazes["nodes"]["exits"][maze, before["node"]]
    made, heading = now["last_move"], before["last_move"]
    stood = now["node"] == before["node"]
    stood[0] = made[0] == NEUTRAL  # the state before the first tick is not recorded
    at_choice = _contain(mazes["choices"][maze, before["node"]], heading)
    asked_back = _contain(exits, asked) & (asked == _OPPOSITE[heading])
    return _Moves(asked, made, heading, asked_back, stood, at_choice & ~stood)


def _contain(sets: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """A set of moves is held as bits."""
    return (sets >> moves) & 1 == 1


def _remarks(moves: _Moves, has_reason: np.ndarray) -> np.ndarray:
    """What became of each move that was not made as asked, or ""."""
    made = _MOVE_WORDS[moves.made]
    turned = moves.made != moves.heading
    outcome = np.where(turned, "the game picks " + made, "carries on " + made)
    outcome[moves.stood] = "stands still"
    remarks = np.full(made.shape, "", object)

    # To ask for no move is to carry on, which needs no remark if the controller says why.
    no_request = moves.asked == NEUTRAL
    drifted = no_request & moves.had_choice & (turned | ~has_reason)
    stuck = no_request & moves.stood & ~_IS_GHOST
    remarks[drifted | stuck] = "asks for no move, so " + outcome[drifted | stuck]

    refused = ~no_request & (moves.asked != moves.made)
    wall = refused & ~moves.asked_back
    remarks[refused] = "may not turn back, so " + outcome[refused]
    remarks[wall] = _MOVE_WORDS[moves.asked[wall]] + " is a wall, so " + outcome[wall]
    remarks[~no_request & moves.stood & _IS_GHOST] = "rests, as edible ghosts do every other tick"
    return remarks


def _bare_choices(moves: _Moves, just_overruled: np.ndarray) -> np.ndarray:
    """Words for a choice that comes with no reason, wherever the earlier words no longer hold."""
    turned_back = moves.made == _OPPOSITE[moves.heading]
    is_news = moves.had_choice | turned_back | just_overruled
    is_news[0] = True
    return np.where(is_news & (moves.asked != NEUTRAL), "chooses " + _MOVE_WORDS[moves.made], "")


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.where((first != "") & (second != ""), first + "; " + second, first + second)
