"""What the studies of the thesis's rule tables share."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic

from .. import ga
from ..arena.replay import Replay
from ..controllers import RuleTable, find
from ..errors import Integer
from .evolving import EvolvingStudy, Run, check_size

PacmanName = Annotated[str, pydantic.AfterValidator(lambda name: find("pacman", name).name)]


def luckiest(runs: Sequence[Run]) -> np.ndarray:
    """Each run's "best" as the thesis has it: the table with the lowest fitness ever seen."""
    return np.array([run.leaders[run.best_generation] for run in runs])


class TableStudy(EvolvingStudy):
    """The defaults are the thesis's protocol."""

    TEMPLATE = RuleTable.random(0)
    SPACE = TEMPLATE.space

    selection: Any = "inverse_proportional"
    crossover: Any = "two_point"
    mutation: Any = "one_gene"
    elites: Integer = 0

    def algorithm(
        self, population: int, crossover_rate: float, mutation_rate: float
    ) -> ga.Algorithm:
        names = "repeats, population and games_per_individual"
        check_size(names, self.repeats * population, self.games_per_individual)
        return self.checked_algorithm(
            population=population,
            selection=self.selection,
            crossover=self.crossover,
            crossover_rate=crossover_rate,
            mutation=self.mutation,
            mutation_rate=mutation_rate,
            children=1,
            elites=self.elites,
        )

    def champions(self, pacman: str, runs: Sequence[Run]) -> pd.DataFrame:
        """A row for each of `luckiest`: its training score, a seed of that, and a fresh score."""
        best = [(run, run.best_generation) for run in runs]
        return pd.DataFrame(
            {
                "repeat": range(len(runs)),
                "training": [run.generations[number].best for run, number in best],
                "training_seed": [run.leader_seeds[number] for run, number in best],
                "fresh": self.fresh_scores(pacman, luckiest(runs)),
            }
        )

    def lucky_and_fresh(self, pacman: str, champion: RuleTable, seed: int) -> list[Replay]:
        """A champion's game on the seed that made it champion, and one on a fresh seed."""
        trained, fresh = (
            RuleTable(champion.genes, f"{champion.name}, {where}")
            for where in ("in training", "on a fresh seed")
        )
        return [self.record(pacman, trained, seed), *self.fresh_replays(pacman, fresh, 1)]
