"""A genetic algorithm and other optimisers, behind one loop. They know nothing of Pac-Man."""

from . import crossover, mutation, replacement, selection, stopping
from .algorithm import Algorithm
from .choosing import OptimiserLike, grid, name_of, optimiser_of
from .cma_es import CMA
from .evolution import Evolution, evolve
from .nsga2 import NSGA2
from .optimiser import Optimiser
from .spaces import Choices, Mixed, Reals
from .swarm import Swarm

__all__ = [
    "CMA",
    "NSGA2",
    "Algorithm",
    "Choices",
    "Evolution",
    "Mixed",
    "Optimiser",
    "OptimiserLike",
    "Reals",
    "Swarm",
    "crossover",
    "evolve",
    "grid",
    "mutation",
    "name_of",
    "optimiser_of",
    "replacement",
    "selection",
    "stopping",
]
