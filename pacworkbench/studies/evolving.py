"""Evolving a controller's genes by playing games, for either side."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
import pydantic

from .. import ga
from ..arena.games import draw_seeds, play_population, record
from ..arena.parallel import GPU
from ..arena.replay import Replay
from ..arena.tuning import GOALS, MAX_BATCH
from ..errors import Count, InputError
from ..ga.spaces import Space
from ..players import Controller
from ..players.controller import by_name
from ..progress import track
from ..statistics import stacked
from ..store import Checkpoint
from .study import Purpose, Study

MAX_GENOMES = 200_000  # alive at once, over all repeats
_FILLS_A_GPU = 250_000  # games
_WORTH_A_CALL = 100  # games; runs with smaller generations share their calls


def check_size(names: str, genomes: int, games_each: int) -> None:
    if genomes > MAX_GENOMES or genomes * games_each > MAX_BATCH:
        raise InputError(
            f"{names} ask for {genomes:,} genomes and {genomes * games_each:,} games at once; "
            f"the limits are {MAX_GENOMES:,} and {MAX_BATCH:,}"
        )


class Plan(NamedTuple):
    """One evolution. Every generation has new seeds: the same for all its genomes if `shared`."""

    opponent: Controller | str
    algorithm: ga.Algorithm
    generations: int
    repeat: int  # decides the run's seeds
    games: int  # for each genome
    shared: bool = False


class Run(ga.Evolution):
    def __init__(self, algorithm: ga.Algorithm, space: Space, seed: np.random.SeedSequence) -> None:
        super().__init__(algorithm, space, seed)
        # For each generation, the first game of the best genome evaluated in it.
        self.leader_seeds: list[int] = []

    @property
    def curve(self) -> np.ndarray:
        """`history` as bare numbers, to store."""
        return np.array(self.generations)


def history_of(curve: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame(curve, columns=list(ga.evolution.Generation._fields))
    return frame.astype({"generation": int, "evaluations": int})


def histories(kept: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """A row for each generation of each repeat, from each one's `curve`."""
    frame = history_of(np.concatenate([run["curve"] for run in kept]))
    frame.insert(0, "repeat", np.arange(len(kept)).repeat([len(run["curve"]) for run in kept]))
    return frame


class EvolvingStudy(Study):
    """A subclass names the controller that evolves. Its `opponent` may be on either side."""

    SPACE: ClassVar[Space]
    TEMPLATE: ClassVar[Controller]  # stands for the behaviour; genomes replace its genes
    GENE_PARAMETERS: ClassVar[tuple[str, ...]] = ()  # those that `template` and `genes` read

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

    def fresh_score(self, plan: Plan, genome: np.ndarray) -> float:
        return self.fresh_scores(plan.opponent, genome[None], [plan.repeat])[0]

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
            name: self.play(*self._sides(opponent, player), seeds)
            for name, player in by_name(side, players).items()
        }
        return stacked(frames, "player" if side == "pacman" else "team")

    def record(self, opponent: Controller | str, player: Controller | str, seed: int) -> Replay:
        return record(*self._sides(opponent, player), seed, rules=self.rules)

    def fresh_replays(
        self, opponent: Controller | str, player: Controller | str, games: int
    ) -> Iterator[Replay]:
        return (self.record(opponent, player, s) for s in self.game_seeds(Purpose.FRESH, games))

    def evolving(self, plans: Sequence[Plan]) -> Iterator[list[Run]]:
        """Yield the runs after each generation. They differ only in algorithm and repeat, and their
        games go in one batch.
        """
        opponent, _, generations, _, games, shared = plans[0]
        runs = [
            Run(p.algorithm, self.SPACE, self.stream(Purpose.BREEDING, p.repeat)) for p in plans
        ]
        rngs = [np.random.default_rng(self.stream(Purpose.TRAINING, p.repeat)) for p in plans]
        store, causes = self.checkpoints, self.narrowed(self.GENE_PARAMETERS)
        kept = [Checkpoint(store, causes, plan._replace(generations=0)) for plan in plans]
        for _ in track(range(generations + 1), "generation", shown=False):
            asked = [run.ask() for run in runs]
            seeds = [
                np.tile(draw_seeds(rng, games), (len(genomes), 1))
                if shared
                else draw_seeds(rng, (len(genomes), games))
                for rng, genomes in zip(rngs, asked, strict=True)
            ]
            known = [checkpoint.recall() for checkpoint in kept]
            if new := [number for number, scores in enumerate(known) if scores is None]:
                batch = (np.concatenate([each[n] for n in new]) for each in (asked, seeds))
                fitness = self.scores(opponent, *batch)
            for run, played, scores, checkpoint in zip(runs, seeds, known, kept, strict=True):
                if scores is None:
                    scores, fitness = fitness[: len(played)], fitness[len(played) :]
                    checkpoint.note(scores)
                run.tell(scores)
                best = scores.argmin() if run.algorithm.goal == "min" else scores.argmax()
                run.leader_seeds.append(int(played[best, 0]))
            yield runs

    def evolve(
        self, plans: Sequence[Plan], keep: Callable[[Any, Run, Plan], Any], uses: Sequence[str] = ()
    ) -> list[Any]:
        """What `keep(study, run, plan)` makes of each finished run. Each is a unit of work."""
        smallest = min(plan.algorithm.batch * plan.games for plan in plans)
        return self.units(
            partial(_evolve_together, keep),
            plans,
            [*self.GENE_PARAMETERS, *uses],
            alike=lambda plan: (plan.opponent, plan.generations, plan.games, plan.shared),
            together=-(-(_FILLS_A_GPU if self.workers == GPU else _WORTH_A_CALL) // smallest),
        )


def _evolve_together(
    keep: Callable[..., Any], study: EvolvingStudy, plans: list[Plan]
) -> list[Any]:
    *_, runs = study.evolving(plans)
    return [keep(study, run, plan) for run, plan in zip(runs, plans, strict=True)]
