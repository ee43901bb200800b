"""What genomes are made of. A population is an array with a row for each genome."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from ..errors import InputError


def _check_length(length: int) -> int:
    if not isinstance(length, int | np.integer) or length < 1:
        raise InputError(f"length should be at least 1, and is the number of genes, not {length!r}")
    return length


class Choices:
    """Genes that each hold a whole number below `alleles`.

    `allowed[gene, allele]` limits what mutation may produce; the first population ignores it.
    """

    def __init__(self, length: int, alleles: int = 2, allowed: ArrayLike = True) -> None:
        self.length, self.alleles = _check_length(length), alleles
        if not isinstance(alleles, int | np.integer) or alleles < 2:
            raise InputError(f"alleles should be at least 2, and is their number, not {alleles!r}")
        self.allowed = np.broadcast_to(np.asarray(allowed, bool), (length, alleles))
        self.genes_alike = bool((self.allowed == self.allowed[0]).all())

    def __repr__(self) -> str:
        return f"Choices({self.length}, {self.alleles})"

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
    """Genes that each hold a number from `low` to `high`, given for all or gene by gene.

    Equal bounds lock a gene.
    """

    def __init__(self, length: int, low: ArrayLike = 0.0, high: ArrayLike = 1.0) -> None:
        self.length = _check_length(length)
        self.low, self.high = (np.broadcast_to(np.asarray(x, float), length) for x in (low, high))
        if not (self.low <= self.high).all():
            raise InputError(f"low should be below high, or equal to it, not {low!r} and {high!r}")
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
        ranges = self.high - self.low
        return (genome - self.low) / np.where(ranges > 0, ranges, 1)

    def redraw(
        self, rng: Generator, genes: np.ndarray, current: np.ndarray, *, differ: bool
    ) -> np.ndarray:
        return rng.uniform(self.low[genes], self.high[genes])


class Mixed:
    """Several spaces end to end. Its genomes hold floats, which are whole for choices."""

    genes_alike = False

    def __init__(self, *parts: Choices | Reals) -> None:
        self.parts = parts
        lengths = [part.length for part in parts]
        self.length, self.width = sum(lengths), sum(part.width for part in parts)
        self.is_choice = np.repeat([isinstance(part, Choices) for part in parts], lengths)
        ranges = [_range_of(part) for part in parts]
        self.low, self.high = np.concatenate(ranges, axis=1)

    def _pieces(
        self, values: np.ndarray, size: str
    ) -> Iterator[tuple[Choices | Reals, np.ndarray]]:
        """Each part with its share of the last axis, by its `length` or its `width`."""
        ends = np.cumsum([getattr(part, size) for part in self.parts])
        return zip(self.parts, np.split(values, ends[:-1], axis=-1), strict=True)

    def confine(self, genomes: np.ndarray, role: str) -> np.ndarray:
        """A blend of two alleles becomes the nearest one."""
        confined = Reals(self.length, self.low, self.high).confine(genomes, role)
        return np.where(self.is_choice, confined.round(), confined)

    def sample(self, rng: Generator, count: int) -> np.ndarray:
        return np.hstack([part.sample(rng, count) for part in self.parts], dtype=float)

    def decode(self, points: np.ndarray) -> np.ndarray:
        pieces = self._pieces(points, "width")
        return np.hstack([part.decode(piece) for part, piece in pieces], dtype=float)

    def encode(self, genome: np.ndarray) -> np.ndarray:
        return np.hstack([part.encode(piece) for part, piece in self._pieces(genome, "length")])

    def redraw(
        self, rng: Generator, genes: np.ndarray, current: np.ndarray, *, differ: bool
    ) -> np.ndarray:
        drawn, first = current.astype(float), 0
        for part in self.parts:
            own = (first <= genes) & (genes < first + part.length)
            values = current[own].astype(int) if isinstance(part, Choices) else current[own]
            drawn[own] = part.redraw(rng, genes[own] - first, values, differ=differ)
            first += part.length
        return drawn


def _range_of(part: Choices | Reals) -> np.ndarray:
    """The lows, then the highs."""
    if isinstance(part, Reals):
        return np.array([part.low, part.high])
    return np.tile([[0.0], [part.alleles - 1]], part.length)


Space = Choices | Reals | Mixed
