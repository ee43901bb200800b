"""The generation loop, as ask and tell, so that many runs can share one batch of evaluations."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from .algorithm import Algorithm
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
    """One run. Every generation is evaluated whole, elites included, since fitness may be noisy."""

    def __init__(
        self, algorithm: Algorithm, space: Space, seed: int | np.random.SeedSequence
    ) -> None:
        self.algorithm, self.space = algorithm, space
        self.generations: list[Generation] = []
        self.leaders: list[np.ndarray] = []  # each generation's best genome
        self._rng = np.random.default_rng(seed)
        self.genomes = space.sample(self._rng, algorithm.population)
        self.fitness = np.empty(0)  # of `genomes`, once told

    def ask(self) -> np.ndarray:
        """The genomes that await their fitness."""
        if len(self.fitness):
            self.genomes = self.algorithm.breed(self._rng, self.space, self.genomes, self.fitness)
            self.fitness = np.empty(0)
        return self.genomes

    def tell(self, fitness: ArrayLike) -> None:
        """Give the fitness of the genomes last asked for."""
        fitness = np.array(fitness, float)
        if len(self.fitness):
            raise InputError("this generation already has its fitness; call ask() for the next")
        if fitness.shape != (len(self.genomes),) or not np.isfinite(fitness).all():
            raise InputError(f"fitness should be {len(self.genomes)} finite numbers, one a genome")
        self.fitness = fitness
        order, number = ranked(fitness, self.algorithm.goal), len(self.generations)
        best, worst = fitness[order[[0, -1]]]
        evaluations = (number + 1) * len(fitness)
        self.generations.append(
            Generation(number, evaluations, best, fitness.mean(), worst, fitness.std())
        )
        self.leaders.append(self.genomes[order[0]].copy())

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
    algorithm: Algorithm,
    space: Space,
    *,
    stop: Condition,
    seed: int,
) -> Evolution:
    """Run until `stop` holds. `fitness` maps a whole population to a number for each genome."""
    run = Evolution(algorithm, space, seed)
    while True:
        run.tell(fitness(run.ask()))
        if stop(run):
            return run
