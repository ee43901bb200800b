"""The ghosts' case base of Garduño Hernández (2017), sections 4.1 and 4.2.3."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..compiler.jit import compiled
from ..engine.moves import (
    BLINKY,
    GHOSTS,
    MOVES,
    NEUTRAL,
    PACMAN,
    UNKNOWN,
    Move,
    contains,
    count,
    opposite,
)
from ..engine.state import NO_REASON, Agent
from ..engine.tick import FLASH_TIME
from ..engine.view import View
from ..errors import InputError, Settings, each
from ..ga.spaces import Choices
from ..storage.files import to_read, to_write
from .controller import REGISTRY, Behaviour, Genetic
from .rule_notation import (
    ACTORS,
    CASES,
    ENVIRONMENTS,
    STATES,
    format_rule,
    format_rules,
    parse_rules,
)

if TYPE_CHECKING:
    from ..arena.replay import Replay

HUNTED, HUNTER, FLASH = map(STATES.index, ("Hunted", "Hunter", "Flash"))
SEES_PACMAN, SEES_POWER_PILL = map(ACTORS.index, ("PacMan", "PowerPill"))
SEES_GHOST = tuple(map(ACTORS.index, STATES))  # by that ghost's state
LAST_SEEN, SEEN_IN_LEVEL = range(2)  # what a ghost remembers of Pac-Man
# A rule explains itself by its number; the special cases follow on.
SPECIAL_CASES = ("no actor: heads for her last seen place", "no actor: moves at random")
FOLLOWS, WANDERS = range(len(CASES), len(CASES) + len(SPECIAL_CASES))
_SHAPE = (len(ENVIRONMENTS), len(ACTORS), len(STATES))
_FEWEST_EXITS = int(ENVIRONMENTS[0])


class _Readings(Settings):
    """Other ways to read section 4.2.3."""

    shared_sighting: bool = False
    random_if_illegal: bool = False
    looks_only_at_choices: bool = False


SHARED_SIGHTING, RANDOM_IF_ILLEGAL, LOOKS_ONLY_AT_CHOICES = range(0, 6, 2)  # in `view.data`


@compiled
def rule_table(view: View) -> int:
    pacman = view.pacman
    if pacman.visible and (view.needs_move or not view.data[LOOKS_ONLY_AT_CHOICES]):
        sighting = _keeper_of_sightings(view).memory
        sighting[LAST_SEEN], sighting[SEEN_IN_LEVEL] = pacman.node, view.level
    _show_last_sighting(view)
    if not view.needs_move:  # in a corridor any request comes to following it
        return NEUTRAL
    actor, state = actor_in_sight(view), state_of(view.edible_time)
    if actor == UNKNOWN:
        sighting = _keeper_of_sightings(view).memory
        if state == HUNTER and sighting[SEEN_IN_LEVEL] == view.level:
            view.explain(FOLLOWS)
            return view.towards(sighting[LAST_SEEN])
        view.explain(WANDERS)
        return view.random_onward()
    environment = environment_of(view)
    rule = ((view.last_move * _SHAPE[0] + environment) * _SHAPE[1] + actor) * _SHAPE[2] + state
    view.explain(rule)
    move = int(view.genes[rule])
    if view.data[RANDOM_IF_ILLEGAL] and not contains(view.legal_set, move):
        return view.random_onward()
    return move


@compiled
def _show_last_sighting(view: View) -> None:
    if view._is_recorded:
        sighting = _keeper_of_sightings(view).memory
        if sighting[SEEN_IN_LEVEL] == view.level:
            view.suspect(PACMAN, sighting[LAST_SEEN])


@compiled
def _keeper_of_sightings(view: View) -> Agent:
    """A team that shares it uses Blinky's memory, which the competition's rules would forbid."""
    return view._match.agents[BLINKY if view.data[SHARED_SIGHTING] else view.me]


@compiled
def environment_of(view: View) -> int:
    return max(count(view.exits) - _FEWEST_EXITS, 0)


@compiled
def state_of(edible_time: int) -> int:
    return HUNTER if edible_time == 0 else FLASH if edible_time < FLASH_TIME else HUNTED


@compiled
def actor_in_sight(view: View) -> int:
    """The first actor in sight, or UNKNOWN."""
    if view.pacman.visible:
        return SEES_PACMAN
    for number in range(view.power_pill_count):
        if view.sees_pill(view.power_pill_node(number)):
            return SEES_POWER_PILL
    for number in range(GHOSTS):
        ghost = view.ghost(number)
        if number != view.me and ghost.visible:
            return SEES_GHOST[state_of(ghost.edible_time)]
    return UNKNOWN


def is_rule_file(path: Path) -> bool:
    """Whether a file is anything but a controller's JSON."""
    return not re.match(rb'\s*{\s*"', path.read_bytes())


