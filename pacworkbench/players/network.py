"""The neural hybrid of the thesis's section 6.2.2: a small network scores each legal move."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ..compiler.jit import compiled
from ..engine.moves import GHOSTS, MOVE_NAMES, NEUTRAL, UNKNOWN, contains, count, onward
from ..engine.tables import best_move
from ..engine.view import View
from ..errors import Integer, Settings
from ..ga.spaces import Reals
from .controller import CHAMPIONS, REGISTRY, Behaviour, Genetic
from .tracking import (
    ARRIVES,
    BOUND_FOR,
    PACMAN_CLOCK,
    PACMAN_MOVE,
    PACMAN_NODE,
    VISITED,
    announce,
    keep_track,
    look_at_power_pills,
    nearest_power_pill,
)

# What differs from move to move, then what is the same for all. docs/beyond.md explains each.
MOVE_FEATURES = (
    *("chase", "chase_cold", "chase_edible", "chase_near_power", "cut_off", "cut_off_covered"),
    *("lead", "side_covered", "crowding", "same_junction", "unvisited", "straight_on", "length"),
    *("guard_power", "end_x", "end_y", "noise"),
)
FEATURES = (
    *MOVE_FEATURES,
    *(
        "edible",
        "four_exits",
        "sees_pacman",
        "freshness",
        "closeness",
        "near_power",
        "rank",
        "bias",
    ),
)
MESSAGES, BRAINS, HIDDEN = 0, 2, 4  # in the data
_INPUTS, _MOVE_INPUTS = len(FEATURES), len(MOVE_FEATURES)
_LIMIT = 4.0  # of a weight


@compiled
def network(view: View) -> int:
    talks = view.data[MESSAGES] > 0
    keep_track(view, talks)
    if not view.needs_move:
        return NEUTRAL
    look_at_power_pills(view)
    situation = _situation(view)
    best, highest = NEUTRAL, -np.inf
    for move in view.legal_moves:
        score = _score(view, _features(view, move, situation))
        if score > highest:
            best, highest = move, score
    view.explain(best)
    announce(view, best, talks)
    return best


@compiled
def _score(view: View, features: Any) -> float:
    """A weighted sum of the move's features, and of a layer of rectified units over them all."""
    weights, hidden = view.genes, view.data[HIDDEN]
    at = view.me % view.data[BRAINS] * (_MOVE_INPUTS + hidden * (_INPUTS + 1))
    score = 0.0
    for number in range(_MOVE_INPUTS):
        score += weights[at + number] * features[number]
    for unit in range(hidden):
        first, total = at + _MOVE_INPUTS + unit * (_INPUTS + 1), 0.0
        for number in range(_INPUTS):
            total += weights[first + number] * features[number]
        score += weights[first + _INPUTS] * max(total, 0.0) / _LIMIT
    return score


@compiled
def _near(distance: float, half: float) -> float:
    """1 at no distance, a half at `half`, and on down to 0."""
    return half / (half + distance)


@compiled
def _squash(value: float, half: float) -> float:
    return value / (half + abs(value))


@compiled
def _way_round(view: View, move: int, target: int) -> int:
    """The steps to a node for a ghost that takes `move` and cannot turn back."""
    end, steps, arriving = view.corridor(view.node, move)
    direct = 1 + view.distance(view.neighbour(view.node, move), target)
    if direct <= steps and direct + view.distance(target, end) == steps:
        return direct
    onwards = onward(view.maze.nodes[end].exits, arriving)
    after = view.neighbour(end, best_move(view.maze, end, onwards, target, 1))
    return steps + 1 + view.distance(after, target)


@compiled
def _side(view: View, her: int, node: int) -> int:
    """Her exit that leads towards a node."""
    return best_move(view.maze, her, view.maze.nodes[her].exits, node, 1)


