"""Section 5.1 of the thesis: which Pac-Man to evolve against, and how often each gets stuck."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import pydantic
from scipy import ndimage

from ..arena.replay import Replay
from ..arena.tuning import Generations
from ..errors import Count, Integer, Probability, unknown
from ..ga.optimiser import Population
from ..players import RuleTable, find
from ..statistics import mean_intervals, stacked
from .evolving import Plan, Run, histories
from .study import Purpose, Several
from .table_evolution import TableStudy, champions, luckiest
from .thesis_published import AGENTS


def _agent(name: str) -> tuple[str, str]:
    """The controller for the thesis's name of an agent, or for ours, and the thesis's report."""
    for known, agent in AGENTS.items():
        if known.lower() == name.lower():
            return agent
    return find("pacman", name).name, ""


def stuck_ticks(replay: Replay, ticks: int, steps: int) -> np.ndarray:
    """Which ticks lie in a stretch of `ticks` over which her x and y ranges add to `steps` or less.

    That catches both standing still and dithering on the spot.
    """
    span = sum(
        ndimage.maximum_filter1d(axis, ticks, mode="constant", cval=2**30)
        - ndimage.minimum_filter1d(axis, ticks)
        for axis in replay.positions("pacman")
    )
    return ndimage.maximum_filter1d(span <= steps, ticks, mode="constant", origin=ticks % 2 - 1)


class AgentsStudy(TableStudy):
    agents: Several[str] = list(AGENTS)
    generations: Generations = 10
    population: Population = 8
    crossover_rate: Probability = 0.6
    mutation_rate: Probability = 0.05
    stuck_ticks: Annotated[Count, pydantic.Field(le=24_000)] = 100
    stuck_steps: Annotated[Integer, pydantic.Field(ge=0, le=1_000)] = 4

    @pydantic.field_validator("agents")
    @classmethod
    def _check_agents(cls, agents: list[str]) -> list[str]:
        for name in agents:
            _agent(name)
        return agents

    @pydantic.model_validator(mode="after")
    def _check_algorithm(self) -> Self:
        self.algorithm(self.population, self.crossover_rate, self.mutation_rate)
        return self

    def run(self) -> "AgentsResults":
        controllers = {agent: _agent(agent)[0] for agent in self.agents}
        algorithm = self.algorithm(self.population, self.crossover_rate, self.mutation_rate)
        pacmen = list(dict.fromkeys(controllers.values()))
        plans = [self.plans(pacman, algorithm, self.generations) for pacman in pacmen]
        cells = self.evolve_cells(plans, ["stuck_ticks", "stuck_steps"])
        played = dict(zip(pacmen, map(_tidy, cells), strict=True))

        def gather(part: int) -> pd.DataFrame:
            frames = {agent: played[pacman][part] for agent, pacman in controllers.items()}
            return stacked(frames, "agent")

        genomes = np.concatenate([played[pacman][2] for pacman in controllers.values()])
        return AgentsResults(self, gather(0), gather(1), genomes)

    def summary(self, run: Run, plan: Plan) -> dict[str, Any]:
        return super().summary(run, plan) | {
            "stuck": self._stuck(plan.opponent, run.genomes, plan.repeat)
        }

    def _stuck(self, pacman: Any, genomes: np.ndarray, repeat: int) -> tuple[float, float]:
        """The percentage of games and of ticks stuck, in one new game against each table."""
        seeds = self.game_seeds(Purpose.CONTROL, len(genomes), repeat)
        replays = (
            self.record(pacman, RuleTable(genome), seed)
            for genome, seed in zip(genomes, seeds, strict=True)
        )
        games = [stuck_ticks(replay, self.stuck_ticks, self.stuck_steps) for replay in replays]
        return 100 * float(np.mean([game.any() for game in games])), 100 * np.hstack(games).mean()


def _tidy(runs: list[dict[str, Any]]) -> tuple[Any, Any, Any]:
    history, summary = histories(runs), champions(runs)
    summary["average"] = history.groupby("repeat")["mean"].mean()
    summary[["games_stuck_percent", "ticks_stuck_percent"]] = [run["stuck"] for run in runs]
    return history, summary.rename(columns={"training": "best"}), luckiest(runs)


@dataclass(frozen=True)
class AgentsResults:
    study: AgentsStudy
    history: pd.DataFrame  # a row for each generation of each run
    runs: pd.DataFrame  # a row a run
    genomes: np.ndarray  # each run's best table

    def table(self) -> pd.DataFrame:
        measures = ["average", "best", "fresh", "games_stuck_percent", "ticks_stuck_percent"]
        table = mean_intervals(self.runs, ["agent"], measures)
        table.insert(1, "paper", [_agent(agent)[1] for agent in table["agent"]])
        for column in table.filter(like="percent"):
            table[column] = table[column].clip(0, 100)
        return table

    def curves(self) -> pd.DataFrame:
        return mean_intervals(self.history, ["agent", "generation"], ["best", "mean"])

    def champion(self, agent: str) -> RuleTable:
        """The table that got the lowest score of all from an agent."""
        return RuleTable(self.genomes[self._luckiest_run(agent)], "champion")

    def replays(self, agent: str) -> list[Replay]:
        seed = self.runs["training_seed"][self._luckiest_run(agent)]
        return self.study.lucky_and_fresh(_agent(agent)[0], self.champion(agent), seed)

    def _luckiest_run(self, agent: str) -> int:
        if agent not in self.study.agents:
            raise unknown("agent", agent, self.study.agents)
        return int(self.runs["best"].where(self.runs["agent"] == agent).argmin())
