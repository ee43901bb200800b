"""`evolve`: tuning a controller's genes by playing games, in one run or in many."""

import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from .. import ga
from ..arena.parallel import GPU, Workers, placed, spread
from ..engine.rules import RulesLike
from ..errors import InputError, Integer, Settings, Several, unknown
from ..ga.spaces import Reals, Space
from ..players import ControllerLike, find
from ..progress import resumable, stop_if_checking
from ..seeds import CallSeeds, Seeds
from ..storage.keys import key_of
from ..storage.store import StoreLike, store_of
from .contest import Contest, side_against
from .driver import GOALS, MAX_BATCH, Driver, Generations, Plan, Protocol, Run, check_batch
from .fitness import FitnessLike
from .results import Evolved

MAX_GENOMES = 200_000  # of one setting, over all its repeats
MAX_HISTORY = 50_000_000  # generations, over all runs
_FILLS_A_GPU = 250_000  # games
_WORTH_A_CALL = 100  # games; runs with smaller generations share their calls


class _Request(Settings):
    generations: Several[Generations]
    repeats: Annotated[Sequence[Annotated[Integer, Field(ge=0)]], Field(min_length=1)]
    workers: Workers


@resumable
def evolve(
    controller: ControllerLike,
    against: Any,
    *,
    fitness: FitnessLike = "score",
    optimiser: ga.OptimiserLike | Sequence[ga.OptimiserLike] = "ga",
    generations: Any = 20,
    repeats: int | Sequence[int] | None = None,
    games: int = 10,
    shared_seeds: bool = True,
    start: Literal["given", "random"] = "given",
    champion: Literal["playoff", "luckiest", "last", "mean"] = "playoff",
    finalists: int = 10,
    playoff_games: int | None = None,
    fresh_games: int = 500,
    space: Space | None = None,
    stop: ga.evolution.Condition | None = None,
    labels: Sequence[str] | Sequence[Mapping[str, Any]] = (),
    seed: int | Seeds = 0,
    rules: RulesLike = "cig2017",
    workers: Workers = None,
    device: str = "cpu",
    progress: bool = True,
    checkpoints: StoreLike = None,
) -> Evolved:
    """Tune a controller's genes: for a high fitness if it is Pac-Man, or a low one for ghosts.

    against: one opponent or several, each perhaps paired with rules of its own.
    fitness: a column of the games' table, or a function from that table to a value for each game.
        A list or a dict of them, with the optimiser "nsga2", gives a `front`.
    optimiser, generations: one, or a list. There is a run for each combination and repeat.
    repeats: how many runs of each, or their numbers. Repeat r has the same seeds in every setting.
    games: for each genome and opponent, on seeds that are new in each generation.
    shared_seeds: whether a generation's genomes all play the same seeds.
    start: whether the search starts from the controller's own genes, or at random.
    champion: the winner of a "playoff" among the last generation's `finalists`,
        the "luckiest" genome of any generation, the best of the "last", or its "mean" genome.
    fresh_games: for each champion, on seeds that did not choose it.
    space: the genomes to search, in place of the controller's own ranges.
    stop: a condition of `ga.stopping` that ends a run early.
    labels: settings that get a column even if they do not vary; or each optimiser's own columns.
    checkpoints: a folder. The same call then continues from where it was stopped.
    """
    numbers = range(repeats) if isinstance(repeats, int | np.integer) else repeats
    if numbers is not None and not 0 < len(numbers) <= MAX_GENOMES:
        raise InputError(f"repeats: should be from 1 to {MAX_GENOMES:,}, not {repeats}")
    request = _Request(
        generations=generations, repeats=list(numbers or [0]), workers=placed(workers, device)
    )
    protocol = Protocol(
        games=games,
        shared_seeds=shared_seeds,
        start=start,
        champion=champion,
        finalists=finalists,
        playoff_games=playoff_games,
        fresh_games=fresh_games,
        seeds=seed if isinstance(seed, Seeds) else CallSeeds(seed=seed),
    )
    contest = Contest(
        find(side_against([controller], against), controller), against, rules, fitness
    )
    space = _checked_space(space, contest, protocol)
    given: Any = optimiser if isinstance(optimiser, list | tuple) else [optimiser]
    goal = GOALS[contest.controller.side]
    optimisers = [ga.optimiser_of(each, goal, space, noisy=True) for each in given]
    _check_objectives(optimisers, contest, protocol)
    _check_sizes(optimisers, contest, space, protocol, request)
    plans = [
        Plan(each, count, repeat)
        for count in request.generations
        for each in optimisers
        for repeat in request.repeats
    ]
    columns = _labels(optimisers, labels, request, repeats is not None)
    stop_if_checking()
    driver = Driver(contest, space, protocol, stop, store_of(checkpoints), progress)
    return Evolved(driver, plans, columns, _runs(driver, plans, request.workers), request.workers)


