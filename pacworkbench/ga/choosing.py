"""Optimisers by name, with settings that suit a space."""

import itertools
from collections.abc import Mapping
from functools import partial
from typing import Any

from ..errors import InputError, unknown
from .algorithm import Algorithm
from .cma_es import CMA
from .nsga2 import NSGA2
from .optimiser import Optimiser
from .selection import Goal
from .spaces import Choices, Reals, Space
from .swarm import Swarm

OPTIMISERS: dict[str, type[Optimiser]] = {
    "ga": Algorithm,
    "swarm": Swarm,
    "cma": CMA,
    "nsga2": NSGA2,
}
OptimiserLike = Optimiser | str | Mapping[str, Any]


def optimiser_of(given: OptimiserLike, goal: Goal, space: Space, noisy: bool = False) -> Optimiser:
    """An optimiser from itself, its name, or a mapping of its `name` and settings.

    The settings that are left out suit the space, and a fitness that is `noisy` or not.
    """
    if isinstance(given, Optimiser):
        if given.goal != goal:
            raise InputError(f"optimiser: its goal should be {goal!r} for this side")
        return given
    settings = dict(given) if isinstance(given, Mapping) else {"name": given}
    name = str(settings.pop("name", "ga")).lower()
    if name not in OPTIMISERS:
        raise unknown("optimiser", name, OPTIMISERS)
    defaults: dict[str, Any] = {"population": 40}
    if issubclass(OPTIMISERS[name], Algorithm):
        defaults |= _operators_for(space)
    if name == "nsga2":
        defaults["reevaluate"] = noisy
    try:
        return optimiser_of(OPTIMISERS[name](**{"goal": goal} | defaults | settings), goal, space)
    except InputError as error:
        raise InputError(f"optimiser: {str(error).removeprefix('optimiser: ')}") from None


def _operators_for(space: Space) -> dict[str, Any]:
    if isinstance(space, Choices):
        return {"crossover": "uniform", "mutation_rate": min(0.3, 1 / space.length)}
    crossover = "blx" if isinstance(space, Reals) else "uniform"
    rate = min(0.3, 2 / space.length)
    return {"crossover": crossover, "mutation": "gaussian", "mutation_rate": rate}


def grid(**settings: Any) -> list[Algorithm]:
    """An `Algorithm` for each combination of the listed settings, the last varying fastest."""
    choices = [value if isinstance(value, list | tuple) else [value] for value in settings.values()]
    combinations = itertools.product(*choices)
    return [Algorithm(**dict(zip(settings, values, strict=True))) for values in combinations]


def name_of(operator: Any) -> str:
    """An operator's name with its options, as in `blx(alpha=0.1)`."""
    if isinstance(operator, partial):
        return name_of({"name": name_of(operator.func), **operator.keywords})
    if isinstance(operator, Mapping):
        options = ", ".join(f"{key}={value}" for key, value in operator.items() if key != "name")
        return name_of(operator.get("name")) + (f"({options})" if options else "")
    if callable(operator):
        return getattr(operator, "__name__", type(operator).__name__)
    return str(operator).lower()
