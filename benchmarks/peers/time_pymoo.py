"""As the ZDT1 case of optimisers.py: NSGA-II with a population of 100, for 25,000 evaluations."""

import time
from importlib.metadata import version

import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV
from pymoo.optimize import minimize
from pymoo.problems import get_problem

volumes, times = [], []
for seed in range(10):
    start = time.process_time()
    result = minimize(get_problem("zdt1"), NSGA2(pop_size=100), ("n_eval", 25_000), seed=seed)
    times.append(time.process_time() - start)
    volumes.append(HV(ref_point=np.array([1.1, 1.1]))(result.F))
print(
    f"pymoo {version('pymoo')}, ZDT1: hypervolume {np.mean(volumes):.4f} "
    f"({min(volumes):.4f} to {max(volumes):.4f}) in {np.median(times):.2f} s"
)
