"""Particle swarm optimisation (Kennedy and Eberhart), for noisy fitness and either kind of gene."""

from typing import Annotated

import numpy as np
from numpy.random import Generator
from pydantic import Field

from ..errors import Count, Integer, Number
from .optimiser import MAX_POPULATION, Optimiser, Search
from .spaces import Space

Pull = Annotated[Number, Field(ge=0, le=4)]


class Swarm(Optimiser):
    """Half the population is particles, and half the best place that each has found.

    Those are evaluated again in every generation, or a lucky score would hold a particle for good.
    """

    population: Annotated[Integer, Field(ge=2, le=MAX_POPULATION, multiple_of=2)] = 100
    inertia: Pull = 0.7298
    own_pull: Pull = 1.49618  # towards its own best place
    social_pull: Pull = 1.49618  # towards the best place among its own and its informants'
    informants: Annotated[Count, Field(le=100)] = 3  # drawn afresh in each generation

    def search(self, rng: Generator, space: Space, start: np.ndarray | None) -> Search:
        return _Flight(self, rng, space, start)


class _Flight(Search):
    def __init__(
        self, swarm: Swarm, rng: Generator, space: Space, start: np.ndarray | None
    ) -> None:
        self.swarm, self.rng, self.space = swarm, rng, space
        self.bests, self.places = rng.random((2, swarm.population // 2, space.width))
        if start is not None:
            self.bests[0] = space.encode(start)
        self.velocities = np.zeros_like(self.places)
        self.founders = self._genomes()

    def _genomes(self) -> np.ndarray:
        return self.space.decode(np.concatenate([self.bests, self.places]))

    def breed(self, genomes: np.ndarray, fitness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        swarm, rng, count = self.swarm, self.rng, len(self.places)
        kept, tried = (fitness if swarm.goal == "min" else -fitness).reshape(2, count)
        self.bests[tried <= kept] = self.places[tried <= kept]
        informants = np.c_[np.arange(count), rng.integers(count, size=(count, swarm.informants))]
        leaders = informants[np.arange(count), np.minimum(kept, tried)[informants].argmin(axis=1)]
        own, social = rng.random((2, *self.places.shape))
        self.velocities *= swarm.inertia
        self.velocities += swarm.own_pull * own * (self.bests - self.places)
        self.velocities += swarm.social_pull * social * (self.bests[leaders] - self.places)
        moved = self.places + self.velocities
        self.places = moved.clip(0, 1)
        self.velocities[moved != self.places] *= -0.5  # it bounces off the edge of the space
        return self._genomes(), np.arange(2 * count)
