"""What `evolve` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import ga
from ..arena.replay import Replay
from ..errors import InputError
from ..players import Controller, ControllerLike, find
from ..seeds import Purpose
from ..statistics import AMOUNT, mean_intervals
from .contest import fitness_of, labelled_games, trial
from .driver import Driver, Plan, Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Evolved:
    """One run or many. Its tables have a column for each setting that varies, and for `repeat`.

    Runs are numbered as the rows of `champions`. A method that takes a `run` means the
    champion's unless it is given another.
    """

    _driver: Driver
    _plans: list[Plan]
    _labels: pd.DataFrame
    _runs: list[Run]
    _workers: Any

    @property
    def _varied(self) -> list[str]:
        return [name for name in self._labels.columns if name != "repeat"]

    def _labelled(self, frame: pd.DataFrame, rows_each: Any) -> pd.DataFrame:
        labels = self._labels.iloc[np.arange(len(self._runs)).repeat(rows_each)]
        return pd.concat([labels.reset_index(drop=True), frame], axis=1)

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row for each generation of each run."""
        curves = [run.curve for run in self._runs]
        frame = pd.DataFrame(np.concatenate(curves), columns=list(ga.evolution.Generation._fields))
        frame = frame.astype({"generation": int, "evaluations": int})
        return self._labelled(frame, list(map(len, curves)))

    @cached_property
    def champions(self) -> pd.DataFrame:
        """A row a run: its champion's fitness in training, a seed of that, and afresh."""
        runs, played = self._runs, self._driver.protocol.fresh_games > 0
        columns = {
            "training": [run.fitness.item() for run in runs],
            "training_seed": [run.leader_seeds[run.generation] for run in runs],
            "fresh": [fitness_of(run.fresh)[0] if played else np.nan for run in runs],
        }
        return self._labelled(pd.DataFrame(columns), 1)

    @cached_property
    def controllers(self) -> list[Controller]:
        """Each run's champion."""
        given = self._driver.contest.controller
        return [given.with_genome(run.champion, f"evolved {given.name}") for run in self._runs]

    @cached_property
    def champion_run(self) -> int:
        """The run whose champion has the best `training` fitness."""
        goal = self._plans[0].optimiser.goal
        return int(ga.selection.ranked(self.champions["training"].to_numpy(), goal)[0])

    @property
    def champion(self) -> Controller:
        return self.controllers[self.champion_run]

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each fresh game of each champion, and of the controller as given."""
        contest = self._driver.contest
        names = [self.champion.name, contest.controller.name][: len(self._runs[0].fresh)]
        results = np.concatenate([run.fresh for run in self._runs])
        games = labelled_games(results, names * len(self._runs), contest.opponents)
        order = np.arange(results.size).reshape(len(self._runs), *self._runs[0].fresh.shape)
        games = games.iloc[order.swapaxes(1, 2).ravel()].reset_index(drop=True)  # by opponent
        first = ["opponent", "controller"]
        return self._labelled(games[first + list(games.columns[2:])], self._runs[0].fresh.size)

    @property
    def scores(self) -> pd.DataFrame:
        """Mean fresh scores against each opponent, and the games that were stopped by a clock."""
        by = [*self._labels, "opponent", "controller"]
        stopped = self.games.groupby(by, sort=False, dropna=False)["ran_out_the_clock"].sum()
        return mean_intervals(self.games, by, ["score"], AMOUNT).assign(
            ran_out_the_clock=stopped.to_numpy()
        )

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that gave the champion's run, as `Output` can record them."""
        plan, protocol = self._plans[self.champion_run], self._driver.protocol
        contest = self._driver.contest
        return (
            {
                name: ga.name_of(value) if callable(value) else value
                for name, value in plan.optimiser
            }
            | {name: value for name, value in protocol if name != "seeds"}
            | {"generations": len(self._runs[self.champion_run].curve) - 1}
            | {"against": [opponent.name for opponent in contest.opponents]}
            | {"rules": contest.opponents[0].rules, "seed": protocol.seeds.seed}
        )

    def _run(self, run: int | None) -> Run:
        return self._runs[self.champion_run if run is None else run]

    def best(self, generation: int = -1, run: int | None = None) -> Controller:
        """A generation's best. They count from 0, or from -1 for the last."""
        leaders = self._run(run).leaders
        if not -len(leaders) <= generation < len(leaders):
            raise InputError(f"generation should be from 0 to {len(leaders) - 1}, not {generation}")
        name = f"best of generation {generation % len(leaders)}"
        return self._driver.contest.controller.with_genome(leaders[generation], name)

    def first_population(self, run: int | None = None) -> list[Controller]:
        return list(map(self._driver.contest.controller.with_genome, self._run(run).first))

    def last_population(self, run: int | None = None) -> list[Controller]:
        return list(map(self._driver.contest.controller.with_genome, self._run(run).last))

    def compare(self, *controllers: ControllerLike) -> pd.DataFrame:
        """Controllers' mean scores against the same opponents, on seeds that training never saw."""
        contest, protocol = self._driver.contest, self._driver.protocol
        seeds = protocol.seeds.games(Purpose.FRESH, protocol.fresh_games)
        players = [find(contest.controller.side, each) for each in controllers]
        games = trial(players, contest.opponents, seeds, workers=self._workers)
        by = ["controller", "opponent"] if len(contest.opponents) > 1 else ["controller"]
        heading = "player" if contest.controller.side == "pacman" else "team"
        return mean_intervals(games, by, ["score"], AMOUNT).rename(columns={"controller": heading})

    def replays(self, generation: int = -1, run: int | None = None) -> list[Replay]:
        """The first generation's best beside this one's, on a seed that this one was scored on."""
        contest = self._driver.contest
        players = (self.best(0, run), self.best(generation, run))
        seed = self._run(run).leader_seeds[generation]
        return [contest.pairing(player, contest.opponents[0]).record(seed) for player in players]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each generation's best and mean fitness, or the mean of each of several settings."""
        from ..display import figures  # slow to import

        if settings := self._varied:
            curves = mean_intervals(self.history, [*settings, "generation"], ["mean"])
            return figures.convergence(curves, "mean", settings, ax=ax)
        series = self.history.melt("generation", ["best", "mean"], "fitness", "score")
        curves = mean_intervals(series, ["fitness", "generation"], ["score"])
        ax = figures.convergence(curves, "score", ["fitness"], ax=ax)
        ax.set_ylabel(f"{figures.SCORE} in training")
        return ax

    def _summary(self) -> pd.DataFrame:
        if len(self._runs) == 1 and self._driver.protocol.fresh_games:
            return self.scores
        runs = self.champions.assign(runs=len(self._runs))
        return mean_intervals(runs, self._varied or ["runs"], ["training", "fresh"])

    def __repr__(self) -> str:
        from ..display.tables import Table

        return repr(Table(self._summary(), repr(self.champion)))

    def _repr_html_(self) -> str:
        from ..display.tables import Table

        return Table(self._summary(), f"{self.champion!r} on fresh seeds")._repr_html_()
