"""Ms. Pac-Man's three-state machine of Miranda and Peinado, section 3."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from ..compiler.jit import compiled
from ..engine.moves import GHOSTS, PACMAN, UNKNOWN
from ..engine.pill_search import count_in_sight, is_nearing_pill
from ..engine.view import View
from ..errors import InputError, Integer, Number, Settings, each
from ..ga.spaces import Reals
from .controller import REGISTRY, Behaviour, Controller

if TYPE_CHECKING:
    from ..arena.replay import Replay

STATES = ("Pilling", "Ghosting", "Runaway")
PILLING, GHOSTING, RUNAWAY = range(len(STATES))
THRESHOLDS = ("edible_distance", "hunter_distance", "edible_time", "pills")
# The genes are the thresholds, then the two readings.
EDIBLE_DISTANCE, HUNTER_DISTANCE, EDIBLE_TIME, PILLS, PILL_RADIUS, USE_EDIBLE_TIME = range(6)

PillRadius = Annotated[Integer, Field(ge=0)] | None


@compiled
def state_machine(view: View) -> int:
    node, distance, edible_time = UNKNOWN, 2**30, 0
    for number in range(GHOSTS):
        ghost = view.ghost(number)
        if ghost.visible and ghost.lair_time == 0 and view.distance_to(ghost.node) < distance:
            node = ghost.node
            distance = view.distance_to(ghost.node)
            edible_time = ghost.edible_time
    genes = view.genes
    if node != UNKNOWN and edible_time == 0:
        if distance < genes[HUNTER_DISTANCE] and _few_pills_near(view):
            view.explain(RUNAWAY)
            return view.away_from(node)
    elif node != UNKNOWN and distance < genes[EDIBLE_DISTANCE]:
        worth_it = edible_time >= genes[EDIBLE_TIME] or not genes[USE_EDIBLE_TIME]
        if worth_it and _few_pills_near(view):
            view.explain(GHOSTING)
            return view.towards(node)
    view.explain(PILLING)
    return _towards_nearest_pill(view)


@compiled
def _pill_distance(view: View, rank: int) -> int:
    """How far the place of her `rank`th nearest pill is, eaten or not."""
    return view.distance_to(view.maze.pill_nodes[view.maze.pills_by_distance[view.node, rank]])


@compiled
def _few_pills_near(view: View) -> bool:
    """Whether the pills seen within the radius are fewer than the threshold."""
    limit, radius = view.genes[PILLS], view.genes[PILL_RADIUS]
    if limit <= 0:
        return False
    if limit > view.pills_left + view.power_pills_left:
        return True
    if limit >= 1 and _pill_distance(view, int(limit) - 1) > radius:
        return True  # there was never room for that many
    return count_in_sight(view, _places_within(view, radius)) < limit


@compiled
def _places_within(view: View, radius: float) -> int:
    """How many pills' places are that near, by bisection."""
    low, high = 0, view.maze.pill_count + view.maze.power_pill_count
    if _pill_distance(view, high - 1) <= radius:
        return high
    while low < high:
        middle = (low + high) // 2
        if _pill_distance(view, middle) <= radius:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def _towards_nearest_pill(view: View) -> int:
    """Between pills equally near, the first direction clockwise from the top."""
    one_way = is_nearing_pill(view, True) and not view.is_junction(view.node)
    target = view.nearest_pill()
    if target == UNKNOWN:
        return view.legal_moves[0]
    maze = view.maze
    move = view.towards(target)
    nearest = view.distance_to(target)
    for rank in range(0 if one_way else maze.pill_count + maze.power_pill_count):
        if _pill_distance(view, rank) > nearest:
            break
        pill = maze.pills_by_distance[view.node, rank]
        if view.sees_pill_number(pill):
            move = min(move, view.towards(maze.pill_nodes[pill]))
    return move


class _Thresholds(Settings):
    edible_distance: Number
    hunter_distance: Number
    edible_time: Number
    pills: Number


class _Options(Settings):
    pill_radius: PillRadius
    use_edible_time: bool


class StateMachine(Controller):
    """A Pac-Man who eats pills, unless few are near and the closest ghost is close enough.

    She runs from a hunter nearer than `hunter_distance`, and chases an edible ghost nearer than
    `edible_distance` with at least `edible_time` left. Few means under `pills` within
    `pill_radius` steps, or in the whole maze if that is None.
    """

    BEHAVIOUR = Behaviour("pacman", state_machine, reasons=STATES)
    OPTIONS = _Options

    def __init__(
        self,
        edible_distance: float,
        hunter_distance: float,
        edible_time: float,
        pills: float,
        *,
        pill_radius: int | None = 40,
        use_edible_time: bool = True,
        name: str = "state_machine",
    ) -> None:
        super().__init__(
            name, self.BEHAVIOUR, pill_radius=pill_radius, use_edible_time=use_edible_time
        )
        given = (edible_distance, hunter_distance, edible_time, pills)
        thresholds = _Thresholds(**dict(zip(THRESHOLDS, given, strict=True)))
        values = [value for _, value in (*thresholds, *self.options)]
        self.genes = np.array([np.inf if value is None else value for value in values], float)

    @property
    def space(self) -> Reals:
        """Thresholds from 0 to 100."""
        return Reals(len(THRESHOLDS), 0, 100)

    @property
    def gene_type(self) -> np.dtype:
        return np.dtype([(name, "f8") for name in THRESHOLDS])

    @property
    def thresholds(self) -> dict[str, float]:
        return self.gene_values

    def remade(self, name: str, options: dict[str, Any]) -> Self:
        return type(self)(*self.genome, name=name, **options)

    def content(self, path: Path) -> dict[str, Any]:
        return {"options": self.thresholds | dict(self.options)}

    @classmethod
    def from_content(cls, content: dict[str, Any], path: Path) -> Controller:
        return cls(**content["options"])

    @staticmethod
    def usage(replays: Iterable["Replay"]) -> pd.DataFrame:
        """A row a state: the ticks spent in it, and how often it gave way to each other state."""
        size = len(STATES)
        ticks, changes = np.zeros(size, int), np.zeros(size**2, int)
        for replay in each(replays):
            said = replay.explanations["pacman"]
            if not said or not said.items() <= dict(enumerate(STATES)).items():
                raise InputError("replays should be of games with a StateMachine as Pac-Man")
            states = replay.reasons[:, PACMAN]
            ticks += np.bincount(states, minlength=size)
            changed = (states[:-1] * size + states[1:])[states[:-1] != states[1:]]
            changes += np.bincount(changed, minlength=size**2)
        to = {
            f"to_{s.lower()}": n for s, n in zip(STATES, changes.reshape(size, -1).T, strict=True)
        }
        share = 100 * ticks / max(ticks.sum(), 1)
        return pd.DataFrame({"state": STATES, "ticks": ticks, "time_percent": share, **to})


# The champion of notebooks/fsm_factorial.ipynb, run with this class's default options.
# Rounding thresholds up changes no move.
REGISTRY["pacman"]["evolved_machine"] = StateMachine(79, 5, 9, 70, name="evolved_machine")
