"""What the thesis could not afford: a control, fresh seeds, and a much larger run."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import pydantic

from .. import ga
from ..arena.pairing import Pairing
from ..arena.replay import Replay
from ..arena.tuning import Generations
from ..errors import Count, Probability
from ..ga.optimiser import Population
from ..players import Controller, RuleTable
from ..statistics import mean_intervals
from .evolving import Plan, Run, check_size, histories
from .study import Purpose
from .table_evolution import PacmanName, TableStudy, champions

THESIS_GA, RANDOM_SEARCH, RANDOM_TABLE = "thesis GA", "random search", "random table"
_FINALISTS = 20  # how many of a large run's last generation enter the play-off


class BudgetStudy(TableStudy):
    pacman: PacmanName = "po_pacman"
    generations: Generations = 10
    population: Population = 8
    crossover_rate: Probability = 0.9
    mutation_rate: Probability = 0.05
    fresh_games: Count = 400

    large_repeats: Count = 3
    large_generations: Generations = 70
    large_population: Population = 200
    large_games_per_individual: Count = 20
    large_selection: Any = {"name": "tournament", "size": 4}
    large_crossover: Any = "uniform"
    large_crossover_rate: Probability = 1.0
    large_mutation: Any = "uniform"
    large_mutation_rate: Probability = 0.002
    playoff_games: Count = 400
    final_games: Annotated[Count, pydantic.Field(le=1_000_000)] = 4_000
    scripted_teams: list[str] = ["po", "po_comm"]

    @pydantic.model_validator(mode="after")
    def _check_plans(self) -> Self:
        self._thesis_algorithms()
        self._large_algorithm()
        check_size(
            "large_repeats and playoff_games", self.large_repeats * _FINALISTS, self.playoff_games
        )
        for team in self.scripted_teams:
            try:
                Pairing(self.pacman, team, self.rules)
            except ValueError as error:
                raise ValueError(f"scripted_teams: {error}") from None
        return self

    def _thesis_algorithms(self) -> dict[str, tuple[ga.Algorithm, int]]:
        """Random search is one random generation as large as the GA's whole run."""
        rates = (self.crossover_rate, self.mutation_rate)
        return {
            THESIS_GA: (self.algorithm(self.population, *rates), self.generations),
            RANDOM_SEARCH: (self.algorithm(self.population * (self.generations + 1), *rates), 0),
        }

    def _large_algorithm(self) -> ga.Algorithm:
        names = "large_repeats, large_population and large_games_per_individual"
        tables = self.large_repeats * self.large_population
        check_size(names, tables, self.large_games_per_individual)
        settings = [
            "population",
            "selection",
            "crossover",
            "crossover_rate",
            "mutation",
            "mutation_rate",
        ]
        try:
            return self.checked_algorithm(
                **{name: getattr(self, f"large_{name}") for name in settings}
            )
        except ValueError as error:
            raise ValueError(f"large_{error}") from None

    def run_controls(self) -> "Controls":
        """The thesis's GA, random search on as many games, and a table that nothing chose."""
        methods = self._thesis_algorithms()
        cells = self.evolve_cells([self.plans(self.pacman, *method) for method in methods.values()])
        frames = [
            champions(runs).assign(method=name) for name, runs in zip(methods, cells, strict=True)
        ]
        tables = self.SPACE.sample(
            np.random.default_rng(self.stream(Purpose.CONTROL)), self.repeats
        )
        fresh = self.fresh_scores(self.pacman, tables)
        unchosen = {"method": RANDOM_TABLE, "repeat": range(self.repeats), "fresh": fresh}
        everything = pd.concat([*frames, pd.DataFrame(unchosen)], ignore_index=True)
        return Controls(self, everything[["method", "repeat", "training", "fresh"]])

    def _play_off(self, run: Run, plan: Plan) -> dict[str, Any]:
        finalists = run.genomes[ga.selection.elite(run.fitness, "min", _FINALISTS)]
        scores = self.scores(
            plan.opponent, finalists, self.game_seeds(Purpose.PLAYOFF, self.playoff_games)
        )
        winner = {"score": scores.min(), "genome": finalists[scores.argmin()]}
        return winner | {"curve": run.curve, "ancestor": run.leaders[0]}

    def run_large(self) -> "LargeRuns":
        """A play-off on seeds of its own picks the champions, so their final score is unbiased."""
        settings = (self.pacman, self._large_algorithm(), self.large_generations)
        games, repeats = self.large_games_per_individual, range(self.large_repeats)
        plans = [Plan(*settings, repeat, games, shared=True) for repeat in repeats]
        runs = self.evolve(plans, BudgetStudy._play_off, ["playoff_games"])
        winners = [(run["score"], repeat, run["genome"]) for repeat, run in enumerate(runs)]
        champion, *others = (
            RuleTable(genome, f"run {repeat + 1}{' (champion)' if place == 0 else ''}")
            for place, (_, repeat, genome) in enumerate(sorted(winners))
        )
        teams: list[Controller | str] = [champion, *others, *self.scripted_teams]
        return LargeRuns(
            self,
            histories(runs),
            RuleTable(runs[min(winners)[1]]["ancestor"], "best of generation 0"),
            RuleTable(champion.genes, "champion"),
            self.play_all(self.pacman, teams, self.game_seeds(Purpose.FRESH, self.final_games)),
        )


