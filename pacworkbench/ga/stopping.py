"""Stopping conditions (section 3.1.6), checked after each generation is evaluated."""

import time

import numpy as np

from .evolution import Condition, Evolution


def any_of(*conditions: Condition) -> Condition:
    return lambda run: any(condition(run) for condition in conditions)


def generations(count: int) -> Condition:
    """After `count` generations have been bred, so `count + 1` evaluated."""
    return lambda run: len(run.generations) > count


def evaluations(budget: int) -> Condition:
    """When another generation would exceed the budget."""

    def condition(run: Evolution) -> bool:
        return run.generations[-1].evaluations + run.algorithm.batch > budget

    return condition


def seconds(limit: float) -> Condition:
    """`limit` seconds after this call. The one condition that makes a run depend on the machine."""
    deadline = time.monotonic() + limit
    return lambda run: time.monotonic() >= deadline


def reached(fitness: float) -> Condition:
    """When a generation's best is at least this good."""

    def condition(run: Evolution) -> bool:
        best = run.generations[-1].best
        return bool(best <= fitness if run.algorithm.goal == "min" else best >= fitness)

    return condition


def no_improvement(patience: int) -> Condition:
    """When `patience` generations in a row have not beaten the best so far."""
    return lambda run: len(run.generations) - 1 - run.best_generation >= patience


def no_change() -> Condition:
    """When every genome is the same, so that selection and crossover can change nothing."""
    return lambda run: bool((run.genomes == run.genomes[0]).all())


def flat_slope(window: int, tolerance: float) -> Condition:
    """When the line through the last `window` mean fitnesses is no steeper than `tolerance`."""

    def condition(run: Evolution) -> bool:
        means = [generation.mean for generation in run.generations[-window:]]
        if len(means) < max(window, 2):
            return False
        return bool(abs(np.polyfit(np.arange(window), means, 1)[0]) <= tolerance)

    return condition
