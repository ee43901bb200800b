"""Evolving a controller's genes by playing games, for either side."""

import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd
import pydantic
from tqdm.auto import tqdm

from .. import ga
from ..arena.games import draw_seeds, play, play_population, record
from ..arena.pairing import PROGRESS_DELAY, available_cores, finished
from ..arena.replay import Replay
from ..arena.tournament import by_name
from ..arena.tuning import GOALS, MAX_BATCH
from ..controllers import Controller
from ..errors import Count, InputError
from ..ga.spaces import Space
from ..statistics import stacked
from .study import Purpose, Study

T = TypeVar("T")
MAX_GENOMES = 200_000  # alive at once, over all repeats
_RUNS_A_THREAD = 5  # at a time: enough games in a generation to pay for the call


def check_size(names: str, genomes: int, games_each: int) -> None:
    if genomes > MAX_GENOMES or genomes * games_each > MAX_BATCH:
        raise InputError(
            f"{names} ask for {genomes:,} genomes and {genomes * games_each:,} games at once; "
            f"the limits are {MAX_GENOMES:,} and {MAX_BATCH:,}"
        )


class Plan(NamedTuple):
    algorithm: ga.Algorithm
    repeat: int  # decides the run's seeds


class Run(ga.Evolution):
    def __init__(self, algorithm: ga.Algorithm, space: Space, seed: np.random.SeedSequence) -> None:
        super().__init__(algorithm, space, seed)
        # For each generation, the first game of the best genome evaluated in it.
        self.leader_seeds: list[int] = []


def histories(runs: Sequence[ga.Evolution]) -> pd.DataFrame:
    """A row for each generation of each repeat."""
    rows = [(repeat, *row) for repeat, run in enumerate(runs) for row in run.generations]
    return pd.DataFrame(rows, columns=["repeat", *ga.evolution.Generation._fields])


