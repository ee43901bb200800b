"""The generation loop, as ask and tell, so that many runs can share one batch of evaluations."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from .optimiser import Optimiser
from .selection import ranked
from .spaces import Space


class Generation(NamedTuple):
    generation: int  # from 0, the random one
    evaluations: int  # so far
    best: float
    mean: float
    worst: float
    std: float


class Evolution:
    """One run.

    Without a replacement every generation is evaluated whole, elites included, since fitness may
    be noisy. With one, only the children are, and survivors keep the fitness that they were given.
    """

    def __init__(
        self,
        algorithm: Optimiser,
        space: Space,
        seed: int | np.random.SeedSequence,
        start: ArrayLike | None = None,
    ) -> None:
        """`start` is a genome to search from, or to include among the first."""
        self.algorithm, self.space = algorithm, space
        self.generations: list[Generation] = []
        self.leaders: list[np.ndarray] = []  # each generation's best genome
        first = None if start is None else space.confine(np.asarray(start), "start")
        self._search = algorithm.search(np.random.default_rng(seed), space, first)
        self.founders = self._search.founders
        # The population as last told.
        self.genomes = self.founders.copy()
        self.fitness = np.full(algorithm.population, np.nan)
        self._asked: tuple[np.ndarray, np.ndarray] | None
        self._asked = self.founders, np.arange(algorithm.population)

    def ask(self) -> np.ndarray:
        """The genomes that await their fitness, as a copy that the caller may edit."""
        if self._asked is None:
            self._asked = self._search.breed(self.genomes, self.fitness)
        return self._asked[0].copy()

    def tell(self, fitness: ArrayLike) -> None:
        """Give the fitness of the genomes last asked for."""
        if self._asked is None:
            raise InputError("this generation already has its fitness; call ask() for the next")
        (genomes, rows) = self._asked
        fitness = np.asarray(fitness, float)
        if fitness.shape != (len(genomes),) or not np.isfinite(fitness).all():
            raise InputError(f"fitness should be {len(genomes)} finite numbers, one a genome")
        self.genomes[rows], self.fitness[rows], self._asked = genomes, fitness, None

        best, worst = self.fitness.argmax(), self.fitness.argmin()
        if self.algorithm.goal == "min":
            best, worst = worst, best
        evaluations = len(fitness) + (self.generations[-1].evaluations if self.generations else 0)
        summary = self.fitness[best], self.fitness.mean(), self.fitness[worst], self.fitness.std()
        self.generations.append(Generation(len(self.generations), evaluations, *summary))
        self.leaders.append(self.genomes[best].copy())

    def finalists(self, count: int) -> np.ndarray:
        """The genomes most likely to be the best, for a play-off."""
        best = self.genomes[ranked(self.fitness, self.algorithm.goal)[:count]]
        self.ask()  # a search learns from a generation as it breeds the next
        return np.array([*self._search.centre(), *best][:count])

    @property
    def history(self) -> pd.DataFrame:
        """A row a generation."""
        return pd.DataFrame(self.generations, columns=list(Generation._fields))

    @property
    def best_generation(self) -> int:
        """The first generation to reach the best fitness so far: under noise, the luckiest."""
        bests = np.array([generation.best for generation in self.generations])
        return int(ranked(bests, self.algorithm.goal)[0])


Condition = Callable[[Evolution], bool]


def evolve(
    fitness: Callable[[np.ndarray], ArrayLike],
    algorithm: Optimiser,
    space: Space,
    *,
    stop: Condition,
    seed: int,
) -> Evolution:
    """Run until `stop` holds. `fitness` maps a whole population to a number for each genome."""
    run = Evolution(algorithm, space, seed)
    while True:
        run.tell(fitness(run.ask()))
        stopped = stop(run) if callable(stop) else None
        if not isinstance(stopped, bool | np.bool_):
            raise InputError("stop should be a condition, such as ga.stopping.generations(10)")
        if stopped:
            return run
