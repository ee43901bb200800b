"""Information-set Monte Carlo tree search for Pac-Man (Cowling, Powley and Whitehouse, 2012).

Each simulation draws the unseen ghosts from her belief. All share one tree, whose edges are her
choices from junction to junction.
"""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from ..compiler.jit import compiled
from ..engine.moves import DIRECTIONS, GHOSTS, MOVE_NAMES, NEUTRAL, PACMAN, UNKNOWN, opposite
from ..engine.tables import FAR, NODES
from ..engine.tick import EDIBLE_TIMES, GHOST_POINTS, PILL_POINTS
from ..engine.view import View, imagined_view
from ..errors import Count, Settings
from ..ga.spaces import Reals
from . import belief
from .belief import ALERT_TICKS, MULTIPLIER, SEEN_AT, SEEN_ON
from .controller import CHAMPIONS, REGISTRY, Behaviour, Genetic
from .search_weights import WEIGHTS, weights_of

# Rows of the notepad, by tree node. A node's children are four in a row, one for each direction.
VISITS, TOTAL, CHILDREN = 2, 3, 4
_TREE_NODES = NODES.length
_PATH = GHOSTS * belief.PARTICLES  # where, in the row of guesses, a simulation lists its nodes
_RETHINK = 8  # ticks between searches along a quiet corridor
_NEAR = 12  # steps within which a hunter ahead makes her search sooner
_SIZE = belief.BOUND_FOR + 1  # in her memory: the tree's
Simulations = Annotated[Count, Field(ge=4, le=20_000)]
_OFF_THE_TREE = -1
_UNSAFE = 1_000
_AMPLE = 60  # ticks to spare that make a catch certain


@compiled
def searcher(view: View) -> int:
    weights = weights_of(view)
    belief.update(view)
    if not _worth_thinking(view):
        return belief.note_move(view, _along(view))
    pad, known = view.notepad, belief.known_game(view)
    pad[VISITS, 0], pad[CHILDREN, 0], view.memory[_SIZE] = 0, 0, 1
    for _ in range(view.data[0] | view.data[1] << 8):
        future = known.copy()
        belief.add_ghosts(view, future)
        _simulate(view, future)
    best, highest = NEUTRAL, -np.inf
    for move in view.legal_moves:
        child = pad[CHILDREN, 0] + move
        worth = pad[TOTAL, child] / pad[VISITS, child] if pad[VISITS, child] else -1e9
        worth -= weights.turning_back * (move == opposite(view.last_move))
        if worth > highest:
            best, highest = move, worth
    view.explain(best)
    return belief.note_move(view, best)


@compiled
def _worth_thinking(view: View) -> bool:
    """On a junction, before a power pill, with a hunter ahead, and on every other tile."""
    move = _along(view)
    if view.is_junction(view.node) or view.last_move == NEUTRAL or _power_ahead(view, move):
        return True
    return view.clock % _RETHINK == 0 or _head_on(view, move, _NEAR)


@compiled
def _power_ahead(view: View, move: int) -> bool:
    pill = view.maze.nodes[view.neighbour(view.node, move)].pill
    return pill >= view.pill_count and view.sees_pill_number(pill)


@compiled
def _along(view: View) -> int:
    """The way on in a corridor."""
    for move in view.legal_moves:
        if move != opposite(view.last_move):
            return move
    return opposite(view.last_move)