class EvolvingStudy(Study):
    """A subclass names the controller that evolves. Its `opponent` may be on either side."""

    SPACE: ClassVar[Space]
    TEMPLATE: ClassVar[Controller]  # stands for the behaviour; genomes replace its genes

    repeats: Count = 30
    fresh_games: Count = 100  # for each run's champion
    games_per_individual: Count = 1

    @pydantic.model_validator(mode="after")
    def _check_fresh_games(self) -> Self:
        check_size("repeats and fresh_games", self.repeats, self.fresh_games)
        return self

    @property
    def template(self) -> Controller:
        return self.TEMPLATE

    def genes(self, genomes: np.ndarray) -> np.ndarray:
        """What the controller reads, a row for each genome."""
        return genomes

    def checked_algorithm(self, **settings: Any) -> ga.Algorithm:
        """An algorithm for this side, once its operators have been tried on these genomes."""
        algorithm = ga.Algorithm(goal=GOALS[self.template.behaviour.side], **settings)
        small = {"population": 4, "elites": 0, "offspring": algorithm.offspring and 2}
        trial = ga.Evolution(algorithm.model_copy(update=small), self.SPACE, 0)
        for _ in range(2):
            trial.tell(np.arange(len(trial.ask())))
        return algorithm

    def _sides(self, opponent: Controller | str, own: Controller | str) -> tuple[Any, Any]:
        return (own, opponent) if self.template.behaviour.side == "pacman" else (opponent, own)

    def scores(
        self, opponent: Controller | str, genomes: np.ndarray, seeds: np.ndarray
    ) -> np.ndarray:
        """Each genome's mean score over its row of `seeds`, or over the same seeds for all."""
        played = play_population(
            *self._sides(opponent, self.template),
            self.genes(genomes),
            np.broadcast_to(seeds, (len(genomes), seeds.shape[-1])),
            side=self.template.behaviour.side,
            rules=self.rules,
            workers=self.workers,
        )
        return played["score"].mean(axis=1)

    def fresh_scores(
        self, opponent: Controller | str, genomes: np.ndarray, repeats: Sequence[int] | None = None
    ) -> np.ndarray:
        """The mean score of each repeat's genome on seeds that no training uses."""
        repeats = range(len(genomes)) if repeats is None else repeats
        seeds = [self.game_seeds(Purpose.FRESH, self.fresh_games, repeat) for repeat in repeats]
        return self.scores(opponent, genomes, np.array(seeds))

    def play_all(
        self, opponent: Controller | str, players: Sequence[Controller | str], seeds: np.ndarray
    ) -> pd.DataFrame:
        """A row a game, with every player on the same seeds."""
        side = self.template.behaviour.side
        frames = {
            name: play(
                *self._sides(opponent, player), seeds=seeds, rules=self.rules, workers=self.workers
            )
            for name, player in by_name(side, players).items()
        }
        return stacked(frames, "player" if side == "pacman" else "team")

    def record(self, opponent: Controller | str, player: Controller | str, seed: int) -> Replay:
        return record(*self._sides(opponent, player), seed, rules=self.rules)

    def fresh_replays(
        self, opponent: Controller | str, player: Controller | str, games: int
    ) -> Iterator[Replay]:
        return (self.record(opponent, player, s) for s in self.game_seeds(Purpose.FRESH, games))

    def evolving(
        self, opponent: Controller | str, plans: Sequence[Plan], games: int, shared_seeds: bool
    ) -> Iterator[list[Run]]:
        """Yield the runs after each generation, without end. Their games go in one batch.

        Every generation has new seeds: the same for all its genomes if `shared_seeds`.
        """
        runs = [Run(how, self.SPACE, self.stream(Purpose.BREEDING, r)) for how, r in plans]
        rngs = [np.random.default_rng(self.stream(Purpose.TRAINING, r)) for _, r in plans]
        while True:
            asked = [run.ask() for run in runs]
            seeds = [
                np.tile(draw_seeds(rng, games), (len(genomes), 1))
                if shared_seeds
                else draw_seeds(rng, (len(genomes), games))
                for rng, genomes in zip(rngs, asked, strict=True)
            ]
            fitness = self.scores(opponent, np.concatenate(asked), np.concatenate(seeds))
            for run, played in zip(runs, seeds, strict=True):
                scores, fitness = fitness[: len(played)], fitness[len(played) :]
                run.tell(scores)
                best = scores.argmin() if run.algorithm.goal == "min" else scores.argmax()
                run.leader_seeds.append(int(played[best, 0]))
            yield runs

    def evolve(
        self,
        opponent: Controller | str,
        algorithm: ga.Algorithm,
        generations: int,
        *,
        repeats: int | None = None,
        games: int | None = None,
        shared_seeds: bool = False,
    ) -> list[Run]:
        """The finished repeats of one algorithm, each of `generations + 1` evaluations."""
        plans = [Plan(algorithm, repeat) for repeat in range(repeats or self.repeats)]
        steps = self.evolving(opponent, plans, games or self.games_per_individual, shared_seeds)
        for _ in tqdm(range(generations + 1), unit="generation", delay=PROGRESS_DELAY):
            runs = next(steps)
        return runs

    def evolve_many(
        self,
        opponent: Controller | str,
        plans: Sequence[Plan],
        generations: int,
        keep: Callable[[Run], T],
    ) -> list[T]:
        """What `keep` makes of each finished run, for runs whose generations are small.

        Each thread breeds and plays runs of its own, so one's breeding overlaps another's games.
        """
        cores, stop = self.workers or available_cores(), threading.Event()
        size = min(_RUNS_A_THREAD, -(-len(plans) // cores))
        groups = [plans[start : start + size] for start in range(0, len(plans), size)]
        alone = self.model_copy(update={"workers": max(1, cores // len(groups))})

        def work(group: Sequence[Plan]) -> list[T]:
            steps = alone.evolving(opponent, group, self.games_per_individual, False)
            for runs in islice(steps, generations + 1):  # noqa: B007
                if stop.is_set():
                    return []
            return list(map(keep, runs))

        # Compile once, and on this thread, which hears Ctrl-C.
        self.record(opponent, self.template, 0)
        kept: list[T] = []
        with tqdm(total=len(plans), unit="run", delay=PROGRESS_DELAY) as bar:
            for results in finished(work, groups, cores, stop.set):
                kept += results
                bar.update(len(results))
        return kept
