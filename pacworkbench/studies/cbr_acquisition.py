"""Section 5 of Lamontagne, Rugamba and Mineau: what merging states costs in score."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import pydantic

from .. import cbr
from ..arena.games import record
from ..arena.pairing import Pairing
from ..arena.replay import Replay
from ..engine.rules import PRESETS, RulesField
from ..errors import Count
from ..players import Controller
from ..statistics import mean_intervals
from .study import Purpose, Several, Study

# The paper's claims: the states that they are about, of its 300, and the score lost in per cent.
CLAIMS = {"under 100 states": (99, 10.0), "over 90% of the states removed": (29, 17.4)}

Games = Annotated[Count, pydantic.Field(le=100_000)]


class CaseStudy(Study):
    """What the studies of case bases share. Each repeat has demonstrations of its own."""

    teacher: str | Controller = "teacher"
    ghosts: str | Controller = "legacy"
    rules: RulesField = PRESETS["original"]
    demonstrations: Annotated[Count, pydantic.Field(le=5_000)] = 33
    repeats: Annotated[Count, pydantic.Field(le=1_000)] = 10

    @pydantic.model_validator(mode="after")
    def _check_players(self) -> Self:
        Pairing(self.teacher, self.ghosts, self.rules)
        return self

    def episodes(self, player: Controller | str, seeds: np.ndarray) -> pd.DataFrame:
        return cbr.acquire(
            record(player, self.ghosts, s, rules=self.rules, explain=False) for s in seeds
        )

    def demonstrate(self, repeat: int) -> pd.DataFrame:
        return self.episodes(
            self.teacher, self.game_seeds(Purpose.CONTROL, self.demonstrations, repeat)
        )

    def score(self, player: Controller | str, seeds: np.ndarray) -> float:
        return float(self.play(player, self.ghosts, seeds)["score"].mean())

    def replays(self, *players: Controller) -> list[Replay]:
        """The players on one seed that nothing else uses."""
        (seed,) = self.game_seeds(Purpose.FINAL, 1)
        return [record(player, self.ghosts, seed, rules=self.rules) for player in players]


class AcquisitionStudy(CaseStudy):
    states: Several[Count] = [250, 200, 150, 125, 75, 50, 40, 20]
    test_games: Games = 200
    repeats: Annotated[Count, pydantic.Field(le=1_000)] = 30

    def _points(self, jobs: list[tuple[int, int | None]]) -> list[list[Any]]:
        """One repeat's rows, for some numbers of states."""
        repeat, rows = jobs[0][0], []
        segmentation = cbr.Segmentation(self.demonstrate(repeat))
        seeds = self.game_seeds(Purpose.FRESH, self.test_games, repeat)
        nothing = cbr.CasePlayer(segmentation.episodes[:0])
        controls = self.score(self.teacher, seeds), self.score(nothing, seeds)
        for _, target in jobs:
            cases = segmentation.cases(target or segmentation.cell_count)
            states = len(cases[["maze", "state"]].drop_duplicates())
            score = self.score(cbr.CasePlayer(cases), seeds)
            rows.append([repeat, str(target or "none"), states, len(cases), score, *controls])
        return rows

    def run(self) -> "AcquisitionResults":
        """The reactive case base and the claims' numbers of states are always among the points."""
        targets = sorted({*self.states, *(states for states, _ in CLAIMS.values())}, reverse=True)
        rows = self.units(
            AcquisitionStudy._points,
            [(repeat, target) for repeat in range(self.repeats) for target in [None, *targets]],
            ["teacher", "ghosts", "demonstrations", "test_games"],
            unit="case base",
            alike=lambda job: job[0],
            together=len(targets) + 1,
        )
        runs = pd.DataFrame(
            rows, columns=["repeat", "merged_to", "states", "cases", "score", "teacher", "no_cases"]
        )
        reactive = runs.groupby("repeat")["score"].transform("first")
        runs["loss_percent"] = 100 * (1 - runs["score"] / reactive)
        runs["of_teacher_percent"] = 100 * runs["score"] / runs["teacher"]
        return AcquisitionResults(self, runs, cbr.Segmentation(self.demonstrate(0)))


@dataclass(frozen=True)
class AcquisitionResults:
    study: AcquisitionStudy
    runs: pd.DataFrame  # a row for each point of each repeat
    segmentation: cbr.Segmentation  # of the first repeat

    def table(self) -> pd.DataFrame:
        values = ["cases", "score", "loss_percent", "of_teacher_percent"]
        table = mean_intervals(self.runs, ["merged_to"], values)
        table.insert(
            1, "states", self.runs.groupby("merged_to", sort=False)["states"].mean().to_numpy()
        )
        return table

    def controls(self) -> dict[str, float]:
        """The mean scores of the teacher, and of a player with no cases, who only wanders."""
        return {"Teacher": self.runs["teacher"].mean(), "No cases": self.runs["no_cases"].mean()}

    def verdicts(self) -> pd.DataFrame:
        """A claim holds if the loss against the reactive case base is clearly no greater."""
        rows = [(claim, str(states), loss) for claim, (states, loss) in CLAIMS.items()]
        table = pd.DataFrame(rows, columns=["claim", "merged_to", "loss_percent_paper"])
        table = table.merge(mean_intervals(self.runs, ["merged_to"], ["loss_percent"]))
        if (self.study.teacher, self.study.rules) != ("teacher", PRESETS["original"]):
            return table.assign(loss_percent_paper=np.nan, verdict="not the paper's set-up")
        claimed = table["loss_percent_paper"]
        cases = [table["loss_percent_high"] <= claimed, table["loss_percent_low"] > claimed]
        return table.assign(verdict=np.select(cases, ["holds", "contradicted"], "undecided"))

    @cached_property
    def champion(self) -> cbr.CasePlayer:
        """The best of the first repeat's merged case bases."""
        merged = self.runs[self.runs["repeat"] == 0][1:]
        states = int(merged["states"].to_numpy()[merged["score"].argmax()])
        return cbr.CasePlayer(self.segmentation.cases(states), name=f"champion ({states} states)")

    def replays(self) -> list[Replay]:
        reactive = cbr.CasePlayer(self.segmentation.episodes, name="reactive cases")
        return self.study.replays(reactive, self.champion)