def _runs(driver: Driver, plans: list[Plan], workers: Any) -> list[Run]:
    """Each plan's run, from the store or else evolved now."""
    store, runs = driver.store, {}
    keys = [driver.key(plan) if store else None for plan in plans]
    for number, key in enumerate(keys):
        if store and (entry := store.recall(key)):
            runs[number] = Run(**entry)
    missing = [number for number in range(len(plans)) if number not in runs]
    smallest = min(plan.optimiser.batch for plan in plans) * driver.protocol.games
    together = math.ceil((_FILLS_A_GPU if workers == GPU else _WORTH_A_CALL) / smallest)
    for place, run in spread(
        driver.run,
        [plans[number] for number in missing],
        workers,
        "run",
        shown=driver.progress,
        together=together,
        alike=lambda plan: plan.generations,
    ):
        runs[missing[place]] = run
        if store:
            store.keep(keys[missing[place]], run._asdict())
    return [runs[number] for number in range(len(plans))]


def _checked_space(space: Space | None, contest: Contest, protocol: Protocol) -> Space:
    own = contest.controller.space
    if space is not None and (type(space), space.length) != (type(own), own.length):
        raise InputError(f"space: should be a ga.{type(own).__name__} of {own.length} genes")
    if protocol.champion == "mean" and not isinstance(own, Reals):
        raise InputError('champion: "mean" needs real-valued genes')
    return space or own


def _check_objectives(optimisers: list[ga.Optimiser], contest: Contest, protocol: Protocol) -> None:
    several = len(contest.objectives) > 1
    if any(several != optimiser.SEVERAL_OBJECTIVES for optimiser in optimisers):
        raise InputError(
            'fitness: a list of two or more goes with optimiser="nsga2", and only then'
        )
    if several and not protocol.fresh_games:
        raise InputError("fresh_games: a front is measured on them, so give at least one")


def _check_sizes(
    optimisers: list[ga.Optimiser],
    contest: Contest,
    space: Space,
    protocol: Protocol,
    request: _Request,
) -> None:
    if not optimisers:
        raise InputError("optimiser: give at least one")
    repeats = len(request.repeats)
    opponents = len(contest.opponents)
    for optimiser in optimisers:
        numbers = max(len(contest.controller.genes), space.width)
        check_batch(max(optimiser.population, optimiser.batch), numbers, opponents * protocol.games)
        genomes = repeats * optimiser.population
        games = (
            repeats * opponents * max(optimiser.population * protocol.games, protocol.fresh_games)
        )
        if repeats > 1 and (genomes > MAX_GENOMES or games > MAX_BATCH):
            raise InputError(
                f"repeats, population and games ask for {genomes:,} genomes and {games:,} games "
                f"at once; the limits are {MAX_GENOMES:,} and {MAX_BATCH:,}"
            )
        if optimiser.SEVERAL_OBJECTIVES:  # the whole last generation plays the fresh games
            check_batch(optimiser.population, numbers, opponents * protocol.fresh_games)
        _try_operators(optimiser, space)
    if (rows := len(optimisers) * repeats * sum(request.generations)) > MAX_HISTORY:
        raise InputError(f"generations: all runs may have {MAX_HISTORY:,} together, not {rows:,}")


def _try_operators(optimiser: ga.Optimiser, space: Space) -> None:
    """Breed a few genomes once, so that an operator that does not suit them fails now."""
    if isinstance(optimiser, ga.Algorithm) and key_of(optimiser):  # a user's may count its calls
        small = {"population": 4, "elites": 0, "offspring": optimiser.offspring and 2}
        run = ga.Evolution(optimiser.model_copy(update=small), space, 0)
        for _ in range(2):
            fitness = np.arange(len(run.ask()))
            run.tell(np.c_[fitness, -fitness] if optimiser.SEVERAL_OBJECTIVES else fitness)


def _labels(
    optimisers: list[ga.Optimiser], labels: Sequence[Any], request: _Request, repeated: bool
) -> pd.DataFrame:
    """A row a run, with the settings that tell it from the others."""
    kept = [label for label in labels if isinstance(label, str)]
    if labels and not kept:
        if len(labels) != len(optimisers):
            raise InputError(f"labels: give one for each of the {len(optimisers)} optimisers")
        settings = pd.DataFrame(list(labels))
    else:
        settings = pd.DataFrame([_settings_of(each) for each in optimisers])
        for name in kept:
            if name not in ["generations", *settings]:
                raise unknown("label", name, ["generations", *settings])
        varies = settings.nunique(dropna=False) > 1
        settings = settings[[name for name in settings.columns if varies[name] or name in kept]]
    if len(set(map(str, settings.to_numpy().tolist()))) < len(settings):
        settings = settings.assign(setting=range(len(settings)))
    table = pd.DataFrame({"generations": request.generations}).merge(settings, how="cross")
    table = table.merge(pd.DataFrame({"repeat": request.repeats}), how="cross")
    if len(request.generations) == 1 and "generations" not in kept:
        table = table.drop(columns="generations")
    return table if repeated else table.drop(columns="repeat")


def _settings_of(optimiser: ga.Optimiser) -> dict[str, Any]:
    names = {kind: name for name, kind in ga.choosing.OPTIMISERS.items()}
    settings = {name: ga.name_of(value) if callable(value) else value for name, value in optimiser}
    return {"optimiser": names.get(type(optimiser), type(optimiser).__name__)} | settings
