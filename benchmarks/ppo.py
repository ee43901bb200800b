"""Train Pac-Man with PPO and enter her in a tournament. It needs Stable-Baselines3."""

import time

import torch
from stable_baselines3 import PPO
from timing import SEED

import pacworkbench as pw
from pacworkbench import rl

STEPS, TICKS_PER_STEP = 2_000_000, 4


def reward(view, points):
    """About 1 in size, which suits a network, and a death costs as much as 20 pills."""
    return points / 100 - 2 * view.was_eaten(pw.PACMAN)


torch.set_num_threads(1)
envs = rl.sb3_env(256, ghosts="po_comm", ticks_per_step=TICKS_PER_STEP, reward=reward)
model = PPO("MlpPolicy", envs, 1e-3, n_steps=64, batch_size=1_024, n_epochs=4, seed=SEED)
start = time.process_time()
model.learn(STEPS)
print(f"{model.num_timesteps:,} steps in {time.process_time() - start:.0f} s of CPU time")


def likeliest(observations):
    return model.predict(observations, deterministic=True)[0]


@torch.no_grad()
def sampled(observations):
    return model.policy.get_distribution(torch.as_tensor(observations)).distribution.probs


players = [rl.Policy(likeliest, TICKS_PER_STEP), rl.Policy(sampled, TICKS_PER_STEP, sample=True)]
table = pw.tournament([*players, "random_nonrev", "po_pacman"], "po_comm", 1_000, seed=SEED)
print(table.pacman_ranking.round().to_string(index=False))
print(table.compare("likeliest", "random_nonrev"))
