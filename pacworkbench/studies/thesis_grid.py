"""Section 5.2 of the thesis: its GA over a grid of settings."""

import itertools
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
import pydantic

from ..arena.replay import Replay
from ..arena.tuning import Generations
from ..errors import Probability
from ..ga.optimiser import Population
from ..players import RuleTable
from ..statistics import friedman_p, mean_intervals, stacked
from . import thesis_published as published
from .evolving import histories
from .study import Several
from .table_evolution import PacmanName, TableStudy, champions, luckiest
from .thesis_published import SETTINGS, STATISTICS

Series = Literal["best", "mean"]
_PROTOCOL = ("pacman", "games_per_individual", "selection", "crossover", "mutation", "elites")


class GridStudy(TableStudy):
    """Runs every combination of the four settings. Repeat r has the same seeds in each."""

    pacman: PacmanName = "po_pacman"
    generations: Several[Generations] = [10]
    population: Several[Population] = [8]
    crossover_rate: Several[Probability] = [0.6]
    mutation_rate: Several[Probability] = [0.05]

    @pydantic.model_validator(mode="after")
    def _check_algorithms(self) -> Self:
        for population in self.population:
            self.algorithm(population, self.crossover_rate[0], self.mutation_rate[0])
        return self

    @property
    def varied(self) -> list[str]:
        """The settings that tell the grid's cells apart."""
        return [name for name in SETTINGS if len(getattr(self, name)) > 1] or SETTINGS[:1]

    @property
    def follows_thesis(self) -> bool:
        return all(getattr(self, n) == GridStudy.model_fields[n].default for n in _PROTOCOL)

    def run(self) -> "GridResults":
        history, best, genomes = [], [], []
        cells = list(itertools.product(*(getattr(self, name) for name in SETTINGS)))
        plans = [self.plans(self.pacman, self.algorithm(*cell[1:]), cell[0]) for cell in cells]
        for cell, runs in zip(cells, self.evolve_cells(plans), strict=True):
            settings = pd.DataFrame([cell], columns=SETTINGS)
            genomes.append(luckiest(runs))
            history.append(settings.merge(histories(runs), "cross"))
            best.append(settings.merge(champions(runs), "cross"))
        return GridResults(
            self,
            pd.concat(history, ignore_index=True),
            pd.concat(best, ignore_index=True),
            np.concatenate(genomes),
        )


@dataclass(frozen=True)
class GridResults:
    study: GridStudy
    history: pd.DataFrame  # a row for each generation of each run
    champions: pd.DataFrame  # a row a run: the scores of its "best" table
    genomes: np.ndarray  # those tables, row for row

    def table(self, series: Series) -> pd.DataFrame:
        """The thesis's statistics of each generation's best or mean score, theirs beside ours.

        Ours are worked out for each run, then averaged over the repeats.
        """
        ours = mean_intervals(self._per_run(series), SETTINGS, STATISTICS)
        theirs = published.TABLES[series]
        table = ours.merge(theirs if self.study.follows_thesis else theirs[:0], "left", SETTINGS)
        parts = ("_paper", "", "_low", "_high")
        table = table[SETTINGS + [name + part for name in STATISTICS for part in parts]]
        if series == "best":
            table = table.merge(mean_intervals(self.champions, SETTINGS, ["fresh"]))
        return table

    def best_settings(self) -> pd.DataFrame:
        """Table 6.1: the thesis's choice, and the one its criterion makes from our runs."""
        table = self.table("best")
        table = table.drop(columns=list(table.filter(regex="^(average|std)")))
        choices = {
            "thesis": table[(table[SETTINGS] == published.CHOSEN_SETTINGS).all(axis=1)],
            "ours": table.nsmallest(1, "best"),
        }
        return stacked(choices, "choice")

    def curves(self) -> pd.DataFrame:
        """Each generation's best and mean score, averaged over the repeats."""
        return mean_intervals(self.history, [*self.study.varied, "generation"], ["best", "mean"])

    def differences(self) -> pd.DataFrame:
        """Whether the grid's cells differ by more than chance (Friedman's test)."""
        measures = {
            "lowest training score": (self.champions, "training"),
            "that table's score on fresh seeds": (self.champions, "fresh"),
            "mean score over the run": (self._per_run("mean"), "average"),
        }
        p = [friedman_p(frame, SETTINGS, value) for frame, value in measures.values()]
        verdicts = ["untested" if np.isnan(x) else "yes" if x < 0.05 else "no" for x in p]
        return pd.DataFrame({"measure": list(measures), "p": p, "settings_differ": verdicts})

    @property
    def champion(self) -> RuleTable:
        """The table that the thesis would report: the lowest training score of all."""
        return RuleTable(self.genomes[self.champions["training"].argmin()], "champion")

    def replays(self) -> list[Replay]:
        seed = self.champions["training_seed"].to_numpy()[self.champions["training"].argmin()]
        return self.study.lucky_and_fresh(self.study.pacman, self.champion, seed)

    def _per_run(self, series: Series) -> pd.DataFrame:
        runs = self.history.groupby([*SETTINGS, "repeat"], sort=False)[series]
        return runs.agg(best="min", average="mean", std="std").reset_index()
