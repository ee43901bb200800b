"""Both sides evolving against each other, with a hall of fame (Rosin and Belew, 1997)."""

from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field
from tqdm.auto import tqdm

from .. import ga
from ..controllers import Controller, ControllerLike, Side, find
from ..engine.rules import Rules, RulesField, RulesLike
from ..errors import Count, Seed, Settings
from .games import Workers, draw_seeds
from .pairing import PROGRESS_DELAY, Pairing
from .tournament import OTHER_SIDE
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
    workers: Workers | None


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
    workers: int | None = None,
    progress: bool = True,
) -> Halls:
    """In each generation a side's genomes play `games` against each of `opponents` rivals.

    `hall` takes the other side's latest and draws the rest from all its earlier ones. `latest`
    takes only that one. `first` is a control: the ghosts alone evolve, against her as given.
    """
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
    steps = range(1, request.generations + 1)
    for generation in tqdm(steps, unit="generation", delay=PROGRESS_DELAY, disable=not progress):
        for side, (run, seeds_rng, draws_rng) in runs.items():
            given, played = halls[side][0], []
            for rival in _drawn(halls[OTHER_SIDE[side]], request, draws_rng):
                opponent, game_seeds = (
                    Opponent(rival.name, rival, request.rules),
                    draw_seeds(seeds_rng, request.games),
                )
                played.append(trial(given, run.ask(), [opponent], game_seeds, request.workers))
            run.tell(fitness_of(np.concatenate(played, axis=1)))
            halls[side].append(given.with_genome(run.finalists(1)[0], f"{given.name} {generation}"))
    return Halls(halls["pacman"], halls["ghosts"])
