"""The GA's own cost per individual, beside DEAP's if that is installed (pip install deap).

Both breed 100 genomes of 225 genes by tournament, two-point crossover and uniform mutation, and
keep each generation's statistics. Fitness costs nothing.
"""

import array
import importlib.util
import random
from functools import partial

import numpy as np
from engine import seconds

from pacworkbench import ga

GENES, POPULATION, GENERATIONS = 225, 100, 300
FITNESS = np.random.default_rng(0).random(POPULATION)


def ours(space, **settings) -> None:
    algorithm = ga.Algorithm(goal="max", population=POPULATION, **settings)
    stop = ga.stopping.evaluations(POPULATION * GENERATIONS)
    ga.evolve(lambda genomes: FITNESS[: len(genomes)], algorithm, space, stop=stop, seed=1)


def deap() -> None:
    from deap import algorithms, base, creator, tools

    if not hasattr(creator, "Genome"):
        creator.create("Fitness", base.Fitness, weights=(1.0,))
        creator.create("Genome", array.array, typecode="b", fitness=creator.Fitness)
    random.seed(1)
    box = base.Toolbox()
    box.register("evaluate", lambda genome: (genome[0],))
    box.register("select", tools.selTournament, tournsize=3)
    box.register("mate", tools.cxTwoPoint)
    box.register("mutate", tools.mutUniformInt, low=0, up=4, indpb=0.01)
    stats = tools.Statistics(lambda genome: genome.fitness.values[0])
    for summary in (np.min, np.mean, np.max, np.std):
        stats.register(summary.__name__, summary)
    genomes = [creator.Genome(random.choices(range(5), k=GENES)) for _ in range(POPULATION)]
    algorithms.eaSimple(genomes, box, 0.9, 1.0, GENERATIONS - 1, stats, verbose=False)


if __name__ == "__main__":
    choices, reals = ga.Choices(GENES, 5), ga.Reals(GENES)
    cases = {
        "pacworkbench": partial(ours, choices),
        "pacworkbench, real genes": partial(ours, reals),
        "pacworkbench, real genes, BLX": partial(ours, reals, crossover="blx"),
        "pacworkbench, two children a generation": partial(
            ours, choices, offspring=2, replacement="worst"
        ),
    }
    if importlib.util.find_spec("deap"):
        cases["DEAP"] = deap
    for name, run in cases.items():
        print(f"{name}: {seconds(run) / (POPULATION * GENERATIONS) * 1e6:.2f} µs per individual")
