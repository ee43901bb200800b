"""Each optimiser's own cost for an individual, with 225 genes and fitness that costs nothing."""

from functools import partial

import numpy as np
from timing import SEED, seconds

from pacworkbench import ga

GENES, EVALUATIONS = 225, 30_000
CHOICES, REALS = ga.Choices(GENES, 5), ga.Reals(GENES)
CASES = {
    "GA": (ga.Algorithm, CHOICES, {}),
    "GA, real genes, BLX": (ga.Algorithm, REALS, {"crossover": "blx"}),
    "GA, two children a generation": (
        ga.Algorithm,
        CHOICES,
        {"offspring": 2, "replacement": "worst"},
    ),
    "swarm": (ga.Swarm, CHOICES, {}),
    "swarm, real genes": (ga.Swarm, REALS, {}),
    "CMA-ES, real genes": (ga.CMA, REALS, {}),
}


def evolve(kind, space, settings, population: int) -> None:
    fitness, stop = np.random.default_rng(SEED).random, ga.stopping.evaluations(EVALUATIONS)
    optimiser = kind(goal="max", population=population, **settings)
    ga.evolve(lambda genomes: fitness(len(genomes)), optimiser, space, stop=stop, seed=SEED)


if __name__ == "__main__":
    for name, case in CASES.items():
        costs = (
            seconds(partial(evolve, *case, size), 2) / EVALUATIONS * 1e6 for size in (100, 2_000)
        )
        print("{}: {:.1f} µs with a population of 100, {:.1f} µs with 2,000".format(name, *costs))
