"""What genomes are made of. A population is an array with a row for each genome."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..errors import InputError


def _check_length(length: int) -> int:
    if length < 1:
        raise InputError(f"length should be at least 1, not {length}")
    return length


class Choices:
    """Genes that each hold a whole number below `alleles`.

    `allowed[gene, allele]` limits what mutation may produce; the first population ignores it.
    """

    def __init__(self, length: int, alleles: int = 2, allowed: ArrayLike = True) -> None:
        self.length, self.alleles = _check_length(length), alleles
        if alleles < 2:
            raise InputError(f"alleles should be at least 2, not {alleles}")
        self.allowed = np.broadcast_to(np.asarray(allowed, bool), (length, alleles))
        self.genes_alike = bool((self.allowed == self.allowed[0]).all())

    def confine(self, genomes: np.ndarray, role: str) -> np.ndarray:
        """Check what an operator made."""
        whole = genomes.dtype.kind in "biu" or (genomes % 1 == 0).all()
        if not whole or genomes.min() < 0 or genomes.max() >= self.alleles:
            raise InputError(f"{role}: genes should be whole numbers from 0 to {self.alleles - 1}")
        return genomes.astype(np.min_scalar_type(self.alleles), copy=False)

    def sample(self, rng: Generator, count: int) -> np.ndarray:
        dtype = np.min_scalar_type(self.alleles)
        return rng.integers(self.alleles, size=(count, self.length), dtype=dtype)

    @property
    def width(self) -> int:
        return self.length * self.alleles

    def decode(self, points: np.ndarray) -> np.ndarray:
        """Genomes from points of the unit cube: each gene takes its highest allowed allele."""
        scores = points.reshape(len(points), self.length, self.alleles) + 2 * self.allowed
        return scores.argmax(axis=2).astype(np.min_scalar_type(self.alleles))

    def encode(self, genome: np.ndarray) -> np.ndarray:
        return 0.45 + 0.1 * (genome[:, None] == np.arange(self.alleles)).ravel()

    def redraw(
        self, rng: Generator, genes: np.ndarray, current: np.ndarray, *, differ: bool
    ) -> np.ndarray:
        """A random allele for each of the numbered `genes`; the current one if none is left."""
        options = self.allowed[genes]
        if differ:
            options[np.arange(len(genes)), current] = False
        drawn = (rng.random(options.shape) + options).argmax(axis=1)
        return np.where(options.any(axis=1), drawn, current)


class Reals:
    """Genes that each hold a number from `low` to `high`, given for all or gene by gene."""

    def __init__(self, length: int, low: ArrayLike = 0.0, high: ArrayLike = 1.0) -> None:
        self.length = _check_length(length)
        self.low, self.high = (np.broadcast_to(np.asarray(x, float), length) for x in (low, high))
        if not (self.low < self.high).all():
            raise InputError(f"low should be below high, not {low!r} and {high!r}")
        self.genes_alike = not (np.ptp(self.low) or np.ptp(self.high))

    def confine(self, genomes: np.ndarray, role: str) -> np.ndarray:
        """Bring what an operator made back within the range."""
        if np.isnan(genomes).any():
            raise InputError(f"{role}: genes should be numbers, not NaN")
        return np.minimum(np.maximum(genomes, self.low), self.high)

    def sample(self, rng: Generator, count: int) -> np.ndarray:
        return rng.uniform(self.low, self.high, (count, self.length))

    @property
    def width(self) -> int:
        return self.length

    def decode(self, points: np.ndarray) -> np.ndarray:
        """Genomes from points of the unit cube."""
        return np.minimum(self.low + points * (self.high - self.low), self.high)

    def encode(self, genome: np.ndarray) -> np.ndarray:
        return (genome - self.low) / (self.high - self.low)

    def redraw(
        self, rng: Generator, genes: np.ndarray, current: np.ndarray, *, differ: bool
    ) -> np.ndarray:
        return rng.uniform(self.low[genes], self.high[genes])


Space = Choices | Reals
