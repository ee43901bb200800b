"""Each optimiser's own cost for an individual, with 225 genes and fitness that costs nothing."""

import time
from functools import partial

import moocore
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


def zdt1(genomes):
    distance = 1 + 9 * genomes[:, 1:].mean(axis=1)
    return np.c_[genomes[:, 0], distance * (1 - np.sqrt(genomes[:, 0] / distance))]


def time_nsga2() -> None:
    """On ZDT1 with 30 genes, whose true front has a hypervolume of 0.8767 below (1.1, 1.1)."""
    space, volumes, times = ga.Reals(30), [], []
    optimiser = ga.optimiser_of({"name": "nsga2", "population": 100}, "min", space)
    for seed in range(10):
        start = time.process_time()
        run = ga.evolve(zdt1, optimiser, space, stop=ga.stopping.evaluations(25_000), seed=seed)
        times.append(time.process_time() - start)
        volumes.append(moocore.hypervolume(run.front.fitness, ref=[1.1, 1.1]))
    print(
        f"NSGA-II, ZDT1: hypervolume {np.mean(volumes):.4f} "
        f"({min(volumes):.4f} to {max(volumes):.4f}) in {np.median(times):.2f} s"
    )


if __name__ == "__main__":
    time_nsga2()
    for name, case in CASES.items():
        costs = (
            seconds(partial(evolve, *case, size), 2) / EVALUATIONS * 1e6 for size in (100, 2_000)
        )
        print("{}: {:.1f} µs with a population of 100, {:.1f} µs with 2,000".format(name, *costs))
