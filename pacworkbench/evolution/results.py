"""What `evolve` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import ga
from ..arena.games import MEASURES
from ..arena.replay import Replay
from ..errors import InputError
from ..ga.evolution import first_objective
from ..players import Controller, ControllerLike, find
from ..seeds import Purpose
from ..statistics import AMOUNT, mean_intervals
from .contest import labelled_games, trial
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
            "fresh": [self._fresh_fitness(fresh) if played else np.nan for fresh in self._fresh],
        }
        return self._labelled(pd.DataFrame(columns), 1)

    @cached_property
    def _fresh(self) -> list[np.ndarray]:
        """Each run's fresh games. A panel's run leaves them to be played here."""
        play = self._driver.fresh_results
        return [
            play(run.champion, plan, self._workers) if run.fresh is None else run.fresh
            for run, plan in zip(self._runs, self._plans, strict=True)
        ]

    def _fresh_fitness(self, fresh: np.ndarray) -> float:
        return first_objective(self._driver.contest.fitness_of(fresh))[0]

    @property
    def _objectives(self) -> list[str]:
        return [objective.name for objective in self._driver.contest.objectives]

    @cached_property
    def front(self) -> pd.DataFrame:
        """A row for each controller that no other of its run beats in every objective.

        It has a column for each objective, measured on fresh seeds.
        """
        if len(self._objectives) == 1:
            raise InputError('front: it takes a list of fitnesses, and optimiser="nsga2"')
        values = [run.front_fitness for run in self._runs]
        frame = pd.DataFrame(np.concatenate(values), columns=self._objectives)
        return self._labelled(frame, list(map(len, values)))

    def front_controller(self, row: int) -> Controller:
        """The controller of the row of `front` that has this label."""
        if not isinstance(row, int | np.integer) or row not in self.front.index:
            raise InputError(f"row: should be from 0 to {len(self.front) - 1}, not {row!r}")
        genome = np.concatenate([run.front for run in self._runs])[row]
        given = self._driver.contest.controller
        return given.with_genome(genome, f"{given.name}, row {row} of the front")

    @cached_property
    def controllers(self) -> list[Controller]:
        """Each run's champion."""
        given = self._driver.contest.controller
        return [given.with_genome(run.champion, f"evolved {given.name}") for run in self._runs]

    @cached_property
    def champion_run(self) -> int:
        """The run whose champion has the best `training` fitness."""
        goal = self._plans[0].optimiser.goal
        training = np.array([run.fitness.item() for run in self._runs])
        return int(ga.selection.ranked(training, goal)[0])

    @property
    def champion(self) -> Controller:
        return self.controllers[self.champion_run]

    @cached_property
    def games(self) -> pd.DataFrame:
        """A row for each fresh game of each champion, and of the controller as given."""
        contest = self._driver.contest
        names = [self.champion.name, contest.controller.name][: len(self._fresh[0])]
        results = np.concatenate(self._fresh)
        games = labelled_games(results, names * len(self._runs), contest.opponents)
        for name, column in self._own_columns.items():
            values = [contest.values(fresh)[name] for fresh in self._fresh if fresh.size]
            games[column] = np.ravel(values)
        order = np.arange(results.size).reshape(len(self._runs), *self._fresh[0].shape)
        games = games.iloc[order.swapaxes(1, 2).ravel()].reset_index(drop=True)  # by opponent
        first = ["opponent", "controller"]
        return self._labelled(games[first + list(games.columns[2:])], self._fresh[0].size)

    @property
    def _own_columns(self) -> dict[str, str]:
        """The column of `games` for each objective that is not already one."""
        taken = ["seed", "ending", "opponent", "controller", *MEASURES, *self._labels]
        return {
            name: f"{name}_fitness" if name in taken else name
            for name, measure in self._driver.contest.objectives
            if name != measure
        }

    @property
    def scores(self) -> pd.DataFrame:
        """Mean fresh scores and objectives against each opponent, and the games that timed out."""
        by = [*self._labels, "opponent", "controller"]
        stopped = self.games.groupby(by, sort=False, dropna=False)["ran_out_the_clock"].sum()
        own = list(self._own_columns.values())
        counts = dict.fromkeys(
            ["score", *(n for n in self._objectives if n not in self._own_columns)]
        )
        table = mean_intervals(self.games, by, list(counts), AMOUNT)
        table = table.join(mean_intervals(self.games, by, own).drop(columns=by)) if own else table
        return table.assign(ran_out_the_clock=stopped.to_numpy())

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
            | ({} if self._objectives == ["score"] else {"fitness": self._objectives})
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
        """Each generation's best and mean fitness, or the mean of each of several settings.

        With several objectives it is the front instead.
        """
        from ..display import figures  # slow to import
        from ..display.tables import label

        if len(self._objectives) > 1:
            return figures.front(self.front, self._objectives, list(self._labels.columns), ax=ax)
        (name,) = self._objectives
        title = figures.SCORE if name == "score" else label(name)
        if settings := self._varied:
            curves = mean_intervals(self.history, [*settings, "generation"], ["mean"])
            return figures.convergence(curves, "mean", settings, title=title, ax=ax)
        series = self.history.melt("generation", ["best", "mean"], "fitness", "score")
        curves = mean_intervals(series, ["fitness", "generation"], ["score"])
        ax = figures.convergence(curves, "score", ["fitness"], ax=ax)
        ax.set_ylabel(f"{title} in training")
        return ax

    def _caption(self) -> str:
        return "The front" if len(self._objectives) > 1 else repr(self.champion)

    def _summary(self) -> pd.DataFrame:
        if len(self._objectives) > 1:
            return self.front.rename_axis("row")
        if len(self._runs) == 1 and self._driver.protocol.fresh_games:
            return self.scores
        runs = self.champions.assign(runs=len(self._runs))
        return mean_intervals(runs, self._varied or ["runs"], ["training", "fresh"])

    def __repr__(self) -> str:
        from ..display.tables import Table

        return repr(Table(self._summary(), self._caption()))

    def _repr_html_(self) -> str:
        from ..display.tables import Table

        return Table(self._summary(), f"{self._caption()} on fresh seeds")._repr_html_()
