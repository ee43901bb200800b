"""From replays to a case base. Each episode is already a reactive case."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..arena.pairing import Pairing
from ..engine.rules import Rules, RulesLike
from ..engine.simulator import Workspace
from ..engine.state import NO_REASON
from ..errors import InputError, each, unknown
from ..players import OTHER_SIDE, ControllerLike, Side
from ..progress import stop_if_checking
from .conditions import Attributes, Describer, checked_attributes
from .episodes import LETTERS, episodes_of, what_followed
from .files import OWN

if TYPE_CHECKING:
    from ..arena.replay import Replay


def _rules_of(replay: "Replay", given: Rules | None, side: Side) -> Rules:
    """The rules decide what a character could see, so they are never guessed."""
    if replay.setup:
        recorded = replay.setup.rules
        if given and _sight(given, side) != _sight(recorded, side):
            raise InputError(
                f"rules: a replay was recorded with another sight ({recorded.describe()}); "
                "give rules only for replays that have no notes"
            )
        return recorded
    if given is None:
        raise InputError(
            "rules: a replay without notes, such as the Java framework's, does not say what "
            'the teacher could see; give rules="classic" for full sight or "cig2017" for line sight'
        )
    if given.fruit:
        raise InputError("rules: they have fruit, which a replay without notes does not record")
    return given


def _sight(rules: Rules, side: Side) -> tuple[str, int]:
    sight = rules.sight_of(side)
    return sight, 0 if sight == "full" else rules.sight_limit


def _checked_side(side: Any) -> Side:
    if side not in list(OTHER_SIDE):
        raise unknown("side", side, OTHER_SIDE)
    return side


def acquire(
    replays: Iterable["Replay"],
    *,
    side: Side = "pacman",
    attributes: Attributes | None = None,
    rules: RulesLike | None = None,
) -> pd.DataFrame:
    """A reactive case base: a row for each cell that Pac-Man entered, or each choice of a ghost.

    The conditions are what that character could see. `attributes` adds your own, each a function
    from a view to a number. Give `rules` for replays that do not record theirs.
    """
    given = None if rules is None else Rules.of(rules)
    describer = Describer(_checked_side(side), checked_attributes(attributes, side))
    games = []
    for replay in each(replays):  # one at a time, since they are large
        if not hasattr(replay, "states"):
            raise InputError(f"replays: expected Replay objects, not {replay!r}; see Replay.load")
        workspace = Workspace(_rules_of(replay, given, side), mazes=replay.mazes)
        episodes = episodes_of(replay.states, workspace, side)
        ours, own = describer(replay.states, workspace, episodes["state"], episodes["who"])
        # The choice in a state is recorded with the next one, so the last has none.
        reasons = np.pad(replay.reasons[1:], ((0, 1), (0, 0)), constant_values=NO_REASON)
        games.append((episodes, ours, own, reasons[episodes["state"], episodes["who"]]))
    if not sum(len(episodes) for episodes, *_ in games):
        idle = "Pac-Man never leaves a cell" if side == "pacman" else "no ghost has a choice"
        cause = f"{idle} in them" if games else "there are none"
        raise InputError(f"replays: {cause}, so there are no episodes")
    return _table(games, describer)


def _table(games: list[Any], describer: Describer) -> pd.DataFrame:
    episodes, ours, own, reasons = map(np.concatenate, zip(*games, strict=True))
    for name, values in zip(describer.attributes, own.T, strict=True):
        if not np.isfinite(values).all():
            raise InputError(f"attributes: {name} gave NaN or infinity; return pw.UNKNOWN instead")
    own_columns = [values.astype(int) if _are_whole(values) else values for values in own.T]
    is_team = describer.side == "ghosts"
    columns: dict[str, Any] = {
        "game": np.arange(len(games), dtype="i4").repeat([len(game[0]) for game in games]),
        "time": episodes["time"],
        "maze": episodes["maze"],
        "state": episodes["cell"].astype("i2"),
        "cell": episodes["cell"].astype("i2"),
        **({"heading": episodes["heading"]} if is_team else {}),
        **dict(zip(describer.names, [*ours.T, *own_columns], strict=True)),
        "action": pd.Categorical.from_codes(episodes["move"], pd.Index(list(LETTERS))),
        **{name: episodes[name] for name in ("outcome", "points", "died")},
        "followed": what_followed(episodes, describer.side),
        "reason": reasons.astype("i4"),
    }
    if describer.attributes:
        listed = pd.Index([" ".join(describer.attributes)])
        columns[OWN] = pd.Categorical.from_codes(np.zeros(len(episodes), np.int8), listed)
    return pd.DataFrame(columns)


def _are_whole(values: np.ndarray) -> bool:
    return bool((values % 1 == 0).all() and abs(values).max() < 2**53)


def observe(
    pacman: ControllerLike,
    ghosts: ControllerLike,
    seeds: Iterable[int],
    *,
    side: Side = "pacman",
    attributes: Attributes | None = None,
    rules: RulesLike = "cig2017",
) -> pd.DataFrame:
    """Record a game of a Pac-Man and ghosts for each seed, and acquire one side's cases."""
    if not isinstance(seeds, Iterable):
        raise InputError(f"seeds: give one for each game, such as range({seeds!r})")
    pairing = Pairing(pacman, ghosts, rules)
    checked_attributes(attributes, _checked_side(side))
    stop_if_checking()
    return acquire(pairing.record_each(seeds, explain=False), side=side, attributes=attributes)
