"""Replacement: which rows of the population the children take.

`parents` holds the row of each child's own parent, so it is as long as the result.
"""

import numpy as np
from numpy.random import Generator

from ..errors import Count
from .selection import Goal, ranked


def worst(rng: Generator, fitness: np.ndarray, goal: Goal, parents: np.ndarray) -> np.ndarray:
    """The least fit, even if the children are worse still."""
    return ranked(fitness, goal)[-len(parents) :]


def random(rng: Generator, fitness: np.ndarray, goal: Goal, parents: np.ndarray) -> np.ndarray:
    """Anyone, the best included."""
    return rng.choice(len(fitness), len(parents), replace=False)


def tournament(
    rng: Generator, fitness: np.ndarray, goal: Goal, parents: np.ndarray, *, size: Count = 3
) -> np.ndarray:
    """For each child, the worst of `size` drawn with replacement from those still there."""
    standing = ranked(fitness, goal).tolist()
    shares = rng.random(len(parents)) ** (1 / size)  # the greatest of `size` uniform draws
    return np.array([standing.pop(min(int(x * len(standing)), len(standing) - 1)) for x in shares])


def parents(rng: Generator, fitness: np.ndarray, goal: Goal, parents: np.ndarray) -> np.ndarray:
    """Each child's own parent. One that was chosen twice gives way to its last child."""
    return parents


OPERATORS = (worst, random, tournament, parents)
