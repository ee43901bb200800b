"""NSGA-II (Deb and others, 2002): a genetic algorithm for several objectives at once."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pydantic
from numpy.random import Generator

from . import selection
from .algorithm import Algorithm, Breeding, Selection
from .optimiser import Scored, Search
from .selection import Goal
from .spaces import Space


def front_numbers(objectives: np.ndarray, goal: Goal) -> np.ndarray:
    """0 for the rows that no other beats in every objective, 1 for the next layer, and so on."""
    import moocore  # slow to import

    ranks = moocore.pareto_rank(np.asarray(objectives, float), maximise=goal == "max")
    return ranks - ranks.min()


def crowding(objectives: np.ndarray) -> np.ndarray:
    """How much room each row of one front has between its neighbours; infinite at the ends."""
    room = np.zeros(len(objectives))
    for values in objectives.T:
        order = values.argsort(kind="stable")
        gaps = values[order[2:]] - values[order[:-2]]
        room[order[1:-1]] += gaps / (np.ptp(values) or 1)
        room[order[[0, -1]]] = np.inf
    return room


def preference(objectives: np.ndarray, goal: Goal) -> np.ndarray:
    """Row numbers from the best to the worst: by front, and within one by the most room."""
    fronts = front_numbers(objectives, goal)
    room = np.empty(len(objectives))
    for number in range(fronts.max() + 1):
        room[fronts == number] = crowding(objectives[fronts == number])
    return np.lexsort([-room, fronts])


class NSGA2(Algorithm):
    """Parents and children compete for places. The `goal` is the same for every objective.

    With `reevaluate` the parents are scored again beside their children, which a noisy fitness
    needs, or a lucky genome would stay on the front for good.
    """

    SEVERAL_OBJECTIVES: ClassVar[bool] = True

    selection: Selection = partial(selection.tournament, size=2)
    reevaluate: bool = False

    @pydantic.model_validator(mode="after")
    def _check_survival(self) -> Self:
        if self.elites or self.offspring:
            raise ValueError("elites and offspring: NSGA-II decides who survives by itself")
        return self

    @property
    def batch(self) -> int:
        return self.population * (1 + self.reevaluate)

    def search(self, rng: Generator, space: Space, start: np.ndarray | None) -> Search:
        return _Sorting(self, rng, space, start)


class _Sorting(Breeding):
    """Its population is always in order of preference."""

    algorithm: Any

    def breed(self, genomes: np.ndarray, fitness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = np.arange(len(genomes), dtype=float)
        merit = places if self.algorithm.goal == "min" else len(genomes) - places
        children, rows = super().breed(genomes, merit)
        return np.concatenate([genomes, children]) if self.algorithm.reevaluate else children, rows

    def survivors(self, population: Scored, newcomers: Scored, rows: np.ndarray) -> Scored:
        genomes, objectives = newcomers
        is_first = np.isnan(population.fitness).all()
        if not (is_first or self.algorithm.reevaluate):
            genomes = np.concatenate([population.genomes, genomes])
            objectives = np.concatenate([population.fitness, objectives])
        kept = preference(objectives, self.algorithm.goal)[: self.algorithm.population]
        return Scored(genomes[kept], objectives[kept])
