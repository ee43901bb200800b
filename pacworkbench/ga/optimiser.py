"""What the generation loop needs from any optimiser."""

from abc import ABC, abstractmethod
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator
from pydantic import Field

from ..errors import Integer, Settings
from .selection import Goal
from .spaces import Space

MAX_POPULATION = 1_000_000
Population = Annotated[Integer, Field(ge=2, le=MAX_POPULATION)]


class Scored(NamedTuple):
    genomes: np.ndarray
    fitness: np.ndarray  # with several objectives, a column for each


class Search(ABC):
    """An optimiser under way."""

    founders: np.ndarray  # the first population

    @abstractmethod
    def breed(self, genomes: np.ndarray, fitness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The genomes to evaluate next, and the rows of the population that they will take."""

    def survivors(self, population: Scored, newcomers: Scored, rows: np.ndarray) -> Scored:
        """The population once the genomes that were bred have their fitness."""
        population.genomes[rows], population.fitness[rows] = newcomers
        return population

    def centre(self) -> list[np.ndarray]:
        """Its best guess, if that is not a member of the population."""
        return []


class Optimiser(Settings):
    SEVERAL_OBJECTIVES: ClassVar[bool] = False

    goal: Goal
    population: Population = 100

    @property
    def batch(self) -> int:
        """How many genomes each generation after the first evaluates."""
        return self.population

    @abstractmethod
    def search(self, rng: Generator, space: Space, start: np.ndarray | None) -> Search:
        """A new search, perhaps from a genome that is already good."""
