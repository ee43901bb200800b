"""Each notebook through the command with its defaults, from an empty compile cache."""

import re
import tempfile

from timing import python, seconds

COMMAND = "from pacworkbench.cli import app; app()"
BY_NAME = ("tour", "your_own_controller", "ghosts_beyond", "pacman_beyond", "fsm_factorial")

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as output:

        def reproduce(*names: str) -> None:
            said = python(COMMAND, "reproduce", *names, "--output", output, NUMBA_CACHE_DIR=cache)
            print(
                "; ".join(map(" ".join, re.findall(r"(?m)^(\w+): wrote .* in (\d+ s)$", said))),
                flush=True,
            )

        print(f"the three papers: {seconds(reproduce, 1):.0f} s")
        print(f"the same again, from stored work: {seconds(reproduce, 1):.0f} s")
        reproduce(*BY_NAME)
