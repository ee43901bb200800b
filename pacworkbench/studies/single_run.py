"""One evolution of rule tables, to watch as it goes and to look into afterwards."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import pandas as pd
import pydantic

from ..arena.replay import Replay
from ..arena.tuning import Generations
from ..errors import Count, InputError, Probability
from ..ga.optimiser import Population
from ..players import RuleTable
from ..progress import track
from ..statistics import mean_intervals
from .evolving import Plan, Run
from .study import Purpose
from .table_evolution import PacmanName, TableStudy


class SingleRun(TableStudy):
    """The defaults learn within seconds. A generation's tables all play the same seeds."""

    pacman: PacmanName = "po_pacman"
    generations: Generations = 25
    population: Population = 100
    games_per_individual: Count = 20
    selection: object = "tournament"
    crossover: object = "uniform"
    crossover_rate: Probability = 0.9
    mutation: object = "uniform"
    mutation_rate: Probability = 0.005
    repeats: Count = pydantic.Field(1, le=1)
    fresh_games: Count = 1_000

    @pydantic.model_validator(mode="after")
    def _check_algorithm(self) -> Self:
        self.algorithm(self.population, self.crossover_rate, self.mutation_rate)
        return self

    def steps(self) -> Iterator["RunResults"]:
        """The results so far, after each generation."""
        algorithm = self.algorithm(self.population, self.crossover_rate, self.mutation_rate)
        plan = Plan(self.pacman, algorithm, self.generations, 0, self.games_per_individual, True)
        return (RunResults(self, run) for (run,) in self.evolving([plan]))

    def run(self) -> "RunResults":
        steps = self.steps()
        *_, results = (next(steps) for _ in track(range(self.generations + 1), "generation"))
        return results


@dataclass(frozen=True)
class RunResults:
    """Generations count from 0, or from -1 for the last."""

    study: SingleRun
    run: Run

    @property
    def history(self) -> pd.DataFrame:
        return self.run.history

    def best(self, generation: int = -1) -> RuleTable:
        count = len(self.run.leaders)
        if not -count <= generation < count:
            raise InputError(f"generation should be from 0 to {count - 1}, not {generation}")
        return RuleTable(self.run.leaders[generation], f"best of generation {generation % count}")

    def replays(self, generation: int = -1) -> list[Replay]:
        """The first generation's best beside this one's, on a seed that this one was scored on."""
        tables = [self.best(0), self.best(generation)]
        seed = self.run.leader_seeds[generation]
        return [self.study.record(self.study.pacman, table, seed) for table in tables]

    def fresh_games(self, *teams: RuleTable | str) -> pd.DataFrame:
        """Each team's games on the same seeds, which training never saw."""
        seeds = self.study.game_seeds(Purpose.FRESH, self.study.fresh_games)
        return self.study.play_all(self.study.pacman, teams, seeds)

    def compare(self, *teams: RuleTable | str) -> pd.DataFrame:
        return mean_intervals(self.fresh_games(*teams), ["team"], ["score"])
