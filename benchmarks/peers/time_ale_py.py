"""The Atari game under random moves, a frame a step."""

import random
import time
from importlib.metadata import version

from ale_py import ALEInterface, roms

FRAMES = 30_000

random.seed(1)
ale = ALEInterface()
ale.loadROM(roms.get_rom_path("ms_pacman"))
actions, start = ale.getMinimalActionSet(), time.perf_counter()
for action in random.choices(actions, k=FRAMES):
    ale.act(action)
    if ale.game_over():
        ale.reset_game()
print(f"ale-py {version('ale-py')}: {FRAMES / (time.perf_counter() - start) / 1e6:.3f} M frames/s")
