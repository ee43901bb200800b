"""Crossover: from two arrays of parents, paired by row, to two arrays of children."""

import numpy as np
from numpy.random import Generator

from ..errors import InputError, Probability

Children = tuple[np.ndarray, np.ndarray]


def one_point(rng: Generator, first: np.ndarray, second: np.ndarray) -> Children:
    """Swap the genes after one cut."""
    count, length = _shape(first, cuts=1)
    return swap(first, second, np.arange(length) >= rng.integers(1, length, (count, 1)))


def two_point(rng: Generator, first: np.ndarray, second: np.ndarray) -> Children:
    """Swap the genes between two different cuts, so that there are always three sections."""
    count, length = _shape(first, cuts=2)
    one, other = rng.integers(1, length, (count, 1)), rng.integers(1, length - 1, (count, 1))
    other += other >= one
    genes = np.arange(length)
    return swap(first, second, (genes >= one) != (genes >= other))


def uniform(
    rng: Generator, first: np.ndarray, second: np.ndarray, *, probability: Probability = 0.5
) -> Children:
    """Swap each gene with the given probability."""
    return swap(first, second, rng.random(first.shape) < probability)


def swap(first: np.ndarray, second: np.ndarray, mask: np.ndarray) -> Children:
    return np.where(mask, second, first), np.where(mask, first, second)


def _shape(parents: np.ndarray, cuts: int) -> tuple[int, ...]:
    if parents.shape[1] <= cuts:
        raise InputError(f"crossover: {cuts}-point crossover needs at least {cuts + 1} genes")
    return parents.shape


OPERATORS = (one_point, two_point, uniform)
