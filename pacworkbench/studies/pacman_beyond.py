"""Evolving the searching Pac-Man's weights, and co-evolving her with the ghosts."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import pydantic

from .. import ga
from ..arena.coevolution import Rivals, coevolve
from ..arena.games import record
from ..arena.replay import Replay
from ..arena.tuning import Generations, check_batch
from ..engine.rules import Rules, RulesField
from ..errors import Count
from ..ga.optimiser import Population
from ..players import NetworkGhosts, SearchPacman
from ..players.search import Simulations
from ..players.search_weights import WEIGHTS
from ..statistics import mean_intervals, paired_p, stacked
from .beyond import BeyondStudy, FreshGames, Pacmen, geometric_mean
from .ghosts_beyond import BASELINE, TeamName
from .study import Purpose, Several
from .table_evolution import PacmanName

BEST_PUBLISHED = 7_913  # Price and Schrum (CEC 2019), against the starter ghosts for 4,000 ticks
ARMS: dict[Rivals, str] = {
    "first": "fixed opponent",
    "latest": "co-evolution",
    "hall": "hall of fame",
}


class PacmanStudy(BeyondStudy):
    rules: RulesField = Rules.of("cig2018")
    ghosts: Several[TeamName] = [BASELINE]
    training_simulations: Simulations = 16
    generations: Generations = 10
    population: Population = 16
    games: Count = 10
    simulations: Simulations = 64
    budgets: Several[Simulations] = [4, 16, 64]
    scripted_pacmen: Several[PacmanName] = ["po_pacman", "teacher"]
    final_games: FreshGames = 200

    repeats: Annotated[Count, pydantic.Field(le=1_000)] = 3
    coevolution_rules: RulesField = Rules()
    coevolution_simulations: Simulations = 4
    coevolution_generations: Generations = 15
    coevolution_population: Population = 12
    coevolution_opponents: Annotated[Count, pydantic.Field(le=1_000)] = 4
    coevolution_games: Count = 1
    strangers: Pacmen = [{"pacman": "po_pacman"}]
    stranger_games: FreshGames = 400

    @pydantic.model_validator(mode="after")
    def _check_plans(self) -> Self:
        self._coevolving().opponents(self.strangers)
        for population, games in (
            (self.population, len(self.ghosts) * self.games),
            (self.coevolution_population, self.coevolution_opponents * self.coevolution_games),
        ):
            check_batch(ga.CMA(goal="max", population=population), SearchPacman(), games)
        return self

    def _coevolving(self) -> Self:
        return self.model_copy(update={"rules": self.coevolution_rules})

    def train(self) -> "Searcher":
        settings = {
            "optimiser": {"name": "cma", "population": self.population},
            "generations": self.generations,
            "games": self.games,
        }
        given, seed = (
            SearchPacman(simulations=self.training_simulations),
            self.whole_seed(Purpose.TRAINING),
        )
        (run,) = self.each(BeyondStudy.trained, [(given, self.ghosts, seed, settings)])
        player = SearchPacman(run["genes"], "champion", simulations=self.simulations)
        return Searcher(self, player, run["history"])

    def _coevolved(self, player: SearchPacman, arm: Rivals, repeat: int) -> np.ndarray:
        halls = coevolve(
            player.with_options(simulations=self.coevolution_simulations),
            NetworkGhosts(hidden=0),
            rivals=arm,
            opponents=self.coevolution_opponents,
            optimiser={"name": "cma", "population": self.coevolution_population},
            generations=self.coevolution_generations,
            games=self.coevolution_games,
            seed=self.whole_seed(Purpose.CONTROL, repeat),
            rules=self.rules,
            workers=self.workers,
            checkpoints=self.checkpoints,
        )
        return halls.ghosts[-1].genes

    def coevolve(self, player: SearchPacman) -> "Robustness":
        """Linear ghosts learn from nothing, on equal games in each arm. She starts as `player`."""
        study, frames = self._coevolving(), []
        strangers = study.opponents(self.strangers)
        jobs = [(player, arm, repeat) for arm in ARMS for repeat in range(self.repeats)]
        uses = [name for name in PacmanStudy.model_fields if name.startswith("coevolution_")]
        for (_, arm, repeat), genes in zip(
            jobs, study.each(PacmanStudy._coevolved, jobs, uses), strict=True
        ):
            games = study.against(NetworkGhosts(genes, hidden=0), strangers, self.stranger_games)
            frames.append(games.assign(training=ARMS[arm], repeat=repeat))
        by = ["training", "repeat", "pacman"]
        means = pd.concat(frames).groupby(by, sort=False)["score"].mean().reset_index()
        baseline = (
            study.against(BASELINE, strangers, self.stranger_games)
            .groupby("pacman")["score"]
            .mean()
        )
        return Robustness(self, means.assign(share=means["score"] / means["pacman"].map(baseline)))


@dataclass(frozen=True)
class Searcher:
    study: PacmanStudy
    player: SearchPacman
    history: pd.DataFrame

    def _games(self, player: Any) -> pd.DataFrame:
        study = self.study
        return study.fresh(player, study.ghosts[0], study.rules, study.final_games)

    def games(self) -> pd.DataFrame:
        """Every player against the first ghost team, on the same fresh seeds."""
        unevolved = SearchPacman(simulations=self.study.simulations)
        players: dict[str, Any] = {
            "champion": self.player,
            "search, weights not evolved": unevolved,
        }
        players |= {name: name for name in self.study.scripted_pacmen}
        return stacked({name: self._games(player) for name, player in players.items()}, "player")

    def table(self, games: pd.DataFrame) -> pd.DataFrame:
        table = mean_intervals(games, ["player"], ["score"])
        means = games.groupby("player", sort=False)[["ticks", "power_pills", "ghosts_eaten"]].mean()
        table = table.join(means, on="player")
        if self.study.rules == Rules.of("cig2018") and self.study.ghosts[0] == BASELINE:
            published = pd.DataFrame({"player": ["best published"], "score": BEST_PUBLISHED})
            table = pd.concat([table, published], ignore_index=True)
        return table

    def by_budget(self) -> pd.DataFrame:
        frames = [
            self._games(self.player.with_options(simulations=budget)).assign(simulations=budget)
            for budget in self.study.budgets
        ]
        return mean_intervals(pd.concat(frames), ["simulations"], ["score"])

    def weights(self) -> pd.DataFrame:
        rows = [(name, value, *WEIGHTS[name]) for name, value in self.player.weights.items()]
        return pd.DataFrame(rows, columns=["weight", "evolved", "least", "greatest"])

    def replay(self) -> Replay:
        study = self.study
        return record(
            self.player, study.ghosts[0], study.whole_seed(Purpose.FRESH), rules=study.rules
        )


@dataclass(frozen=True)
class Robustness:
    """Each run's ghosts against Pac-Men whom they never met, as shares of the baseline's scores."""

    study: PacmanStudy
    shares: pd.DataFrame

    def table(self) -> pd.DataFrame:
        """The typical and the worst share; and the first less the fixed opponent's, by repeat."""
        groups = self.shares.groupby(["training", "repeat"], sort=False)["share"]
        runs = groups.agg(typical=geometric_mean, worst="max").reset_index()
        control = runs[runs["training"] == ARMS["first"]].set_index("repeat")["typical"]
        gaps = runs["typical"] - runs["repeat"].map(control)
        runs["difference"] = gaps.where(runs["training"] != ARMS["first"])
        table = mean_intervals(runs, ["training"], ["typical", "worst", "difference"])
        chances = runs.groupby("training", sort=False)["difference"].agg(
            lambda d: paired_p(d.dropna().to_numpy())
        )
        return table.assign(p=chances.to_numpy())