@compiled
def _situation(view: View) -> Any:
    memory, now = view.memory, view.clock
    her, age = memory[PACMAN_NODE], now - memory[PACMAN_CLOCK]
    ahead = view.corridor(her, memory[PACMAN_MOVE])[0]
    mine = view.distance_to(her)
    rank = 0
    covered = 0
    ahead_covered = False
    for ghost in range(GHOSTS):
        if ghost != view.me:
            end = memory[BOUND_FOR + ghost]
            left = max(memory[ARRIVES + ghost] - now, 0)
            seen = view.ghost(ghost)
            if seen.visible and seen.lair_time == 0:
                end, left = seen.node, 0
            if left + view.distance(end, her) < mine:
                rank, covered = rank + 1, covered | 1 << _side(view, her, end)
            ahead_covered |= left + view.distance(end, ahead) < view.distance_to(ahead)
    power = nearest_power_pill(view, her)
    near_power = 0.0 if power == UNKNOWN else _near(view.distance(her, power), 15)
    return her, ahead, power, covered, ahead_covered, _near(age, 40), near_power, rank


@compiled
def _features(view: View, move: int, situation: Any) -> Any:
    her, ahead, power, covered, ahead_covered, fresh, near_power, rank = situation
    memory, now = view.memory, view.clock
    end, steps, _ = view.corridor(view.node, move)
    edible = _squash(view.edible_time, 15)
    hunting = 1 - edible
    closeness = _near(view.distance_to(her), 30)
    chase = _squash(view.distance_to(her) - _way_round(view, move, her), 16)
    cut_off = _squash(view.distance_to(ahead) - _way_round(view, move, ahead), 16)
    crowding = same_junction = 0.0
    for ghost in range(GHOSTS):
        if ghost != view.me:
            apart = view.distance(end, memory[BOUND_FOR + ghost])
            crowding = crowding + _near(apart, 20)
            same_junction = same_junction + (apart == 0)
    guard = 0.0
    if power != UNKNOWN:
        guard = _squash(view.distance_to(power) - _way_round(view, move, power), 16)
    (x, y) = view.position(end)
    (middle_x, middle_y) = view.position(view.start_of(view.me))
    return (
        chase * hunting * fresh,
        chase * hunting * (1 - fresh),
        chase * edible,
        chase * hunting * near_power,
        cut_off * hunting * fresh * (not ahead_covered),
        cut_off * hunting * fresh * ahead_covered,
        _squash(view.distance(her, end) - steps, 16) * fresh,
        contains(covered, _side(view, her, end)) * fresh,
        crowding,
        same_junction,
        _squash(max(now - view.notepad[VISITED, end], 0), 100),
        1.0 * (move == view.last_move),
        _squash(steps, 30),
        guard * hunting,
        _squash(abs(x - middle_x), 40),
        _squash(y - middle_y, 40),
        view.random() - 0.5,
        edible,
        count(view.exits) - 3.0,
        1.0 * view.pacman.visible,
        fresh,
        closeness,
        near_power,
        rank / 3,
        1.0,
    )


class _Options(Settings):
    messages: bool = True
    brains: Literal[1, 4] = 1
    hidden: Annotated[Integer, Field(ge=0, le=64)] = 4


class NetworkGhosts(Genetic):
    """Four ghosts with one network, or one each. With no `hidden` units it is a linear scorer."""

    BEHAVIOUR = Behaviour(
        "ghosts",
        network,
        every_tick=True,
        notepad_rows=2,
        reasons=tuple(f"scores {name} highest" for name in MOVE_NAMES),
    )
    OPTIONS = _Options

    @property
    def space(self) -> Reals:
        size = _MOVE_INPUTS + self.options.hidden * (_INPUTS + 1)
        return Reals(self.options.brains * size, -_LIMIT, _LIMIT)


# The champion of notebooks/ghosts_beyond.ipynb with parameters/full/.
REGISTRY["ghosts"]["champion"] = NetworkGhosts.load(CHAMPIONS / "ghosts.json", "champion")
