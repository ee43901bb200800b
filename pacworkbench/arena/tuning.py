"""`evolve`: tuning a controller's genes by playing games."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from .. import ga
from ..engine.rules import PRESETS, Rules, RulesLike
from ..engine.state import CAUGHT
from ..errors import Count, InputError, Integer, Seed, Settings, each
from ..players import Controller, ControllerLike, find
from ..players.controller import OTHER_SIDE, by_name, may_play
from ..progress import track
from ..statistics import mean_intervals
from ..store import Checkpoint, Store, store_of
from .games import draw_seeds, play_population
from .pairing import Pairing
from .parallel import Workers, placed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_BATCH = 20_000_000  # games in one generation
MAX_NUMBERS = 200_000_000  # genes in one generation
FINALISTS = 10
GOALS: dict[str, ga.selection.Goal] = {"pacman": "max", "ghosts": "min"}
Generations = Annotated[Integer, Field(ge=0, le=100_000)]


class Opponent(NamedTuple):
    """One of those that a controller is trained against, and the rules of their games."""

    name: str
    controller: Controller
    rules: Rules


def opponents_of(controller: Controller, against: Any, rules: RulesLike) -> list[Opponent]:
    """From controllers, or from pairs of a controller and rules of its own."""
    given = [against] if _has_rules(against) else list(each(against))
    pairs = [entry if _has_rules(entry) else (entry, rules) for entry in given]
    named = by_name(OTHER_SIDE[controller.behaviour.side], [player for player, _ in pairs])
    opponents = [
        Opponent(name, player, Rules.of(own))
        for (name, player), (_, own) in zip(named.items(), pairs, strict=True)
    ]
    for opponent in opponents:
        Pairing(*_sides(controller, opponent), opponent.rules)
    return opponents


def _has_rules(entry: Any) -> bool:
    if not isinstance(entry, tuple) or len(entry) != 2:
        return False
    return isinstance(entry[1], Rules | Mapping) or entry[1] in PRESETS


def _sides(controller: Controller, opponent: Opponent) -> tuple[Controller, Controller]:
    pair = (controller, opponent.controller)
    return pair if controller.behaviour.side == "pacman" else pair[::-1]


def trial(
    controller: Controller,
    genomes: np.ndarray,
    opponents: Sequence[Opponent],
    seeds: np.ndarray,
    workers: Workers = None,
) -> np.ndarray:
    """[genome, opponent, seed]: the results of every genome on the same seeds."""
    genes, seeds = controller.genes_from(genomes), np.tile(seeds, (len(genomes), 1))
    options: Any = {"side": controller.behaviour.side, "workers": workers}
    played = [
        play_population(
            *_sides(controller, opponent), genes, seeds, rules=opponent.rules, **options
        )
        for opponent in opponents
    ]
    return np.stack(played, axis=1)


def fitness_of(results: np.ndarray) -> np.ndarray:
    """The geometric mean over opponents, so that one with high scores cannot drown the rest."""
    return np.expm1(np.log1p(results["score"].mean(axis=2)).mean(axis=1))


def check_batch(method: ga.Optimiser, controller: Controller, games_each: int) -> None:
    batch = method.population * games_each
    numbers = method.population * max(len(controller.genes), controller.space.width)
    if batch > MAX_BATCH or numbers > MAX_NUMBERS:
        raise InputError(
            f"population and games: a generation can hold {MAX_BATCH:,} games and "
            f"{MAX_NUMBERS:,} genes, not {batch:,} and {numbers:,}"
        )


class _Request(Settings):
    generations: Generations
    games: Count
    fresh_games: Annotated[Count, Field(le=1_000_000)]
    seed: Seed
    workers: Workers


@dataclass(frozen=True)
class Evolved:
    champion: Controller
    run: ga.Evolution
    # A row a game of the champion and of the controller as given, on seeds that chose neither.
    games: pd.DataFrame

    @property
    def history(self) -> pd.DataFrame:
        return self.run.history

    @property
    def scores(self) -> pd.DataFrame:
        """Mean fresh scores against each opponent, and the games that were stopped by a clock."""
        by = ["opponent", "controller"]
        stopped = self.games.groupby(by, sort=False)["ran_out_the_clock"].sum().to_numpy()
        return mean_intervals(self.games, by, ["score"]).assign(ran_out_the_clock=stopped)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The best and the mean fitness of each generation."""
        from ..display import figures  # slow to import

        curves = self.history.melt("generation", ["best", "mean"], "fitness", "score")
        ax = figures.convergence(curves, "score", ["fitness"], ax=ax)
        ax.set_ylabel(f"{figures.SCORE} in training")
        return ax

    def __repr__(self) -> str:
        return f"{self.champion!r}\n{self.scores.round().to_string(index=False)}"

    def _repr_html_(self) -> str:
        from ..display.tables import Table

        return Table(self.scores, f"{self.champion!r} on fresh seeds")._repr_html_()


