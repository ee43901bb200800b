"""As the first case of optimisers.py: tournament, two-point crossover and uniform mutation."""

import array
import random
import time
from importlib.metadata import version

import numpy as np
from deap import algorithms, base, creator, tools

GENES, POPULATION, GENERATIONS = 225, 100, 300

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
start = time.perf_counter()
algorithms.eaSimple(genomes, box, 0.9, 1.0, GENERATIONS - 1, stats, verbose=False)
cost = (time.perf_counter() - start) / (POPULATION * GENERATIONS)
print(f"DEAP {version('deap')}: {cost * 1e6:.1f} µs an individual")
