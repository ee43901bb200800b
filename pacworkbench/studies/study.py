"""What every study shares: checked parameters, and random streams kept apart by purpose."""

import re
from collections.abc import Mapping
from enum import IntEnum
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from ..arena.games import Games, Workers, draw_seeds
from ..arena.tuning import Generations
from ..engine.rules import Rules, RulesField
from ..errors import Seed, Settings

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    for position, value in enumerate(values):
        if value in values[:position]:
            raise ValueError(f"{value!r} is listed twice")
    return values


# One value, or a list of different ones.
Several = Annotated[
    list[T], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_distinct)
]


class Purpose(IntEnum):
    """Each has streams of its own, so that no champion is scored on seeds that chose it."""

    BREEDING = 0
    TRAINING = 1
    PLAYOFF = 2
    FRESH = 3
    CONTROL = 4
    FINAL = 5


class Study(Settings):
    seed: Seed = 1
    rules: RulesField = Rules()
    workers: Workers | None = None
    output_dir: str = "outputs"

    @classmethod
    def from_notebook(cls, variables: Mapping[str, Any]) -> Self:
        """Check a notebook's parameters, given its `globals()`.

        papermill only warns of an unknown name, so every name that the latest cell headed
        `# Parameters` assigns is checked too. papermill heads its injected cell that way.
        """
        cells = [cell for cell in variables.get("In", []) if cell.startswith("# Parameters")]
        assigned = re.findall(r"^(\w+) *=", cells[-1], re.MULTILINE) if cells else []
        names = [*cls.model_fields, *assigned]
        return cls(**{name: variables[name] for name in names if name in variables})

    def stream(self, purpose: Purpose, repeat: int = 0) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.seed, spawn_key=(purpose, repeat))

    def game_seeds(self, purpose: Purpose, games: int, repeat: int = 0) -> np.ndarray:
        return draw_seeds(np.random.default_rng(self.stream(purpose, repeat)), games)


class Lesson(Study):
    """The parameters of a notebook that teaches the library's own calls."""

    games: Games = 1_000
    generations: Generations = 12
