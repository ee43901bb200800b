"""Evolving the thesis's rule tables: many runs side by side, their games in one batch."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import pydantic
from tqdm.auto import tqdm

from .. import ga
from ..arena.games import draw_seeds, play, play_population, record
from ..arena.pairing import PROGRESS_DELAY
from ..arena.replay import Replay
from ..controllers import Controller, RuleTable, find
from ..controllers.rule_notation import CASES
from ..engine.moves import MOVES
from ..errors import Count, InputError, Integer
from .study import Purpose, Study

SPACE = ga.Choices(len(CASES), MOVES, RuleTable.ALLOWED_MOVES)
MAX_TABLES = 200_000  # alive at once, over all repeats
MAX_BATCH = 20_000_000  # games in one generation, over all repeats
_TEAM = RuleTable.random(0)  # stands for the behaviour; genomes replace its moves

Generations = Annotated[Integer, pydantic.Field(ge=0, le=100_000)]
PacmanName = Annotated[str, pydantic.AfterValidator(lambda name: find("pacman", name).name)]


def checked_algorithm(**settings: Any) -> ga.Algorithm:
    """An algorithm that minimises, once its operators have been tried on rule tables."""
    algorithm = ga.Algorithm(goal="min", **settings)
    rng = np.random.default_rng(0)
    trial = algorithm.model_copy(update={"population": 2, "elites": 0})
    trial.breed(rng, SPACE, SPACE.sample(rng, 2), np.arange(2.0))
    return algorithm


def check_size(names: str, tables: int, games_each: int) -> None:
    if tables > MAX_TABLES or tables * games_each > MAX_BATCH:
        raise InputError(
            f"{names} ask for {tables:,} tables and {tables * games_each:,} games at once; "
            f"the limits are {MAX_TABLES:,} and {MAX_BATCH:,}"
        )


class TableRun(ga.Evolution):
    def __init__(self, algorithm: ga.Algorithm, seed: np.random.SeedSequence) -> None:
        super().__init__(algorithm, SPACE, seed)
        self.leader_seeds: list[int] = []  # the first game that each of `leaders` was scored on


def histories(runs: Sequence[ga.Evolution]) -> pd.DataFrame:
    """A row for each generation of each repeat."""
    rows = [(repeat, *row) for repeat, run in enumerate(runs) for row in run.generations]
    return pd.DataFrame(rows, columns=["repeat", *ga.evolution.Generation._fields])


def luckiest(runs: Sequence[ga.Evolution]) -> np.ndarray:
    """Each run's "best" as the thesis has it: the table with the lowest fitness ever seen."""
    return np.array([run.leaders[run.best_generation] for run in runs])


