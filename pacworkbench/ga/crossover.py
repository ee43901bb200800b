"""Crossover: from two arrays of parents, paired by row, to two arrays of children."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from ..errors import Count, InputError, Number, Probability

Children = tuple[np.ndarray, np.ndarray]


def one_point(rng: Generator, first: np.ndarray, second: np.ndarray) -> Children:
    """Swap the genes after one cut."""
    return multi_point(rng, first, second, points=1)


def two_point(rng: Generator, first: np.ndarray, second: np.ndarray) -> Children:
    """Swap the genes between two different cuts, so that there are always three sections."""
    return multi_point(rng, first, second, points=2)


def multi_point(
    rng: Generator, first: np.ndarray, second: np.ndarray, *, points: Count = 2
) -> Children:
    """Swap every other section between different cuts."""
    count, length = first.shape
    if length <= points:
        raise InputError(f"crossover: {points}-point crossover needs at least {points + 1} genes")
    genes, cuts = np.arange(length), np.empty((0, count, 1), int)
    for taken in range(points):
        cut = rng.integers(1, length - taken, (1, count, 1))
        for earlier in np.sort(cuts, axis=0):  # step over the places already cut
            cut += cut >= earlier
        cuts = np.concatenate([cuts, cut])
    return swap(first, second, np.logical_xor.reduce(genes >= cuts))


def uniform(
    rng: Generator, first: np.ndarray, second: np.ndarray, *, probability: Probability = 0.5
) -> Children:
    """Swap each gene with the given probability."""
    return swap(first, second, rng.random(first.shape) < probability)


def plain(rng: Generator, first: np.ndarray, second: np.ndarray) -> Children:
    """Each gene of each child lies anywhere between its parents'."""
    return _blend("plain", first, second, rng.random((2, *first.shape)))


def blx(
    rng: Generator,
    first: np.ndarray,
    second: np.ndarray,
    *,
    alpha: Annotated[Number, Field(ge=0)] = 0.5,
) -> Children:
    """As `plain`, with the range widened at each end by `alpha` of its length."""
    return _blend("blx", first, second, rng.uniform(-alpha, 1 + alpha, (2, *first.shape)))


def arithmetic(
    rng: Generator, first: np.ndarray, second: np.ndarray, *, r: Probability = 0.4
) -> Children:
    """Weighted means: `r` of one parent and the rest of the other, each way round."""
    return _blend("arithmetic", first, second, np.array([r, 1 - r])[:, None, None])


def swap(first: np.ndarray, second: np.ndarray, mask: np.ndarray) -> Children:
    return np.where(mask, second, first), np.where(mask, first, second)


def _blend(name: str, first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> Children:
    if first.dtype.kind != "f":
        raise InputError(f"crossover: {name} needs real-valued genes; try uniform or two_point")
    one, other = second + weights * (first - second)
    return one, other


OPERATORS = (one_point, two_point, multi_point, uniform, plain, blx, arithmetic)
