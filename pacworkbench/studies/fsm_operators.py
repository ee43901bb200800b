"""Section 5 of Miranda and Peinado: choosing the operators one role at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pydantic

from ..errors import Number
from ..players import StateMachine
from ..statistics import margin, mean_intervals
from . import fsm_published as published
from .evolving import Plan, Run, history_of
from .fsm_evolution import Combination, MachineRuns, MachineStudy, rows_of
from .fsm_published import ROLES, START, WINNERS
from .study import Purpose

SERIES = ["worst", "mean", "best"]
_MEASURES = {"best": "best fitness", "mean": "mean fitness", "fresh": "fresh score"}
_ABOUT = 10  # points either side of the paper's "approximately 60%"


class OperatorsStudy(MachineStudy):
    paper_chromosome: Annotated[list[Number], pydantic.Field(min_length=4, max_length=4)] = (
        published.CHROMOSOME
    )

    def summary(self, run: Run, plan: Plan) -> dict[str, Any]:
        populations = {"first": run.founders, "last": run.genomes, "first_leader": run.leaders[0]}
        return super().summary(run, plan) | populations | {"curve": run.curve}

    def stages(self) -> dict[str, list[Combination]]:
        """Each stage varies one role, with the paper's winners in the roles already settled."""
        stages, settled = {}, dict(START)
        for role in ROLES:
            stages[role] = [settled | {role: name} for name in self.operators(role)]
            settled[role] = WINNERS[role]
        return stages

    def run(self) -> "OperatorsResults":
        listed = [combination for stage in self.stages().values() for combination in stage]
        combinations = [c for place, c in enumerate(listed) if c not in listed[:place]]
        runs, kept = self.run_combinations(combinations, range(self.repeats))
        labels = runs[[*ROLES, "repeat"]].to_dict("records")
        frames = [
            pd.DataFrame([row]).merge(history_of(k["curve"]), "cross")
            for row, k in zip(labels, kept, strict=True)
        ]
        final = rows_of(runs, WINNERS)
        gains = self._gains(final, [kept[row] for row in final.index])
        return OperatorsResults(self, runs, pd.concat(frames, ignore_index=True), gains)

    def _gains(self, runs: pd.DataFrame, kept: list[dict[str, Any]]) -> pd.DataFrame:
        """How much each run of the paper's final combination gained, in training and afresh."""
        first_leaders = self.fresh_scores(self.ghosts, np.array([k["first_leader"] for k in kept]))
        rows = []
        for repeat, (run, fresh) in enumerate(zip(kept, runs["fresh"], strict=True)):
            shape = (self.population, self.games_per_individual)
            seeds = self.game_seeds(Purpose.CONTROL, shape[0] * shape[1], repeat).reshape(shape)
            before, after = (
                self.scores(self.ghosts, g, seeds).mean() for g in (run["first"], run["last"])
            )
            start, end = (history_of(run["curve"]).iloc[row] for row in (0, -1))
            rows += [
                ("mean", repeat, end["mean"] / start["mean"], after / before),
                ("best", repeat, end["best"] / start["best"], fresh / first_leaders[repeat]),
            ]
        gains = pd.DataFrame(
            rows, columns=["fitness", "repeat", "training_percent", "fresh_percent"]
        )
        gains[["training_percent", "fresh_percent"]] = 100 * (gains.iloc[:, 2:] - 1)
        return gains


@dataclass(frozen=True)
class OperatorsResults(MachineRuns):
    study: OperatorsStudy
    history: pd.DataFrame  # a row for each generation of each run
    gains: pd.DataFrame

    def _stage(self, frame: pd.DataFrame, role: str) -> pd.DataFrame:
        rows = pd.concat([rows_of(frame, c) for c in self.study.stages()[role]])
        return rows.assign(stage=role, operator=rows[role])

    def table(self) -> pd.DataFrame:
        """The last generation's fitness, and the champion's fresh score, stage by stage."""
        runs = pd.concat([self._stage(self.runs, role) for role in ROLES])
        return mean_intervals(runs, ["stage", "operator"], [*SERIES, "fresh"])

    def figures(self) -> Iterator[tuple[str, pd.DataFrame]]:
        """Captions and curves as the paper groups them: each stage's new runs, two at a time."""
        for role in ROLES:
            curves = mean_intervals(
                self._stage(self.history, role), ["operator", "generation"], SERIES
            )
            names = [n for n in self.study.operators(role) if role == ROLES[0] or n != START[role]]
            for pair in (names[start : start + 2] for start in range(0, len(names), 2)):
                caption = f"{role.capitalize()}: {' and '.join(pair)}"
                yield caption, curves[curves["operator"].isin(pair)]

    def stage_verdicts(self) -> pd.DataFrame:
        """The paper's winner of each stage against its strongest rival, paired by repeat."""
        rows = []
        for role in ROLES:
            for value, measure in _MEASURES.items():
                scores = self._stage(self.runs, role).pivot(
                    index="repeat", columns=role, values=value
                )
                leads = scores.drop(columns=WINNERS[role]).rsub(scores[WINNERS[role]], axis=0)
                if not leads.empty:
                    rows.append(
                        {"stage": role, "winner_paper": WINNERS[role], "by": measure}
                        | _verdict(leads)
                    )
        return pd.DataFrame(rows)

    def gain_verdicts(self) -> pd.DataFrame:
        """The verdict goes by training fitness, which is what the paper measured."""
        table = mean_intervals(self.gains, ["fitness"], ["training_percent", "fresh_percent"])
        claims = [f"over {published.MEAN_GAIN}%", f"about {published.BEST_GAIN}%"]
        table.insert(1, "gain_paper", claims)
        least = np.array([published.MEAN_GAIN, published.BEST_GAIN - _ABOUT])
        most = np.array([np.inf, published.BEST_GAIN + _ABOUT])
        low, high = table["training_percent_low"], table["training_percent_high"]
        cases = [(low >= least) & (high <= most), (high < least) | (low > most)]
        return table.assign(verdict=np.select(cases, ["confirmed", "contradicted"], "undecided"))

    def paper_machines(self) -> list[StateMachine]:
        """The paper's chromosome lies outside its own range, so it is read in three ways."""
        study, printed = self.study, self.study.paper_chromosome
        return [
            study.machine(printed, "paper, as printed"),
            study.machine(np.clip(printed, 0, study.gene_scale), "paper, clipped"),
            study.machine(printed, "paper, edible time unused", use_edible_time=False),
        ]


def _verdict(leads: pd.DataFrame) -> dict[str, object]:
    """Confirmed if ahead of every rival; contradicted if behind one, allowing for their number."""
    means, rival = leads.mean(), str(leads.mean().idxmin())
    usual = margin(leads.sem(), len(leads))
    strict = margin(leads.sem(), len(leads), 1 - 0.05 / leads.shape[1])
    ahead, behind = (means > usual).all(), (means < -strict).any()
    return {
        "rival": rival,
        "lead": means[rival],
        "lead_low": (means - usual)[rival],
        "lead_high": (means + usual)[rival],
        "verdict": "confirmed" if ahead else "contradicted" if behind else "undecided",
    }