@compiled
def _simulate(view: View, future: View) -> None:
    """One simulation: play to the horizon, add up its discounted rewards, and back them up."""
    weights, power_cost = weights_of(view), _power_pill_cost(view)
    node, depth, turned = 0, 1, False  # in the tree; on its path; within this corridor
    seen = view.memory[SEEN_AT], view.memory[SEEN_ON]
    first_multiplier = multiplier = view.memory[MULTIPLIER]
    pill_worth = PILL_POINTS * weights.pill_worth + weights.scarcity / (view.pills_left + 10)
    worth, discount, has_not_scored = 0.0, 1.0, True
    view.notepad[belief.GUESSES, _PATH] = 0
    for tick in range(int(weights.horizon)):
        if tick == 0 or future.is_junction(future.node):
            move, node, depth = _descend(view, future, node, depth)
            turned = False
        elif not turned and _should_turn_back(future, tick, power_cost):
            move, turned = opposite(future.last_move), True
        else:
            move = _along(future)
        seen = _choose_for_ghosts(future, seen)
        before = future.score
        future.step(move)

        reward = 1.0 * (future.score - before)
        if future.power_pill_was_eaten:
            worth -= power_cost * discount
            first_multiplier = multiplier = 1
        elif reward >= GHOST_POINTS:  # an imagined game's own multiplier starts at 1
            reward = reward * weights.ghost_worth * first_multiplier
            multiplier *= 2
        elif future.pill_was_eaten:
            reward = pill_worth
        has_not_scored = has_not_scored and future.score == before
        hunger = weights.hunger * has_not_scored
        worth -= hunger
        if future.was_eaten(PACMAN):
            worth -= discount * weights.death + hunger * (weights.horizon - tick)
            break
        worth += discount * reward
        if future.level != view.level or future.over:
            worth += discount * weights.level * (not future.over)
            break
        discount *= 1 - weights.impatience
    else:
        prey = _hunt_points(future, multiplier, 0)
        worth += discount * weights.prey_worth * weights.ghost_worth * prey
        worth -= weights.hunger * _steps_to_food(future) if has_not_scored else 0
    _back_up(view, depth, worth)


@compiled
def _descend(view: View, future: View, node: int, depth: int) -> tuple[int, int, int]:
    """Selection and expansion: a junction's move, with the tree's node and depth after it.

    The node is _OFF_THE_TREE after one that had no visits, and the rollout takes over.
    """
    pad = view.notepad
    if node == _OFF_THE_TREE or not _has_children(view, node):
        return _rule_of_thumb(future), _OFF_THE_TREE, depth
    move = _select(view, future, node)
    child = pad[CHILDREN, node] + move
    pad[belief.GUESSES, _PATH + depth] = child
    return move, child if pad[VISITS, child] else _OFF_THE_TREE, depth + 1


@compiled
def _should_turn_back(future: View, tick: int, power_cost: float) -> bool:
    """The rollout turns from a hunter ahead, or from a power pill that would be wasted."""
    weights, move = weights_of(future), _along(future)
    if tick > 2 and _head_on(imagined_view(future, PACMAN), move, weights.reflex):
        return True
    if not _power_ahead(future, move):
        return False
    gain = weights.ghost_worth * _hunt_points(future, 1, EDIBLE_TIMES[future.level % 6])
    return gain < power_cost and not _head_on(future, opposite(future.last_move), weights.reflex)


@compiled
def _back_up(view: View, depth: int, worth: float) -> None:
    """Backpropagation: credit every node on the simulation's path."""
    pad = view.notepad
    for place in range(depth):
        node = pad[belief.GUESSES, _PATH + place]
        pad[VISITS, node] += 1
        pad[TOTAL, node] += int(worth)


@compiled
def _power_pill_cost(view: View) -> float:
    """What it costs to use a power pill up. That falls as the level's time and pills run out."""
    weights = weights_of(view)
    ticks_each = view.ticks_left / max(view.power_pills_left, 1)
    cost = weights.power_cost * ticks_each / (ticks_each + weights.patience)
    return cost * ((view.pills_left + 1) / (view.pills_left + 1 + weights.hurry))


@compiled
def _steps_to_food(future: View) -> int:
    pill = future.nearest_pill(future.pills_left == 0)
    return 0 if pill == UNKNOWN else future.distance_to(pill)


@compiled
def _has_children(view: View, node: int) -> bool:
    """They are made on demand, while there is room."""
    pad, size = view.notepad, view.memory[_SIZE]
    if not pad[CHILDREN, node] and size + DIRECTIONS <= _TREE_NODES:
        pad[CHILDREN, node] = size
        view.memory[_SIZE] = size + DIRECTIONS
        for child in range(size, size + DIRECTIONS):
            pad[VISITS, child] = pad[TOTAL, child] = pad[CHILDREN, child] = 0
    return pad[CHILDREN, node] > 0


@compiled
def _select(view: View, future: View, node: int) -> int:
    """The move with the highest upper bound. Only at the root may she turn back."""
    pad, best, highest = view.notepad, _along(future), -np.inf
    doubt = weights_of(view).exploration * math.sqrt(math.sqrt(pad[VISITS, node]))
    for move in future.legal_moves:
        if node == 0 or move != opposite(future.last_move):
            child = pad[CHILDREN, node] + move
            visits = pad[VISITS, child]
            bound = pad[TOTAL, child] / visits + doubt / math.sqrt(visits) if visits else 1e9
            if bound + view.random() > highest:
                best, highest = move, bound + 0.5
    return best


