"""Both sides evolving against each other, with a hall of fame (Rosin and Belew, 1997)."""

from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from .. import ga
from ..arena.pairing import Pairing
from ..arena.parallel import Workers, placed
from ..engine.rules import RulesLike
from ..errors import Count, Seed, Settings
from ..players import OTHER_SIDE, Controller, ControllerLike, Side
from ..progress import resumable, stop_if_checking, track
from ..seeds import draw_seeds
from ..storage.keys import key_of
from ..storage.store import Checkpoint, StoreLike, store_of
from .contest import Contest
from .driver import GOALS, Generations, Search, advance, check_batch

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
    workers: Workers


def _drawn(hall: list[Controller], request: _Request, rng: np.random.Generator) -> list[Controller]:
    """One generation's rivals."""
    if request.rivals == "hall":
        return [hall[-1], *(hall[rng.integers(len(hall))] for _ in range(request.opponents - 1))]
    return [hall[0] if request.rivals == "first" else hall[-1]] * request.opponents


@resumable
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
    checkpoints: StoreLike = None,
) -> Halls:
    """In each generation a side's genomes play `games` against each of `opponents` rivals.

    `hall` takes the other side's latest and draws the rest from all its earlier ones. `latest`
    takes only that one. `first` is a control: the ghosts alone evolve, against Pac-Man as given.
    """
    request = _Request(
        rivals=rivals,
        opponents=opponents,
        generations=generations,
        games=games,
        seed=seed,
        workers=placed(workers, device),
    )
    pairing = Pairing(pacman, ghosts, rules)
    halls: dict[Side, list[Controller]] = {"pacman": [pairing.pacman], "ghosts": [pairing.ghosts]}
    streams = dict(zip(halls, np.random.SeedSequence(request.seed).spawn(2), strict=True))
    searches, seed_rngs, rival_rngs = {}, {}, {}
    for side in list(halls)[1:] if rivals == "first" else halls:
        given = halls[side][0]
        method = ga.optimiser_of(optimiser, GOALS[side], given.space)
        check_batch(method.population, given.space.width, request.opponents * request.games)
        breeding, *others = streams[side].spawn(3)
        searches[side] = Search(method, given.space, breeding, given.genome)
        seed_rngs[side], rival_rngs[side] = map(np.random.default_rng, others)
    stop_if_checking()
    if store := store_of(checkpoints):
        for side, search in searches.items():
            name = key_of(
                pairing.key(), side, rivals, request.opponents, request.games, request.seed
            )
            search.checkpoint = Checkpoint(store, str(name))

    for generation in track(range(1, request.generations + 1), "generation", progress):
        for side, search in searches.items():
            given = halls[side][0]
            drawn = _drawn(halls[OTHER_SIDE[side]], request, rival_rngs[side])
            seeds = draw_seeds(seed_rngs[side], (request.opponents, request.games))
            advance([search], Contest(given, drawn, pairing.rules), [seeds], request.workers)
            halls[side].append(
                given.with_genome(search.finalists(1)[0], f"{given.name} {generation}")
            )
    for search in searches.values():
        if search.checkpoint:
            search.checkpoint.save()
    return Halls(halls["pacman"], halls["ghosts"])