class RuleTable(Genetic):
    """A ghost team whose four members all retrieve their moves from the same 225 rules.

    The options are other readings of the thesis, and are all off by default.
    shared_sighting: the team has one "last seen" position, and so breaks partial sight.
    random_if_illegal: a rule's illegal move becomes a random one, not straight on.
    looks_only_at_choices: a ghost does not notice Pac-Man from a corridor.
    """

    BEHAVIOUR = Behaviour("ghosts", rule_table, every_tick=True, waits_for_news=True)
    OPTIONS = _Readings
    # The moves that the thesis's mutation may give each rule: any but turning back.
    ALLOWED_MOVES = np.array([[move != opposite(Move[case[0]]) for move in Move] for case in CASES])

    def __init__(self, moves: ArrayLike, name: str = "rule_table", **options: bool) -> None:
        """`moves` holds one `Move` for each row of `to_frame()`."""
        genes = np.asarray(moves)
        if genes.shape != (len(CASES),) or not np.isin(genes, range(MOVES)).all():
            raise InputError(f"moves should be {len(CASES)} whole numbers from 0 to {MOVES - 1}")
        super().__init__(genes, name, **options)

    @property
    def shares_sight(self) -> bool:
        return self.options.shared_sighting

    @property
    def is_only_rules(self) -> bool:
        """Whether a file of rules can hold all of it."""
        return self.options == _Readings()

    @property
    def space(self) -> Choices:
        return Choices(len(CASES), MOVES, self.ALLOWED_MOVES)

    @classmethod
    def random(cls, seed: int, **options: bool) -> "RuleTable":
        moves = np.random.default_rng(seed).integers(MOVES, size=len(CASES))
        return cls(moves, "random_table", **options)

    @classmethod
    def load(cls, path: str | PathLike[str], name: str | None = None, **code: Any) -> Self:
        """Read a file of rules such as `{UP,2,Hunted,Hunter;DOWN}`, in any order."""
        path = to_read(path)
        if not is_rule_file(path):
            return super().load(path, name)
        moves = parse_rules(path.read_text("utf-8-sig", "replace"), str(path))
        return cls(moves, name or path.stem)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file of rules, unless its name ends in .json."""
        if Path(path).suffix == ".json":
            super().save(path)
        elif self.is_only_rules:
            to_write(path).write_text(format_rules(self.genes), "utf-8", newline="\n")
        else:
            raise InputError(f"{path}: a file of rules would lose the table's options; use .json")

    def to_frame(self, replays: Iterable["Replay"] | None = None) -> pd.DataFrame:
        """A row a rule. Given replays of this table, `fired` counts each rule's uses in them."""
        frame = pd.DataFrame(CASES, columns=["direction", "environment", "actor", "state"])
        frame = frame.astype({"environment": int}).rename_axis("rule")
        frame["move"] = [Move(move).name for move in self.genes]
        if replays is not None:
            frame["fired"] = sum(map(self._firings, each(replays)), np.zeros(len(CASES), int))
        return frame

    def explain(self, reason: int) -> str:
        if reason == FOLLOWS and self.shares_sight:
            return "no actor: heads for where any ghost last saw her"
        if reason >= len(CASES):
            return SPECIAL_CASES[reason - len(CASES)]
        return format_rule(CASES[reason], Move(int(self.genes[reason])).name)

    def _firings(self, replay: "Replay") -> np.ndarray:
        explained = replay.explanations["ghosts"].items()
        if replay.setup is None or any(text != self.explain(rule) for rule, text in explained):
            raise InputError("replays should be of games with this table as the ghosts")
        rules = replay.reasons[:, :GHOSTS]
        return np.bincount(rules[rules != NO_REASON], minlength=len(CASES))[: len(CASES)]

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=10)


# The champion of notebooks/thesis_budget.ipynb with its default parameters.
REGISTRY["ghosts"]["evolved_table"] = RuleTable.load(
    Path(__file__).with_name("evolved_table.rules")
)
