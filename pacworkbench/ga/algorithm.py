"""A genetic algorithm's settings, and the step from one generation to the next."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, partial
from types import ModuleType
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic
from numpy.random import Generator
from pydantic import AfterValidator, Field

from ..errors import Integer, Probability, Settings, unknown
from . import crossover, mutation, selection
from .selection import Goal
from .spaces import Space

MAX_POPULATION = 1_000_000


@cache
def _options_of(operator: Callable[..., Any]) -> type[Settings]:
    """An operator's keyword-only arguments, as settings."""
    fields: dict[str, Any] = {
        name: (parameter.annotation, parameter.default)
        for name, parameter in inspect.signature(operator).parameters.items()
        if parameter.kind == parameter.KEYWORD_ONLY
    }
    return pydantic.create_model("Options", __base__=Settings, **fields)


def _resolve(role: ModuleType, choice: Any) -> Callable[..., Any]:
    """An operator from itself, its name, or a mapping of its `name` and options."""
    if callable(choice):
        return choice
    options = dict(choice) if isinstance(choice, Mapping) else {"name": choice}
    name = options.pop("name", None)
    known = {operator.__name__: operator for operator in role.OPERATORS}
    if (operator := known.get(str(name).lower())) is None:
        raise unknown("operator", name, known)
    return partial(operator, **dict(_options_of(operator)(**options))) if options else operator


Population = Annotated[Integer, Field(ge=2, le=MAX_POPULATION)]
Selection = Annotated[Any, AfterValidator(partial(_resolve, selection))]
Crossover = Annotated[Any, AfterValidator(partial(_resolve, crossover))]
Mutation = Annotated[Any, AfterValidator(partial(_resolve, mutation))]


class Algorithm(Settings):
    """Each operator is a function, its name, or a mapping such as `{name: tournament, size: 5}`."""

    goal: Goal
    population: Population = 100
    selection: Selection = selection.tournament
    crossover: Crossover = crossover.two_point
    crossover_rate: Probability = 0.9  # for each pair; otherwise the children are copies
    mutation: Mutation = mutation.uniform
    mutation_rate: Probability = 0.01
    children: Literal[1, 2] = 2  # from each pair
    elites: Annotated[Integer, Field(ge=0)] = 0

    @pydantic.model_validator(mode="after")
    def _leave_room_for_children(self) -> Self:
        if self.elites >= self.population:
            raise ValueError(f"elites: should be below {self.population}, the population")
        return self

    def breed(
        self, rng: Generator, space: Space, genomes: np.ndarray, fitness: np.ndarray
    ) -> np.ndarray:
        """The next generation: the elites, then the children."""
        wanted = self.population - self.elites
        pairs = -(-wanted // self.children)
        parents = genomes[self.selection(rng, fitness, self.goal, pairs).T]
        crossed = rng.random((pairs, 1)) < self.crossover_rate
        offspring = np.where(crossed, self.crossover(rng, *parents), parents)
        children = offspring[: self.children].reshape(-1, space.length)[:wanted]
        elites = genomes[selection.elite(fitness, self.goal, self.elites)]
        return np.concatenate([elites, self.mutation(rng, children, space, self.mutation_rate)])
