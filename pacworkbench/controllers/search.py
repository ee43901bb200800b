"""Information-set Monte Carlo tree search for Pac-Man (Cowling, Powley and Whitehouse, 2012).

Each simulation draws the unseen ghosts from her belief. All share one tree, whose edges are her
choices from junction to junction.
"""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from ..engine.jit import compiled
from ..engine.moves import DIRECTIONS, GHOSTS, MOVE_NAMES, NEUTRAL, PACMAN, UNKNOWN, opposite
from ..engine.tables import FAR, NODES
from ..engine.tick import EDIBLE_TIMES, GHOST_POINTS, PILL_POINTS
from ..engine.view import View, imagined_view
from ..errors import Count, Settings
from ..ga.spaces import Reals
from . import belief
from .belief import ALERT_TICKS, MULTIPLIER, SEEN_AT, SEEN_ON
from .controller import REGISTRY, Behaviour
from .search_weights import WEIGHTS, weights_of
from .stored import CHAMPIONS, Stored

# Rows of the notepad, by tree node. A node's children are four in a row, one for each direction.
VISITS, TOTAL, CHILDREN = 2, 3, 4
_TREE_NODES = NODES.length
_PATH = GHOSTS * belief.PARTICLES  # where, in the row of guesses, a simulation lists its nodes
_RETHINK = 8  # ticks between searches along a quiet corridor
_NEAR = 12  # steps within which a hunter ahead makes her search sooner
_SIZE = belief.BOUND_FOR + 1  # in her memory: the tree's
Simulations = Annotated[Count, Field(ge=4, le=20_000)]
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
    """Play to the horizon, down the tree and then by rule of thumb, and credit the path."""
    weights, pad = weights_of(view), view.notepad
    node, depth, worth, discount = 0, 1, 0.0, 1.0
    seen, turned = (view.memory[SEEN_AT], view.memory[SEEN_ON]), False
    known, multiplier = view.memory[MULTIPLIER], view.memory[MULTIPLIER]
    share = view.ticks_left / max(view.power_pills_left, 1)
    cost = weights.power_cost * share / (share + weights.patience)
    cost *= (view.pills_left + 1) / (view.pills_left + 1 + weights.hurry)
    pill_worth = PILL_POINTS * weights.pill_worth + weights.scarcity / (view.pills_left + 10)
    fasting = True
    pad[belief.GUESSES, _PATH] = 0
    for tick in range(int(weights.horizon)):
        if tick == 0 or future.is_junction(future.node):
            turned = False
            if node >= 0 and _has_children(view, node):
                move = _select(view, future, node)
                node = pad[CHILDREN, node] + move
                pad[belief.GUESSES, _PATH + depth] = node
                node, depth = node if pad[VISITS, node] else -1, depth + 1
            else:
                node, move = -1, _rule_of_thumb(future)
        else:
            move = _along(future)
            if (
                not turned
                and tick > 2
                and _head_on(imagined_view(future, PACMAN), move, weights.reflex)
            ):
                move, turned = opposite(future.last_move), True
            elif not turned and _power_ahead(future, move):
                edible_time = EDIBLE_TIMES[future.level % 6]
                if weights.ghost_worth * _haul(future, 1, edible_time) < cost:
                    turned = not _head_on(future, opposite(future.last_move), weights.reflex)
                    move = opposite(future.last_move) if turned else move
        seen = _haunt(future, seen)
        before = future.score
        future.step(move)
        gained = 1.0 * (future.score - before)
        if future.power_pill_was_eaten:
            worth, known, multiplier = worth - cost * discount, 1, 1
        elif gained >= GHOST_POINTS:  # an imagined game's own multiplier starts at 1
            gained, multiplier = gained * weights.ghost_worth * known, 2 * multiplier
        elif future.pill_was_eaten:
            gained = pill_worth
        fasting = fasting and future.score == before
        worth -= weights.hunger * fasting
        if future.was_eaten(PACMAN):
            worth -= discount * weights.death + weights.hunger * fasting * (weights.horizon - tick)
            break
        worth += discount * gained
        if future.level != view.level or future.over:
            worth += discount * weights.level * (not future.over)
            break
        discount *= 1 - weights.impatience
    else:
        worth += discount * weights.prey_worth * weights.ghost_worth * _haul(future, multiplier, 0)
        pill = future.nearest_pill(future.pills_left == 0) if fasting else UNKNOWN
        worth -= 0 if pill == UNKNOWN else weights.hunger * future.distance_to(pill)
    for place in range(depth):
        pad[VISITS, pad[belief.GUESSES, _PATH + place]] += 1
        pad[TOTAL, pad[belief.GUESSES, _PATH + place]] += int(worth)


@compiled
def _has_children(view: View, node: int) -> bool:
    """They are made on demand, while there is room."""
    pad, size = view.notepad, view.memory[_SIZE]
    if not pad[CHILDREN, node] and size + DIRECTIONS <= _TREE_NODES:
        pad[CHILDREN, node], view.memory[_SIZE] = size, size + DIRECTIONS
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
    weights, target, nearest, followers = weights_of(future), UNKNOWN, 10**6, 0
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
def _haunt(future: View, seen: tuple[int, int]) -> tuple[int, int]:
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
def _haul(future: View, multiplier: int, edible_time: int) -> float:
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
        node, multiplier, caught = future.ghost(prey).node, 2 * multiplier, caught | 1 << prey
    return points


class _Options(Settings):
    simulations: Simulations = 64


class SearchPacman(Stored):
    """She runs `simulations` for each decision, so a game does not depend on the machine."""

    BEHAVIOUR = Behaviour(
        "pacman",
        searcher,
        futures=2,
        notepad=True,
        reasons=tuple(f"her search favours {name}" for name in MOVE_NAMES),
    )
    OPTIONS = _Options

    @property
    def space(self) -> Reals:
        return Reals(len(WEIGHTS), *np.transpose(list(WEIGHTS.values())))

    @property
    def weights(self) -> dict[str, float]:
        return dict(zip(WEIGHTS, self.genes.tolist(), strict=True))


# The champion of notebooks/pacman_beyond.ipynb with parameters/full/.
REGISTRY["pacman"]["champion"] = SearchPacman.load(CHAMPIONS / "pacman.json", "champion")
