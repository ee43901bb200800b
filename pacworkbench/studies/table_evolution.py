"""What the studies of the thesis's rule tables share."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic

from .. import ga
from ..arena.replay import Replay
from ..errors import Integer
from ..players import RuleTable, find
from .evolving import EvolvingStudy, Plan, Run, check_size

PacmanName = Annotated[str, pydantic.AfterValidator(lambda name: find("pacman", name).name)]


def luckiest(kept: Sequence[dict[str, Any]]) -> np.ndarray:
    return np.array([run["genome"] for run in kept])


def champions(kept: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """A row a repeat: its luckiest table's training score, a seed of that, and a fresh score."""
    frame = pd.DataFrame(kept, columns=["training", "training_seed", "fresh"])
    return frame.rename_axis("repeat").reset_index()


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

    def plans(self, pacman: str, algorithm: ga.Algorithm, generations: int) -> list[Plan]:
        games = self.games_per_individual
        return [Plan(pacman, algorithm, generations, r, games) for r in range(self.repeats)]

    def summary(self, run: Run, plan: Plan) -> dict[str, Any]:
        """A run's "best" as the thesis has it: the table with the lowest fitness ever seen."""
        number = run.best_generation
        return {
            "curve": run.curve,
            "genome": run.leaders[number],
            "training": run.generations[number].best,
            "training_seed": run.leader_seeds[number],
            "fresh": self.fresh_score(plan, run.leaders[number]),
        }

    def evolve_cells(
        self, cells: Sequence[list[Plan]], uses: Sequence[str] = ()
    ) -> list[list[dict[str, Any]]]:
        """Each cell's repeats, as their summaries."""
        plans = [plan for cell in cells for plan in cell]
        kept = self.evolve(plans, type(self).summary, ["fresh_games", *uses])
        return [kept[start : start + self.repeats] for start in range(0, len(kept), self.repeats)]

    def lucky_and_fresh(self, pacman: str, champion: RuleTable, seed: int) -> list[Replay]:
        """A champion's game on the seed that made it champion, and one on a fresh seed."""
        trained, fresh = (
            RuleTable(champion.genes, f"{champion.name}, {where}")
            for where in ("in training", "on a fresh seed")
        )
        return [self.record(pacman, trained, seed), *self.fresh_replays(pacman, fresh, 1)]
