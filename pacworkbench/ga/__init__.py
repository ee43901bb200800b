"""A general genetic algorithm. It knows nothing of Pac-Man."""

from . import crossover, mutation, replacement, selection, stopping
from .algorithm import Algorithm
from .evolution import Evolution, evolve
from .spaces import Choices, Reals

__all__ = [
    "Algorithm",
    "Choices",
    "Evolution",
    "Reals",
    "crossover",
    "evolve",
    "mutation",
    "replacement",
    "selection",
    "stopping",
]
