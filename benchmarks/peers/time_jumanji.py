"""A batch of 64 under random moves, compiled whole, on one core. A step is a tile: four ticks."""

import os
import time
from importlib.metadata import version

if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

import jax
from jumanji.environments import PacMan

BATCH, STEPS = 64, 500
env = PacMan()


@jax.jit
def play(states, actions):
    return jax.lax.scan(
        lambda state, moves: (jax.vmap(env.step)(state, moves)[0], None), states, actions
    )[0]


states, _ = jax.vmap(env.reset)(jax.random.split(jax.random.PRNGKey(1), BATCH))
actions = jax.random.randint(jax.random.PRNGKey(2), (STEPS, BATCH), 0, 4)
jax.block_until_ready(play(states, actions))
start = time.perf_counter()
jax.block_until_ready(play(states, actions))
rate = 4 * BATCH * STEPS / (time.perf_counter() - start)
print(f"Jumanji {version('jumanji')}: {rate / 1e6:.1f} M ticks/s")
