"""The generation loop. Runs that advance together play their games in one batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from .. import ga
from ..errors import Count, InputError, Integer, Settings
from ..ga.evolution import first_objective
from ..ga.nsga2 import front_numbers
from ..ga.spaces import Space
from ..progress import Stopped, scope, track
from ..seeds import Purpose, Seeds, draw_seeds
from ..storage.keys import digest, key_of
from ..storage.store import Checkpoint, Store
from .contest import Contest

MAX_BATCH = 20_000_000  # games in one generation
MAX_NUMBERS = 200_000_000  # genes in one generation
GOALS: dict[str, ga.selection.Goal] = {"pacman": "max", "ghosts": "min"}
Generations = Annotated[Integer, Field(ge=0, le=100_000)]
ExtraGames = Annotated[Integer, Field(ge=0, le=1_000_000)]


def check_batch(population: int, numbers_each: int, games_each: int) -> None:
    games = population * games_each
    numbers = population * numbers_each
    if games > MAX_BATCH or numbers > MAX_NUMBERS:
        raise InputError(
            f"population and games: a generation can hold {MAX_BATCH:,} games and "
            f"{MAX_NUMBERS:,} genes, not {games:,} and {numbers:,}"
        )


class Search(ga.Evolution):
    """An optimiser's run, with the checkpoint of its fitness."""

    checkpoint: Checkpoint | None = None

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.leader_seeds: list[int] = []  # of the first game of each generation's best newcomer

    def take(self, fitness: np.ndarray, seeds: np.ndarray) -> None:
        self.tell(fitness)
        first = first_objective(fitness)
        best = first.argmin() if self.algorithm.goal == "min" else first.argmax()
        self.leader_seeds.append(int(seeds[best, 0, 0]))


def advance(
    searches: Sequence[Search], contest: Contest, seeds: Sequence[np.ndarray], workers: Any
) -> None:
    """Breed and play one generation of each search.

    Each has its seeds by genome, opponent and game. They may be shared along the first two.
    A checkpoint keeps the fitness, or the games if a user's function must judge them again.
    """
    waiting = []
    for search, drawn in zip(searches, seeds, strict=True):
        genomes = search.ask()
        shape = (len(genomes), len(contest.opponents), drawn.shape[-1])
        played = np.broadcast_to(drawn, shape)
        key = _games_key(contest, genomes, drawn) if search.checkpoint and contest.key else ""
        known = search.checkpoint.recall(key) if search.checkpoint and key else None
        if known is None:
            waiting.append((search, genomes, played, key))
        else:
            search.take(known if contest.columns else contest.fitness_of(known), played)
    if not waiting:
        return
    _, all_genomes, all_seeds, _ = zip(*waiting, strict=True)
    genes = contest.controller.genes_from(np.concatenate(all_genomes))
    results = contest.results(genes, np.concatenate(all_seeds), workers)
    for search, genomes, played, key in waiting:
        own, results = results[: len(genomes)], results[len(genomes) :]
        fitness = contest.fitness_of(own)
        if search.checkpoint and key:
            search.checkpoint.note(key, fitness if contest.columns else own)
        search.take(fitness, played)


def _games_key(contest: Contest, genomes: np.ndarray, seeds: np.ndarray) -> str:
    genes = contest.controller.genes_from(genomes)
    return digest(
        f"{contest.key}{contest.columns}{seeds.shape}".encode() + genes.tobytes() + seeds.tobytes()
    )


class Protocol(Settings):
    """What all the runs of one call have in common. `evolve` explains each."""

    games: Count
    shared_seeds: bool
    start: Literal["given", "random"]
    champion: Literal["playoff", "luckiest", "last", "mean"]
    finalists: Annotated[Count, Field(le=1_000)]
    playoff_games: Annotated[Count, Field(le=1_000_000)] | None
    fresh_games: ExtraGames
    seeds: Seeds


class Plan(NamedTuple):
    """What sets one run apart."""

    optimiser: ga.Optimiser
    generations: int
    repeat: int


class Run(NamedTuple):
    """What is kept of a finished run."""

    curve: np.ndarray  # a row a generation, as `ga.Evolution.history`
    leaders: np.ndarray  # each generation's best genome
    leader_seeds: np.ndarray
    first: np.ndarray  # population
    last: np.ndarray
    champion: np.ndarray  # genome
    generation: np.ndarray  # that the champion was taken from
    fitness: np.ndarray  # that it was chosen by
    fresh: np.ndarray | None  # as `Driver.fresh_results`; None if they are left until needed
    front: np.ndarray  # genomes, if there are several objectives
    front_fitness: np.ndarray  # on fresh seeds


