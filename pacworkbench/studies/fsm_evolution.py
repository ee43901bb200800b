"""What the studies of Miranda and Peinado's state machine share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import pydantic

from .. import ga
from ..arena.pairing import Pairing
from ..arena.replay import Replay
from ..arena.tuning import Generations
from ..engine.rules import PRESETS, RulesField
from ..errors import Count, InputError, Number, Probability
from ..ga.optimiser import Population
from ..players import StateMachine
from ..players.state_machine import THRESHOLDS, PillRadius
from ..statistics import mean_intervals
from .evolving import EvolvingStudy, Plan, Run, check_size
from .fsm_published import ROLES, START, WINNERS
from .study import Purpose, Several

Combination = dict[str, str]  # an operator's name for each role


def operator_name(choice: Any) -> str:
    if isinstance(choice, partial):
        return operator_name({"name": choice.func.__name__, **choice.keywords})
    if isinstance(choice, Mapping):
        options = ", ".join(f"{key}={value}" for key, value in choice.items() if key != "name")
        return operator_name(choice.get("name")) + (f"({options})" if options else "")
    return getattr(choice, "__name__", str(choice).lower())


def rows_of(frame: pd.DataFrame, combination: Combination) -> pd.DataFrame:
    return frame[(frame[list(combination)] == pd.Series(combination)).all(axis=1)]


class MachineStudy(EvolvingStudy):
    """The defaults are the paper's sizes, and our readings of what it leaves open."""

    SPACE = ga.Reals(len(THRESHOLDS))
    TEMPLATE = StateMachine(0, 0, 0, 0)
    GENE_PARAMETERS = ("gene_scale", "pill_radius", "use_edible_time")

    replacement: Several[Any] = ["worst", "random", "tournament", "parents"]
    mutation: Several[Any] = ["one_gene", "interchange"]
    crossover: Several[Any] = ["one_point", "multi_point", "plain", "blx", "arithmetic", "uniform"]
    selection: Several[Any] = ["ranking", "tournament"]
    population: Population = 100
    generations: Generations = 500
    games_per_individual: Count = 10
    gene_scale: Annotated[Number, pydantic.Field(gt=0)] = 100

    offspring: Count = 2
    crossover_rate: Probability = 0.9
    mutation_rate: Probability = 0.1
    tournament_size: Count = 3
    pill_radius: PillRadius = 40
    use_edible_time: bool = True
    ghosts: str = "starter"
    rules: RulesField = PRESETS["classic"]

    repeats: Count = 10
    fresh_games: Count = 500
    final_games: Annotated[Count, pydantic.Field(le=1_000_000)] = 2_000

    @pydantic.model_validator(mode="after")
    def _check_operators(self) -> Self:
        Pairing(self.TEMPLATE, self.ghosts, self.rules)
        names = "repeats, population and games_per_individual"
        check_size(names, self.repeats * self.population, self.games_per_individual)
        for role in ROLES:
            if len(set(map(operator_name, getattr(self, role)))) < len(getattr(self, role)):
                raise InputError(f"{role}: two operators have the same name")
            for name in self.operators(role):
                self.algorithm(START | {role: name})
        return self

    def operators(self, role: str) -> dict[str, Any]:
        """A role's operators by name. The paper's first and last choices always take part."""
        choices = {operator_name(choice): choice for choice in getattr(self, role)}
        for name in (START[role], WINNERS[role]):
            choices.setdefault(name, name)
        if isinstance(choices.get("tournament"), str):
            choices["tournament"] = {"name": "tournament", "size": self.tournament_size}
        return choices

    def algorithm(self, combination: Combination) -> ga.Algorithm:
        return self.checked_algorithm(
            population=self.population,
            offspring=self.offspring,
            crossover_rate=self.crossover_rate,
            mutation_rate=self.mutation_rate,
            **{role: self.operators(role)[name] for role, name in combination.items()},
        )

    def machine(self, thresholds: Any, name: str, **readings: Any) -> StateMachine:
        own: Any = {"pill_radius": self.pill_radius, "use_edible_time": self.use_edible_time}
        return StateMachine(*thresholds, name=name, **own | readings)

    def genes(self, genomes: np.ndarray) -> np.ndarray:
        genes = np.tile(self.machine([0] * len(THRESHOLDS), "").genes, (len(genomes), 1))
        genes[:, : len(THRESHOLDS)] = self.gene_scale * genomes
        return genes

    def summary(self, run: Run, plan: Plan) -> dict[str, Any]:
        """A run's champion is the fittest of its last generation, as in the paper."""
        last, genome = run.generations[-1], run.leaders[-1]
        fitness = {"worst": last.worst, "mean": last.mean, "best": last.best}
        return fitness | {"fresh": self.fresh_score(plan, genome), "genome": genome}

    def run_combinations(
        self, combinations: Sequence[Combination], repeats: range
    ) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
        """A row for each repeat of each combination, and that run's summary."""
        labels = pd.DataFrame([c | {"repeat": r} for c in combinations for r in repeats])
        plans = [
            Plan(self.ghosts, algorithm, self.generations, repeat, self.games_per_individual)
            for algorithm in map(self.algorithm, combinations)
            for repeat in repeats
        ]
        kept = self.evolve(plans, type(self).summary, ["fresh_games"])
        runs = labels.join(pd.DataFrame(kept, columns=["worst", "mean", "best", "fresh"]))
        runs[list(THRESHOLDS)] = self.gene_scale * np.array([run["genome"] for run in kept])
        return runs, kept


@dataclass(frozen=True)
class MachineRuns:
    study: MachineStudy
    runs: pd.DataFrame  # a row a run: its last generation's fitness, and its champion

    @property
    def champion(self) -> StateMachine:
        """The best of all the runs' champions on their fresh games."""
        row = self.runs.iloc[self.runs["fresh"].argmax()]
        return self.study.machine(row[list(THRESHOLDS)], "champion")

    def final_games(self, *others: StateMachine) -> pd.DataFrame:
        """The champion, `others` and `starter` on seeds that neither training nor choosing saw."""
        study = self.study
        seeds = study.game_seeds(Purpose.FINAL, study.final_games)
        return study.play_all(study.ghosts, [self.champion, *others, "starter"], seeds)

    def final_table(self, *others: StateMachine) -> pd.DataFrame:
        machines = pd.DataFrame(
            [{"player": m.name, **m.thresholds} for m in (self.champion, *others)]
        )
        scores = mean_intervals(self.final_games(*others), ["player"], ["score"])
        return machines.merge(scores, "right")

    def replays(self, games: int = 1) -> list[Replay]:
        return list(self.study.fresh_replays(self.study.ghosts, self.champion, games))
