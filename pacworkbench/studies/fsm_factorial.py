"""The experiment that Miranda and Peinado left out: every combination of their operators."""

import itertools
from dataclasses import dataclass

import pandas as pd

from ..errors import Count
from ..statistics import factorial_anova, mean_intervals
from .fsm_evolution import Combination, MachineRuns, MachineStudy, rows_of
from .fsm_published import ROLES, START, WINNERS

PAPER, ELIMINATION, TOP = "the paper's", "elimination on our runs", "top of the ranking"


class FactorialStudy(MachineStudy):
    rematch_repeats: Count = 30

    def run(self) -> "FactorialResults":
        names = itertools.product(*map(self.operators, ROLES))
        combinations = [dict(zip(ROLES, chosen, strict=True)) for chosen in names]
        return FactorialResults(self, self.run_combinations(combinations, range(self.repeats))[0])


@dataclass(frozen=True)
class FactorialResults(MachineRuns):
    """Everything is judged by the champions' scores on fresh seeds."""

    study: FactorialStudy

    def ranking(self) -> pd.DataFrame:
        table = mean_intervals(self.runs, ROLES, ["best", "fresh"])
        table = table.sort_values("fresh", ascending=False, kind="stable", ignore_index=True)
        table.insert(0, "rank", table.index + 1)
        return table

    def contenders(self) -> dict[str, Combination]:
        """The elimination goes by the best training fitness, the paper's own measure."""
        settled = dict(START)
        for role in ROLES:
            others = {other: name for other, name in settled.items() if other != role}
            settled[role] = str(rows_of(self.runs, others).groupby(role)["best"].mean().idxmax())
        top = self.ranking().iloc[0]
        return {TOP: {role: top[role] for role in ROLES}, PAPER: WINNERS, ELIMINATION: settled}

    def ranks(self) -> dict[str, int]:
        ranking = self.ranking()
        return {name: rows_of(ranking, c)["rank"].item() for name, c in self.contenders().items()}

    def main_effects(self) -> pd.DataFrame:
        """Each operator's score less the mean of all combinations in the same repeat."""
        gains = self.runs["fresh"] - self.runs.groupby("repeat")["fresh"].transform("mean")
        runs = self.runs.assign(effect=gains).melt(["repeat", "effect"], ROLES, "role", "operator")
        repeats = runs.groupby(["role", "operator", "repeat"], sort=False).mean().reset_index()
        return mean_intervals(repeats, ["role", "operator"], ["effect"])

    def anova(self) -> pd.DataFrame:
        return factorial_anova(self.runs, ROLES, "fresh")

    def strongest_interaction(self) -> tuple[list[str], pd.DataFrame]:
        """The two roles that interact most, and the mean score of each pair of their operators."""
        pairs = self.anova().query("effect.str.contains(' × ')")
        roles = (
            pairs["effect"].to_numpy()[pairs["variance_percent"].fillna(0).argmax()].split(" × ")
        )
        repeats = self.runs.groupby([*roles, "repeat"], sort=False)["fresh"].mean().reset_index()
        return roles, mean_intervals(repeats, roles, ["fresh"])

    def rematch(self) -> pd.DataFrame:
        """The top of 96 noisy means is partly lucky, so the contenders run again on new seeds."""
        study, contenders = self.study, self.contenders()
        repeats = range(study.repeats, study.repeats + study.rematch_repeats)
        runs = study.run_combinations(list(contenders.values()), repeats)[0]
        runs["choice"] = [name for name in contenders for _ in repeats]
        runs["behind"] = runs.groupby("repeat")["fresh"].transform("first") - runs["fresh"]
        table = mean_intervals(runs, ["choice", *ROLES], ["fresh", "behind"])
        table.insert(1, "rank", table["choice"].map(self.ranks()))
        table["verdict"] = [
            "is the top" if rank == 1 else "worse" if low > 0 else "not shown worse"
            for rank, low in zip(table["rank"], table["behind_low"], strict=True)
        ]
        return table
