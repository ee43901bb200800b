"""The generation loop, as ask and tell, so that many runs can share one batch of evaluations."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import InputError
from .nsga2 import front_numbers
from .optimiser import Optimiser, Scored
from .selection import ranked
from .spaces import Space


class Generation(NamedTuple):
    generation: int  # from 0, the random one
    evaluations: int  # so far
    best: float
    mean: float
    worst: float
    std: float


def first_objective(fitness: np.ndarray) -> np.ndarray:
    return fitness if fitness.ndim == 1 else fitness[:, 0]


class Evolution:
    """One run.

    Without a replacement every generation is evaluated whole, elites included, since fitness may
    be noisy. With one, only the children are, and survivors keep the fitness that they were given.

    With several objectives, `fitness` has a column for each, and the history follows the first.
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
        fitness = self._checked(np.asarray(fitness, float), len(genomes))
        population = Scored(self.genomes, self.fitness)
        self.genomes, self.fitness = self._search.survivors(
            population, Scored(genomes, fitness), rows
        )
        self._asked = None

        first = first_objective(self.fitness)
        best, worst = first.argmax(), first.argmin()
        if self.algorithm.goal == "min":
            best, worst = worst, best
        evaluations = len(fitness) + (self.generations[-1].evaluations if self.generations else 0)
        summary = first[best], first.mean(), first[worst], first.std()
        self.generations.append(Generation(len(self.generations), evaluations, *summary))
        self.leaders.append(self.genomes[best].copy())

    def _checked(self, fitness: np.ndarray, count: int) -> np.ndarray:
        is_finite = np.isfinite(fitness).all()
        if not self.algorithm.SEVERAL_OBJECTIVES:
            if fitness.shape != (count,) or not is_finite:
                raise InputError(f"fitness should be {count} finite numbers, one a genome")
            return fitness
        columns = (self.fitness if self.generations else fitness).shape[1:]
        if (
            fitness.shape != (count, *columns)
            or len(columns) != 1
            or columns[0] < 2
            or not is_finite
        ):
            raise InputError(
                f"fitness should have a row for each of {count} genomes and a column of finite "
                f"numbers for each of two or more objectives, not shape {fitness.shape}"
            )
        return fitness

    @property
    def front(self) -> Scored:
        """The genomes that no other of the population beats in every objective."""
        objectives = self.fitness.reshape(len(self.genomes), -1)
        if objectives.shape[1] < 2:
            raise InputError("front: it takes several objectives, and an optimiser such as NSGA2")
        unbeaten = front_numbers(objectives, self.algorithm.goal) == 0
        return Scored(self.genomes[unbeaten], objectives[unbeaten])

    def finalists(self, count: int) -> np.ndarray:
        """The genomes most likely to be the best, for a play-off."""
        best = self.genomes[ranked(first_objective(self.fitness), self.algorithm.goal)[:count]]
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