@compiled
def _rule_of_thumb(future: View) -> int:
    """Towards prey or a pill, by a corridor whose far end no hunter can reach first."""
    weights = weights_of(future)
    target = UNKNOWN
    nearest = 10**6
    followers = 0
    for ghost in future.ghosts:
        if ghost.edible and future.distance_to(ghost.node) < min(nearest, ghost.edible_time):
            target, nearest = ghost.node, future.distance_to(ghost.node)
        followers += ghost.dangerous and future.distance_to(ghost.node) < weights.lure
    if target == UNKNOWN and followers > 2:
        target = future.nearest_power_pill()
    if target == UNKNOWN:
        target = future.nearest_pill(future.pills_left == 0)
    best, least = _along(future), np.inf
    for move in future.legal_moves:
        end, steps, _ = future.corridor(future.node, move)
        cost = weights.whim * future.random() + 8 * (move == opposite(future.last_move))
        if target != UNKNOWN:
            cost += 8 * future.distance(future.neighbour(future.node, move), target)
        for ghost in future.ghosts:
            room = future.distance(ghost.node, end) + ghost.edible_time // 2 - steps
            cost += _UNSAFE * (room < weights.margin and ghost.edible_time < steps + 4)
        if cost < least:
            best, least = move, cost
    return best


@compiled
def _head_on(view: View, move: int, reach: float) -> bool:
    ahead = view.neighbour(view.node, move)
    for ghost in view.ghosts:
        if ghost.dangerous:
            gap = view.distance(ahead, ghost.node)
            if gap < reach and gap < view.distance_to(ghost.node):
                return True
    return False


@compiled
def _choose_for_ghosts(future: View, seen: tuple[int, int]) -> tuple[int, int]:
    """Choose for the imagined ghosts, and return when and where one of them last saw her."""
    for number in range(GHOSTS):
        ghost = imagined_view(future, number)
        if ghost.needs_move or future.clock & 3 == number:
            watching = ghost.pacman.visible
            seen = (future.clock, future.node) if watching else seen
            if ghost.needs_move:
                seen_on = seen[1] if future.clock - seen[0] < ALERT_TICKS else UNKNOWN
                state = (ghost.node, ghost.legal_set, ghost.edible_time > 0)
                future.request(number, belief.guess_move(future, *state, watching, seen_on))
    return seen


@compiled
def _hunt_points(future: View, multiplier: int, edible_time: int) -> float:
    """The points of a hunt from nearest ghost to nearest. 0 stands for their own edible times."""
    node, ticks, points, caught = future.node, 0.0, 0.0, 0
    for _ in range(GHOSTS):
        prey, nearest = UNKNOWN, FAR
        for number in range(GHOSTS):
            ghost = future.ghost(number)
            gap = future.distance(node, ghost.node)
            if gap < nearest and not caught >> number & 1 and (edible_time or ghost.edible):
                prey, nearest = number, gap
        if prey == UNKNOWN:
            break
        ticks += weights_of(future).pace * nearest
        spare = (edible_time or future.ghost(prey).edible_time) - ticks
        points += multiplier * GHOST_POINTS * min(max(spare / _AMPLE, 0), 1)
        node = future.ghost(prey).node
        multiplier = 2 * multiplier
        caught = caught | 1 << prey
    return points


class _Options(Settings):
    simulations: Simulations = 64


class SearchPacman(Genetic):
    """She runs `simulations` for each decision, so a game does not depend on the machine."""

    BEHAVIOUR = Behaviour(
        "pacman",
        searcher,
        futures=2,
        notepad_rows=5,
        reasons=tuple(f"her search favours {name}" for name in MOVE_NAMES),
    )
    OPTIONS = _Options

    @property
    def space(self) -> Reals:
        return Reals(len(WEIGHTS), *np.transpose(list(WEIGHTS.values())))

    @property
    def gene_type(self) -> np.dtype:
        return np.dtype([(name, "f8") for name in WEIGHTS])

    @property
    def weights(self) -> dict[str, float]:
        return self.gene_values


# The champion of notebooks/pacman_beyond.ipynb with parameters/full/.
REGISTRY["pacman"]["champion"] = SearchPacman.load(CHAMPIONS / "pacman.json", "champion")
