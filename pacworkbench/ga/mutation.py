"""Mutation: from an array of genomes to a changed copy."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from ..errors import InputError, Number
from .spaces import Choices, Mixed, Space


def uniform(rng: Generator, genomes: np.ndarray, space: Space, rate: float) -> np.ndarray:
    """Each gene, with probability `rate`, takes another value: a bit is flipped."""
    return _redraw(rng, genomes, space, *(rng.random(genomes.shape) < rate).nonzero())


def in_order(rng: Generator, genomes: np.ndarray, space: Space, rate: float) -> np.ndarray:
    """As `uniform`, but only from one random gene of each genome to another."""
    start, end = np.sort(rng.integers(space.length, size=(2, len(genomes), 1)), axis=0)
    genes = np.arange(space.length)
    chosen = (start <= genes) & (genes <= end) & (rng.random(genomes.shape) < rate)
    return _redraw(rng, genomes, space, *chosen.nonzero())


def gaussian(
    rng: Generator,
    genomes: np.ndarray,
    space: Space,
    rate: float,
    *,
    scale: Annotated[Number, Field(gt=0)] = 0.1,
) -> np.ndarray:
    """Each gene, with probability `rate`, gains noise whose deviation is `scale` of its range.

    In a mixed genome, a choice takes another allele instead.
    """
    if isinstance(space, Choices):
        raise InputError("mutation: gaussian needs real-valued genes; try uniform or one_gene")
    noise = rng.normal(0, scale * (space.high - space.low), genomes.shape)
    chosen = rng.random(genomes.shape) < rate
    choices = space.is_choice if isinstance(space, Mixed) else np.zeros(space.length, bool)
    mutated = np.clip(genomes + noise * (chosen & ~choices), space.low, space.high)
    return _redraw(rng, mutated, space, *(chosen & choices).nonzero()) if choices.any() else mutated


def one_gene(rng: Generator, genomes: np.ndarray, space: Space, rate: float) -> np.ndarray:
    """Each genome, with probability `rate`, has one gene drawn again, perhaps to the same value."""
    (rows,) = (rng.random(len(genomes)) < rate).nonzero()
    genes = rng.integers(space.length, size=len(rows))
    return _redraw(rng, genomes, space, rows, genes, differ=False)


def interchange(rng: Generator, genomes: np.ndarray, space: Space, rate: float) -> np.ndarray:
    """In each genome, with probability `rate`, two different genes change places."""
    if space.length < 2 or not space.genes_alike:
        raise InputError("mutation: interchange needs two or more genes, all with the same range")
    (rows,) = (rng.random(len(genomes)) < rate).nonzero()
    mutated = genomes.copy()
    if len(rows):
        one = rng.integers(space.length, size=len(rows))
        other = (one + rng.integers(1, space.length, len(rows))) % space.length
        mutated[rows, one], mutated[rows, other] = genomes[rows, other], genomes[rows, one]
    return mutated


def _redraw(
    rng: Generator,
    genomes: np.ndarray,
    space: Space,
    rows: np.ndarray,
    genes: np.ndarray,
    *,
    differ: bool = True,
) -> np.ndarray:
    mutated = genomes.copy()
    mutated[rows, genes] = space.redraw(rng, genes, genomes[rows, genes], differ=differ)
    return mutated


OPERATORS = (uniform, in_order, gaussian, one_gene, interchange)