class TableStudy(Study):
    """The defaults are the thesis's protocol."""

    repeats: Count = 30
    fresh_games: Count = 100  # for each champion
    games_per_individual: Count = 1
    selection: Any = "inverse_proportional"
    crossover: Any = "two_point"
    mutation: Any = "one_gene"
    elites: Integer = 0

    @pydantic.model_validator(mode="after")
    def _check_fresh_games(self) -> Self:
        check_size("repeats and fresh_games", self.repeats, self.fresh_games)
        return self

    def algorithm(
        self, population: int, crossover_rate: float, mutation_rate: float
    ) -> ga.Algorithm:
        names = "repeats, population and games_per_individual"
        check_size(names, self.repeats * population, self.games_per_individual)
        return checked_algorithm(
            population=population,
            selection=self.selection,
            crossover=self.crossover,
            crossover_rate=crossover_rate,
            mutation=self.mutation,
            mutation_rate=mutation_rate,
            children=1,
            elites=self.elites,
        )

    def scores(self, pacman: str, genomes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """Each table's mean score over its row of `seeds`, or over the same seeds for all."""
        seeds = np.broadcast_to(seeds, (len(genomes), seeds.shape[-1]))
        played = play_population(
            pacman, _TEAM, genomes, seeds, rules=self.rules, workers=self.workers
        )
        return played["score"].mean(axis=1)

    def fresh_scores(self, pacman: str, genomes: np.ndarray) -> np.ndarray:
        """The mean score of each repeat's table on seeds that no training uses."""
        seeds = [self.game_seeds(Purpose.FRESH, self.fresh_games, r) for r in range(len(genomes))]
        return self.scores(pacman, genomes, np.array(seeds))

    def play_fresh(
        self, pacman: str, teams: Sequence[Controller | str], games: int
    ) -> pd.DataFrame:
        """A row a game: every team on the same fresh seeds."""
        seeds, frames = self.game_seeds(Purpose.FRESH, games), []
        for team in teams:
            frames.append(play(pacman, team, seeds=seeds, rules=self.rules, workers=self.workers))
            frames[-1].insert(0, "team", find("ghosts", team).name)
        return pd.concat(frames, ignore_index=True)

    def record(self, pacman: str, ghosts: Controller | str, seed: int) -> Replay:
        return record(pacman, ghosts, seed, rules=self.rules)

    def fresh_replays(self, pacman: str, ghosts: Controller, games: int) -> Iterator[Replay]:
        return (self.record(pacman, ghosts, s) for s in self.game_seeds(Purpose.FRESH, games))

    def lucky_and_fresh(self, pacman: str, champion: RuleTable, seed: int) -> list[Replay]:
        """A champion's game on the seed that made it champion, and one on a fresh seed."""
        trained, fresh = (
            RuleTable(champion.genes, f"{champion.name}, {where}")
            for where in ("in training", "on a fresh seed")
        )
        return [self.record(pacman, trained, seed), *self.fresh_replays(pacman, fresh, 1)]

    def champions(self, pacman: str, runs: Sequence[TableRun]) -> pd.DataFrame:
        """A row for each of `luckiest`: its training score, a seed of that, and a fresh score."""
        best = [(run, run.best_generation) for run in runs]
        return pd.DataFrame(
            {
                "repeat": range(len(runs)),
                "training": [run.generations[number].best for run, number in best],
                "training_seed": [run.leader_seeds[number] for run, number in best],
                "fresh": self.fresh_scores(pacman, luckiest(runs)),
            }
        )

    def evolving(
        self, pacman: str, algorithm: ga.Algorithm, repeats: int, games: int, shared_seeds: bool
    ) -> Iterator[list[TableRun]]:
        """Yield the runs after each generation, without end.

        Every generation has new seeds: the same for all its tables if `shared_seeds`.
        """
        runs = [TableRun(algorithm, self.stream(Purpose.BREEDING, r)) for r in range(repeats)]
        rngs = [np.random.default_rng(self.stream(Purpose.TRAINING, r)) for r in range(repeats)]
        shape = (algorithm.population, games)
        while True:
            genomes = np.concatenate([run.ask() for run in runs])
            seeds = [
                np.broadcast_to(draw_seeds(rng, games if shared_seeds else shape), shape)
                for rng in rngs
            ]
            fitness = self.scores(pacman, genomes, np.concatenate(seeds))
            for run, scores, played in zip(runs, np.split(fitness, repeats), seeds, strict=True):
                run.tell(scores)
                run.leader_seeds.append(int(played[scores.argmin(), 0]))
            yield runs

    def evolve(
        self,
        pacman: str,
        algorithm: ga.Algorithm,
        generations: int,
        *,
        repeats: int | None = None,
        games: int | None = None,
        shared_seeds: bool = False,
    ) -> list[TableRun]:
        """Finished runs, each of `generations + 1` evaluated populations."""
        repeats, games = repeats or self.repeats, games or self.games_per_individual
        steps = self.evolving(pacman, algorithm, repeats, games, shared_seeds)
        for _ in tqdm(range(generations + 1), unit="generation", delay=PROGRESS_DELAY):
            runs = next(steps)
        return runs
