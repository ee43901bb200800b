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

from ..errors import Count, InputError, Integer, Probability, Settings, unknown
from . import crossover, mutation, replacement, selection
from .optimiser import Optimiser, Search
from .spaces import Space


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


Selection = Annotated[Any, AfterValidator(partial(_resolve, selection))]
Crossover = Annotated[Any, AfterValidator(partial(_resolve, crossover))]
Mutation = Annotated[Any, AfterValidator(partial(_resolve, mutation))]
Replacement = Annotated[Any, AfterValidator(partial(_resolve, replacement))] | None


class Algorithm(Optimiser):
    """Each operator is a function, its name, or a mapping such as `{name: tournament, size: 5}`."""

    selection: Selection = selection.tournament
    crossover: Crossover = crossover.two_point
    crossover_rate: Probability = 0.9  # for each pair; otherwise the children are copies
    mutation: Mutation = mutation.uniform
    mutation_rate: Probability = 0.01
    children: Literal[1, 2] = 2  # from each pair
    elites: Annotated[Integer, Field(ge=0)] = 0
    # Given both, a generation is only this many children, which take the places of others.
    offspring: Count | None = None
    replacement: Replacement = None

    @pydantic.model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.elites >= self.population:
            raise ValueError(f"elites: should be below {self.population}, the population")
        if (self.offspring is None) != (self.replacement is None):
            raise ValueError("offspring and replacement: give both or neither")
        if self.offspring and self.offspring > self.population:
            raise ValueError(f"offspring: should be at most {self.population}, the population")
        if self.offspring and self.elites:
            raise ValueError("elites: with offspring, the replacement decides who survives")
        return self

    @property
    def batch(self) -> int:
        return self.offspring or self.population

    def search(self, rng: Generator, space: Space, start: np.ndarray | None) -> Search:
        return Breeding(self, rng, space, start)

    def breed(
        self, rng: Generator, space: Space, genomes: np.ndarray, fitness: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The children, and the rows that they take. Operators get copies, which they may edit."""
        wanted = self.offspring or self.population - self.elites
        pairs = -(-wanted // self.children)
        selected = self.selection(rng, fitness.copy(), self.goal, pairs)
        chosen = _rows("selection", selected, (pairs, 2), fitness).T
        parents = genomes[chosen]
        crossed = rng.random((pairs, 1)) < self.crossover_rate
        made = _shaped("crossover", self.crossover(rng, *parents.copy()), parents.shape)
        offspring = np.where(crossed, space.confine(made, "crossover"), parents)
        children = offspring[: self.children].reshape(-1, space.length)[:wanted]
        made = self.mutation(rng, children, space, self.mutation_rate)
        children = space.confine(_shaped("mutation", made, children.shape), "mutation")
        if self.replacement:
            rows = self.replacement(rng, fitness.copy(), self.goal, chosen.flatten()[:wanted])
            return children, _rows("replacement", rows, (wanted,), fitness)
        elites = genomes[selection.elite(fitness, self.goal, self.elites)]
        return np.concatenate([elites, children]), np.arange(self.population)


class Breeding(Search):
    def __init__(
        self, algorithm: Algorithm, rng: Generator, space: Space, start: np.ndarray | None
    ) -> None:
        self.algorithm, self.rng, self.space = algorithm, rng, space
        self.founders = space.sample(rng, algorithm.population)
        if start is not None:
            self.founders[0] = start

    def breed(self, genomes: np.ndarray, fitness: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.algorithm.breed(self.rng, self.space, genomes, fitness)


def _shaped(role: str, made: Any, shape: tuple[int, ...]) -> np.ndarray:
    made = np.asarray(made)
    if made.shape != shape:
        raise InputError(f"{role}: the operator should return shape {shape}, not {made.shape}")
    return made


def _rows(role: str, made: Any, shape: tuple[int, ...], fitness: np.ndarray) -> np.ndarray:
    rows = _shaped(role, made, shape)
    if rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= len(fitness):
        raise InputError(f"{role}: the operator should return rows from 0 to {len(fitness) - 1}")
    return rows
