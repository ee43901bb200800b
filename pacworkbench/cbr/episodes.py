"""From replays to episodes, one for each cell entered. Each is already a reactive case."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import numba
import numpy as np
import pandas as pd

from ..arena.pairing import Pairing
from ..compiler.jit import entry_point
from ..compiler.records import copied, copy_record, layout, numba_type, spanned
from ..engine.maze import Maze
from ..engine.moves import NEUTRAL, PACMAN
from ..engine.rules import Rules, RulesLike
from ..engine.simulator import Simulator, Workspace
from ..engine.state import NO_REASON, REAL, Game
from ..engine.tables import is_cell
from ..engine.view import view_of
from ..errors import InputError, each
from ..players import ControllerLike
from ..progress import stop_if_checking
from .attributes import ATTRIBUTES, COUNT, describe

if TYPE_CHECKING:
    from ..arena.replay import Replay

LETTERS = "URDL"  # an action is a string of these, one for each cell
NO_OUTCOME = -1  # she died, or the level or the game ended
HORIZON = 12  # cells
DISCOUNT = 0.85  # for each cell
DEATH = -500  # points


class Episode:
    tick: Annotated[int, "i4"]
    maze: Annotated[int, "u4"]  # its id
    cell: Annotated[int, "u2"]
    conditions: Annotated[Any, ("u1", COUNT)]
    move: Annotated[int, "u1"]
    outcome: Annotated[int, "i2"]
    points: Annotated[int, "i4"]
    died: Annotated[bool, "?"]


EPISODE = layout(Episode)


def _scan(states: Any, simulators: Any, episodes: Any, separately: bool) -> int:
    """Fill in episodes and count them. Going back to the cell just left starts no new one."""
    count, is_open, simulator = 0, False, simulators[0]
    mazes = spanned(simulator.mazes)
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
        copy_record(simulator.match.game, state)
        episode = episodes[count]
        describe(view_of(simulator, simulator.match, REAL, PACMAN, PACMAN), episode.conditions)
        episode.tick = index + 1
        episode.maze = mazes[state.maze].id
        episode.cell = node
        episode.move, episode.outcome, episode.points, episode.died = NEUTRAL, NO_OUTCOME, 0, False
        count, is_open = count + 1, not separately
    return count


@cache
def _compiled_scan(scale: int) -> Any:
    arrays = [numba_type(kind, scale)[::1] for kind in (Game, Simulator, Episode)]
    signature = numba.int64(*arrays, numba.bool_)
    return entry_point(_scan, signature, "the reader of episodes", __name__, scale)


def scan(
    states: np.ndarray, rules: Rules, mazes: tuple[Maze, ...] = (), *, separately: bool = False
) -> np.ndarray:
    """`Episode` records, including any in which she never left the cell.

    With `separately`, the states are not one game, and each that is on a cell gives a record.
    """
    episodes = np.empty(len(states), EPISODE)
    workspace = Workspace(rules, mazes=mazes)
    arguments = (np.ascontiguousarray(states), workspace.simulators, episodes, separately)
    return copied(episodes[: _compiled_scan(workspace.scale)(*arguments)])


def what_followed(episodes: Any) -> np.ndarray:
    """Each episode's discounted points within the horizon and the life, less for a death."""
    rewards = episodes["points"] + float(DEATH) * episodes["died"]
    goes_on, total = episodes["outcome"] != NO_OUTCOME, rewards
    for _ in range(HORIZON - 1):
        total = rewards + DISCOUNT * goes_on * np.append(total[1:], 0)
    return total


def _rules_of(replay: "Replay", given: Rules | None) -> Rules:
    """The rules decide what Pac-Man could see, so they are never guessed."""
    if replay.setup:
        recorded = replay.setup.rules
        if given and _sight(given) != _sight(recorded):
            raise InputError(
                f"rules: a replay was recorded with another sight ({recorded.describe()}); "
                "give rules only for replays that have no notes"
            )
        return recorded
    if given is None:
        raise InputError(
            "rules: a replay without notes, such as the Java framework's, does not say what "
            'Pac-Man could see; give rules="classic" for full sight or "cig2017" for line sight'
        )
    if given.fruit:
        raise InputError("rules: they have fruit, which a replay without notes does not record")
    return given


def _sight(rules: Rules) -> tuple[str, int]:
    return rules.pacman_sight, 0 if rules.pacman_sight == "full" else rules.sight_limit


def acquire(replays: Iterable["Replay"], *, rules: RulesLike | None = None) -> pd.DataFrame:
    """A row for each cell entered: a reactive case base. The replays are read one at a time.

    The conditions are what Pac-Man could see. Give `rules` for replays that do not record theirs.
    """
    given = None if rules is None else Rules.of(rules)
    games, reasons = [], []
    for replay in each(replays):
        if not hasattr(replay, "states"):
            raise InputError(f"replays: expected Replay objects, not {replay!r}; see Replay.load")
        episodes = scan(replay.states, _rules_of(replay, given), replay.mazes)
        # An episode with no move was cut short, so the one before it takes over its ending.
        unmade = np.flatnonzero(episodes["move"] == NEUTRAL)
        last = unmade[(unmade > 0) & (episodes["outcome"][unmade - 1] != NO_OUTCOME)]
        episodes["outcome"][last - 1] = NO_OUTCOME
        episodes["died"][last - 1] = episodes["died"][last]
        games.append(np.delete(episodes, unmade))
        reasons.append(np.append(replay.reasons[:, PACMAN], NO_REASON)[games[-1]["tick"]])
    if not sum(map(len, games)):
        cause = "Pac-Man never leaves a cell in them" if games else "there are none"
        raise InputError(f"replays: {cause}, so there are no episodes")
    episodes = np.concatenate(games)
    lengths = [len(game) for game in games]
    columns: dict[str, Any] = {
        "game": np.arange(len(games), dtype="i4").repeat(lengths),
        "time": np.concatenate([np.arange(length, dtype="i4") for length in lengths]),
        "maze": episodes["maze"],
        "state": episodes["cell"].astype("i2"),
        "cell": episodes["cell"].astype("i2"),
        **dict(zip(ATTRIBUTES, episodes["conditions"].T, strict=True)),
        "action": pd.Categorical.from_codes(episodes["move"], pd.Index(list(LETTERS))),
        **{name: episodes[name] for name in ("outcome", "points", "died")},
        "followed": what_followed(episodes),
        "reason": np.concatenate(reasons).astype("i4"),
    }
    return pd.DataFrame(columns)


def observe(
    teacher: ControllerLike,
    ghosts: ControllerLike,
    seeds: Iterable[int],
    *,
    rules: RulesLike = "cig2017",
) -> pd.DataFrame:
    """Record a game for each seed, and acquire their cases."""
    pairing = Pairing(teacher, ghosts, rules)
    stop_if_checking()
    return acquire(pairing.record_each(seeds, explain=False))