@dataclass(frozen=True)
class Driver:
    contest: Contest
    space: Space
    protocol: Protocol
    stop: ga.evolution.Condition | None
    store: Store | None
    progress: bool

    def key(self, plan: Plan) -> str | None:
        """None if a user's function judges, breeds or stops the run. Checkpoints still serve."""
        controller = self.contest.controller
        measures = [objective.measure for objective in self.contest.objectives]
        causes = (type(controller), self.space, self.protocol, self.stop, plan, measures)
        return self.contest.key and key_of(self.contest.key, self._start(), *causes)

    def _start(self) -> np.ndarray | None:
        return self.contest.controller.genome if self.protocol.start == "given" else None

    def _search(self, plan: Plan) -> Search:
        stream = self.protocol.seeds.stream(Purpose.BREEDING, plan.repeat)
        search = Search(plan.optimiser, self.space, stream, self._start())
        if self.store and self.contest.key:
            settings = [ga.name_of(value) for _, value in plan.optimiser]
            name = key_of(
                self.contest.key, self.contest.columns, settings, self.protocol, plan.repeat
            )
            search.checkpoint = Checkpoint(self.store, str(name))
        return search

    def run(self, plans: list[Plan], workers: Any) -> list[Run]:
        """Evolve runs of equally many generations side by side."""
        searches = [self._search(plan) for plan in plans]
        try:
            self._breed(searches, plans, workers)
        except Stopped:
            if not (scope.keeps_stopped_run and searches[0].generations):
                raise
        return [self._finished(*each, workers) for each in zip(searches, plans, strict=True)]

    def _breed(self, searches: list[Search], plans: list[Plan], workers: Any) -> None:
        rngs = [self.protocol.seeds.rng(Purpose.TRAINING, plan.repeat) for plan in plans]
        going = dict(zip(searches, rngs, strict=True))
        for _ in track(range(plans[0].generations + 1), "generation", self.progress):
            if not going:
                continue  # a bar that is left early looks interrupted
            seeds = [self._training_seeds(search, rng) for search, rng in going.items()]
            advance(list(going), self.contest, seeds, workers)
            if self.stop:
                going = {search: rng for search, rng in going.items() if not self.stop(search)}

    def _training_seeds(self, search: Search, rng: np.random.Generator) -> np.ndarray:
        genomes = search.algorithm.batch if search.generations else search.algorithm.population
        rows = 1 if self.protocol.shared_seeds else genomes
        return draw_seeds(rng, (rows, 1, self.protocol.games))

    def _finished(self, search: Search, plan: Plan, workers: Any) -> Run:
        if search.checkpoint and not self.key(plan):
            search.checkpoint.save()
        genome, generation, fitness = self._champion(search, workers)
        front, front_fitness = self._front(search, self._fresh_seeds(plan), workers)
        return Run(
            curve=np.array(search.generations),
            leaders=np.array(search.leaders),
            leader_seeds=np.array(search.leader_seeds),
            first=search.founders,
            last=search.genomes,
            champion=genome,
            generation=np.array(generation),
            fitness=np.array(fitness),
            fresh=None if scope.keeps_stopped_run else self.fresh_results(genome, plan, workers),
            front=front,
            front_fitness=front_fitness,
        )

    def _fresh_seeds(self, plan: Plan) -> np.ndarray:
        return self.protocol.seeds.games(Purpose.FRESH, self.protocol.fresh_games, plan.repeat)

    def fresh_results(self, champion: np.ndarray, plan: Plan, workers: Any) -> np.ndarray:
        """Results by controller, opponent and game: the champion's, then the given controller's."""
        controller = self.contest.controller
        genes = controller.genes_from(champion[None])
        if self.protocol.start == "given":
            genes = np.array([genes[0], controller.genes])
        return self.contest.results(genes, self._fresh_seeds(plan), workers)

    def _front(
        self, search: Search, fresh: np.ndarray, workers: Any
    ) -> tuple[np.ndarray, np.ndarray]:
        """The last generation's genomes that no other beats, with their fitness on fresh seeds.

        A play-off picks them, so that the fresh games only have to drop the few that it misjudged.
        """
        if len(self.contest.objectives) == 1:
            return np.empty(0), np.empty(0)
        protocol, genomes = self.protocol, np.unique(search.genomes, axis=0)
        playoff = protocol.seeds.games(Purpose.PLAYOFF, protocol.playoff_games or len(fresh))
        for seeds in (playoff, fresh):
            fitness = self.contest.fitness(genomes, seeds, workers)
            unbeaten = front_numbers(fitness, search.algorithm.goal) == 0
            genomes, fitness = genomes[unbeaten], fitness[unbeaten]
        fitness, rows = np.unique(fitness, axis=0, return_index=True)  # some may play alike
        return genomes[rows], fitness

    def _champion(self, search: Search, workers: Any) -> tuple[np.ndarray, int, float]:
        """Its genome, its generation, and the fitness that it was chosen by."""
        protocol, last = self.protocol, len(search.generations) - 1
        if protocol.champion == "mean":
            centre = self.space.confine(search.genomes.mean(axis=0), "champion")
            return centre, last, search.generations[last].mean
        if protocol.champion != "playoff":
            generation = search.best_generation if protocol.champion == "luckiest" else last
            return search.leaders[generation], generation, search.generations[generation].best
        finalists = search.finalists(protocol.finalists)
        usual = 2 * max(search.algorithm.population // len(finalists), 1) * protocol.games
        # All runs play off on the same seeds, so that their winners can be compared.
        seeds = protocol.seeds.games(Purpose.PLAYOFF, protocol.playoff_games or usual)
        fitness = first_objective(self.contest.fitness(finalists, seeds, workers))
        winner = ga.selection.ranked(fitness, search.algorithm.goal)[0]
        return finalists[winner], last, fitness[winner]
