"""The engine and the factorial on a GPU, if there is one, and the Python that no GPU speeds up."""

from functools import partial
from unittest import mock

import numpy as np
from timing import SEED, seconds

import pacworkbench as pw
from pacworkbench import ga
from pacworkbench.evolution.contest import Contest

ALGORITHMS = ga.grid(
    goal="max",
    population=100,
    offspring=2,
    mutation_rate=0.1,
    replacement=["worst", "random", "tournament", "parents"],
    mutation=["one_gene", "interchange"],
    crossover=["one_point", "multi_point", "plain", "blx", "arithmetic", "uniform"],
    selection=["ranking", "tournament"],
)


def factorial(generations=500, repeats=10, **running):
    """The runs of the notebook fsm_factorial."""
    return pw.evolve(
        pw.StateMachine(0, 0, 0, 0),
        against="starter",
        rules="classic",
        space=ga.Reals(4, 0, 100),
        optimiser=ALGORITHMS,
        generations=generations,
        repeats=repeats,
        start="random",
        shared_seeds=False,
        champion="last",
        seed=SEED,
        progress=False,
        **running,
    )


def without_games(contest, genes, seeds, *running):
    results = np.zeros((len(genes), 1, seeds.shape[-1]), [("score", "i8")])
    results["score"] = seeds % 5_000
    return results


def time_engine() -> None:
    for games in (20_000, 4_000_000):
        play = partial(
            pw.play, "starter", "starter", games, seed=SEED, rules="classic", device="cuda"
        )
        rate = play().ticks.sum() / seconds(play)
        print(f"starter vs starter, {games:,} games on the GPU: {rate / 1e9:.2f} G ticks/s")


if __name__ == "__main__":
    factorial(generations=0, repeats=1)  # compiles
    two_cores = seconds(partial(factorial, workers=2), 1)
    with mock.patch.object(Contest, "results", without_games):
        breeding = seconds(partial(factorial, workers=1), 1)
    print(f"the factorial's runs: {two_cores:.0f} s on two cores; {breeding:.0f} s with no games")
    try:
        time_engine()
    except pw.InputError as error:
        print(f"not timed: {error}")
    else:
        took = seconds(partial(factorial, device="cuda"), 1)
        print(f"the factorial's runs on the GPU: {took:.0f} s, {two_cores / took:.1f}× two cores")
