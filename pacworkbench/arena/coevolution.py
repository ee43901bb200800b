"""Both sides evolving against each other, with a hall of fame (Rosin and Belew, 1997)."""

from collections.abc import Iterator
from functools import partial
from os import PathLike
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from .. import ga
from ..engine.rules import Rules, RulesField, RulesLike
from ..errors import Count, Seed, Settings
from ..players import Controller, ControllerLike, Side, find
from ..players.controller import OTHER_SIDE
from ..progress import track
from ..store import Checkpoint, Store, store_of
from .games import draw_seeds
from .pairing import Pairing
from .parallel import Workers, placed
from .tuning import GOALS, Generations, Opponent, check_batch, fitness_of, trial

Rivals = Literal["hall", "latest", "first"]


class Halls(NamedTuple):
    """Each side's best guess before the first generation, and after each."""

    pacman: list[Controller]
    ghosts: list[Controller]


class _Request(Settings):
    rivals: Rivals
    opponents: Annotated[Count, Field(le=1_000)]
    generations: Generations
    games: Count
    seed: Seed
    rules: RulesField
    workers: Workers


def _drawn(
    hall: list[Controller], request: _Request, rng: np.random.Generator
) -> Iterator[Controller]:
    for number in range(request.opponents):
        if request.rivals == "hall" and number:
            yield hall[rng.integers(len(hall))]
        else:
            yield hall[0 if request.rivals == "first" else -1]


def coevolve(
    pacman: ControllerLike,
    ghosts: ControllerLike,
    *,
    rivals: Rivals = "hall",
    opponents: int = 4,
    optimiser: ga.OptimiserLike = "cma",
    generations: int = 20,
    games: int = 2,
    seed: int = 0,
    rules: RulesLike = "cig2017",
    workers: Workers = None,
    device: str = "cpu",
    progress: bool = True,
    checkpoints: str | PathLike[str] | Store | None = None,
) -> Halls:
    """In each generation a side's genomes play `games` against each of `opponents` rivals.

    `hall` takes the other side's latest and draws the rest from all its earlier ones. `latest`
    takes only that one. `first` is a control: the ghosts alone evolve, against her as given.
    """
    workers = placed(workers, device)
    request = _Request(
        rivals=rivals,
        opponents=opponents,
        generations=generations,
        games=games,
        seed=seed,
        rules=Rules.of(rules),
        workers=workers,
    )
    halls: dict[Side, list[Controller]] = {
        "pacman": [find("pacman", pacman)],
        "ghosts": [find("ghosts", ghosts)],
    }
    Pairing(pacman, ghosts, request.rules)
    runs = {}
    for (side, (given,)), stream in zip(
        halls.items(), np.random.SeedSequence(request.seed).spawn(2), strict=True
    ):
        if side == "ghosts" or rivals != "first":
            method = ga.optimiser_of(optimiser, GOALS[side], given.space)
            check_batch(method, given, request.opponents * request.games)
            breeding, seeds, draws = stream.spawn(3)
            run = ga.Evolution(method, given.space, breeding, given.genes[: given.space.length])
            runs[side] = run, np.random.default_rng(seeds), np.random.default_rng(draws)

    def fitness(
        given: Controller, genomes: np.ndarray, rivals: list[Controller], seeds: np.ndarray
    ) -> np.ndarray:
        played = [
            trial(
                given, genomes, [Opponent(rival.name, rival, request.rules)], row, request.workers
            )
            for rival, row in zip(rivals, seeds, strict=True)
        ]
        return fitness_of(np.concatenate(played, axis=1))

    causes = request.model_copy(update={"generations": 0, "workers": None})
    kept = Checkpoint(store_of(checkpoints), halls, optimiser, causes)
    for generation in track(range(1, request.generations + 1), "generation", progress):
        for side, (run, seeds_rng, draws_rng) in runs.items():
            given, drawn = halls[side][0], list(_drawn(halls[OTHER_SIDE[side]], request, draws_rng))
            rows = draw_seeds(seeds_rng, (request.opponents, request.games))
            run.tell(kept.next(partial(fitness, given, run.ask(), drawn, rows)))
            halls[side].append(given.with_genome(run.finalists(1)[0], f"{given.name} {generation}"))
    return Halls(halls["pacman"], halls["ghosts"])
