"""Selection: from a population's fitness to `(pairs, 2)` row numbers of two distinct parents."""

from typing import Literal

import numpy as np
from numpy.random import Generator

from ..errors import Count, InputError

Goal = Literal["min", "max"]


def ranked(fitness: np.ndarray, goal: Goal) -> np.ndarray:
    """Row numbers from the best to the worst; ties go to the earliest."""
    return np.argsort(fitness if goal == "min" else -fitness, kind="stable")


def elite(fitness: np.ndarray, goal: Goal, count: int) -> np.ndarray:
    """The rows that elitism carries over unchanged."""
    return ranked(fitness, goal)[:count]


def proportional(rng: Generator, fitness: np.ndarray, goal: Goal, pairs: int) -> np.ndarray:
    """Chances in proportion to fitness (equation 3.2)."""
    if goal != "max":
        raise InputError("selection: proportional maximises; use inverse_proportional to minimise")
    if fitness.min() < 0:
        raise InputError(f"selection: proportional needs fitness of 0 or more, not {fitness.min()}")
    return roulette(rng, fitness, pairs)


def inverse_proportional(rng: Generator, fitness: np.ndarray, goal: Goal, pairs: int) -> np.ndarray:
    """Chances in proportion to the gap from the highest fitness (equation 3.3)."""
    if goal != "min":
        raise InputError("selection: inverse_proportional minimises; use proportional to maximise")
    return roulette(rng, fitness.max() - fitness, pairs)


def tournament(
    rng: Generator, fitness: np.ndarray, goal: Goal, pairs: int, *, size: Count = 3
) -> np.ndarray:
    """Each parent is the best of `size` drawn with replacement; the second from the others."""

    def winning_rank(entrants: int) -> np.ndarray:
        # The least of `size` uniform draws, by inverting its distribution.
        least = 1 - (1 - rng.random(pairs)) ** (1 / size)
        return (least * entrants).astype(int)

    first = winning_rank(len(fitness))
    second = winning_rank(len(fitness) - 1)
    order = _fairly_ranked(rng, fitness, goal)
    return order[np.column_stack([first, second + (second >= first)])]


def ranking(rng: Generator, fitness: np.ndarray, goal: Goal, pairs: int) -> np.ndarray:
    """Chances in proportion to rank: 1 for the worst, up to the population for the best."""
    return _fairly_ranked(rng, fitness, goal)[roulette(rng, np.arange(len(fitness), 0, -1), pairs)]


def _fairly_ranked(rng: Generator, fitness: np.ndarray, goal: Goal) -> np.ndarray:
    """As `ranked`, but ties favour no row."""
    shuffled = rng.permutation(len(fitness))
    return shuffled[ranked(fitness[shuffled], goal)]


def roulette(rng: Generator, weights: np.ndarray, pairs: int) -> np.ndarray:
    """The second spin leaves out the first parent. Where no weight is left, all are equal."""
    size = len(weights)
    weights = weights if weights.any() else np.ones(size)
    edges = np.cumsum(weights)
    first = edges.searchsorted(rng.random(pairs) * edges[-1], "right")
    taken = weights[first]
    spin = rng.random(pairs) * (edges[-1] - taken)
    second = edges.searchsorted(spin + taken * (spin >= edges[first] - taken), "right")
    anyone_else = (first + rng.integers(1, size, pairs)) % size
    no_weight_left = (second == size) | (second == first)
    return np.column_stack([first, np.where(no_weight_left, anyone_else, second)])


OPERATORS = (proportional, inverse_proportional, ranking, tournament)
