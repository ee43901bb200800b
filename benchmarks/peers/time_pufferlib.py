"""Its C environment under random moves. A step is a tile: four ticks."""

import time
from importlib.metadata import version

import numpy as np
from pufferlib.ocean.pacman.pacman import Pacman

BATCH, STEPS = 1_024, 2_000

env = Pacman(num_envs=BATCH)
env.reset(1)
actions, start = np.random.default_rng(1).integers(4, size=(STEPS, BATCH)), time.perf_counter()
for row in actions:
    env.step(row)
rate = 4 * actions.size / (time.perf_counter() - start)
print(f"PufferLib {version('pufferlib')}: {rate / 1e6:.1f} M ticks/s")
