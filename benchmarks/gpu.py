"""The engine and the factorial on a GPU, if there is one, and the Python that no GPU speeds up."""

from functools import partial

import numpy as np
from timing import SEED, seconds

import pacworkbench as pw
from pacworkbench.studies import FactorialStudy


class BreedingAlone(FactorialStudy):
    def scores(self, opponent, genomes, seeds):
        return np.resize(seeds, len(genomes)) % 5_000.0


def time_engine() -> None:
    for games in (20_000, 4_000_000):
        play = partial(
            pw.play, "starter", "starter", games, seed=SEED, rules="classic", device="cuda"
        )
        rate = play().ticks.sum() / seconds(play)
        print(f"starter vs starter, {games:,} games on the GPU: {rate / 1e9:.2f} G ticks/s")


if __name__ == "__main__":
    FactorialStudy(repeats=1, generations=0).run()  # compiles
    two_cores = seconds(FactorialStudy(seed=SEED, workers=2).run, 1)
    breeding = seconds(BreedingAlone(seed=SEED, workers=1).run, 1)
    print(f"the factorial's runs: {two_cores:.0f} s on two cores; {breeding:.0f} s with no games")
    try:
        time_engine()
    except pw.InputError as error:
        print(f"not timed: {error}")
    else:
        took = seconds(FactorialStudy(seed=SEED, device="cuda").run, 1)
        print(f"the factorial's runs on the GPU: {took:.0f} s, {two_cores / took:.1f}× two cores")