@dataclass(frozen=True)
class Controls:
    study: BudgetStudy
    runs: pd.DataFrame  # a row for each repeat of each method

    def table(self) -> pd.DataFrame:
        return mean_intervals(self.runs, ["method"], ["training", "fresh"])

    def differences(self) -> pd.DataFrame:
        """The GA's fresh score less each control's, paired by repeat. Below 0 favours the GA."""
        fresh = self.runs.pivot(index="repeat", columns="method", values="fresh")
        gaps = fresh[[RANDOM_SEARCH, RANDOM_TABLE]].rsub(fresh[THESIS_GA], axis=0)
        gaps = gaps.melt(var_name="against", value_name="difference")
        table = mean_intervals(gaps, ["against"], ["difference"])
        low, high = table["difference_low"], table["difference_high"]
        verdicts = ["untested", "GA is better", "GA is worse"]
        table["verdict"] = np.select(
            [low.isna(), high < 0, low > 0], verdicts, "no difference shown"
        )
        return table


@dataclass(frozen=True)
class LargeRuns:
    study: BudgetStudy
    history: pd.DataFrame  # a row for each generation of each run
    ancestor: RuleTable  # the best of the first generation of the champion's run
    champion: RuleTable
    games: pd.DataFrame  # every team's final games, all on the same fresh seeds

    def table(self) -> pd.DataFrame:
        """With the games that ran out the clock, since trapping her for ever is no win."""
        table = mean_intervals(self.games, ["team"], ["score"])
        teams = self.games.groupby("team", sort=False)
        table["mean_ticks"] = teams["ticks"].mean().to_numpy()
        table["games"] = teams.size().to_numpy()
        table["ran_out_the_clock"] = (
            teams["ending"].agg(lambda x: (x != "caught").sum()).to_numpy(int)
        )
        return table

    def curves(self) -> pd.DataFrame:
        return mean_intervals(self.history, ["generation"], ["best", "mean"])

    def champion_replays(self, games: int = 1_000) -> list[Replay]:
        """The first of its final games."""
        games = min(games, self.study.final_games)
        return list(self.study.fresh_replays(self.study.pacman, self.champion, games))

    def firings(self, replays: list[Replay]) -> pd.DataFrame:
        """The champion's rules, the most used first."""
        rules = self.champion.to_frame(replays).reset_index()
        return rules.sort_values("fired", ascending=False, kind="stable", ignore_index=True)

    def replays(self) -> list[Replay]:
        """The ancestor and the champion on the same fresh seed."""
        study, tables = self.study, (self.ancestor, self.champion)
        return [next(study.fresh_replays(study.pacman, table, 1)) for table in tables]