def evolve(
    controller: ControllerLike,
    against: Any,
    *,
    optimiser: ga.OptimiserLike = "ga",
    generations: int = 20,
    games: int = 10,
    fresh_games: int = 500,
    seed: int = 0,
    rules: RulesLike = "cig2017",
    workers: Workers = None,
    device: str = "cpu",
    progress: bool = True,
    checkpoints: str | PathLike[str] | Store | None = None,
) -> Evolved:
    """Tune a controller's genes: for a high score if it is Pac-Man, or a low one for ghosts.

    `against` is one opponent or several, each perhaps paired with rules of its own. In a
    generation all genomes play each of them on the same `games` new seeds. A play-off of the last
    generation's best picks the champion, which then plays `fresh_games` more. Given a folder for
    `checkpoints`, the same call continues from where it was stopped.
    """
    workers = placed(workers, device)
    request = _Request(
        generations=generations, games=games, fresh_games=fresh_games, seed=seed, workers=workers
    )
    controller = _evolvable(controller, against)
    space, opponents = controller.space, opponents_of(controller, against, rules)
    method = ga.optimiser_of(optimiser, GOALS[controller.behaviour.side], space)
    check_batch(method, controller, len(opponents) * request.games)
    breeding, *streams = np.random.SeedSequence(request.seed).spawn(4)
    training, playoff, fresh = map(np.random.default_rng, streams)
    run = ga.Evolution(method, space, breeding, controller.genes[: space.length])

    def fitness(genomes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return fitness_of(trial(controller, genomes, opponents, seeds, request.workers))

    kept = Checkpoint(
        store_of(checkpoints), controller, opponents, method, request.games, request.seed
    )
    for _ in track(range(request.generations + 1), "generation", progress):
        run.tell(kept.next(partial(fitness, run.ask(), draw_seeds(training, request.games))))
    finalists = run.finalists(FINALISTS)
    seeds = draw_seeds(playoff, max(method.population // len(finalists), 1) * request.games * 2)
    winner = ga.selection.ranked(fitness(finalists, seeds), method.goal)[0]
    champion = controller.with_genome(finalists[winner], f"evolved {controller.name}")
    both = np.array([champion.genes, controller.genes])
    seeds = draw_seeds(fresh, request.fresh_games)
    results = trial(controller, both, opponents, seeds, request.workers).swapaxes(0, 1)
    names = [[opponent.name for opponent in opponents], [champion.name, controller.name]]
    index = pd.MultiIndex.from_product([*names, range(request.fresh_games)])
    columns = {name: results[name].ravel().astype(np.int64) for name in ("seed", "score", "ticks")}
    frame = pd.DataFrame(
        columns | {"ran_out_the_clock": results["ending"].ravel() != CAUGHT}, index
    )
    return Evolved(champion, run, frame.droplevel(2).reset_index(names=["opponent", "controller"]))


def _evolvable(controller: Any, against: Any) -> Controller:
    """A name that both sides have is settled by the first opponent."""
    if isinstance(controller, Controller):
        return controller
    first: Any = next(iter(against), None) if isinstance(against, list | tuple) else against
    first = first[0] if _has_rules(first) else first
    haunts = (
        may_play("ghosts", controller) and may_play("pacman", first) and not callable(controller)
    )
    return find("ghosts" if haunts else "pacman", controller)
