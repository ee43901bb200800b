"""Beyond Lamontagne, Rugamba and Mineau: better retrieval, and a case base that learns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
import pydantic

from .. import cbr, ga
from ..arena.games import draw_seeds
from ..arena.replay import Replay
from ..arena.tuning import Generations
from ..cbr import ATTRIBUTES, PAPER_ATTRIBUTES, CasePlayer, retrieval
from ..cbr.player import Neighbours
from ..errors import Count, InputError, Integer
from ..ga.optimiser import Population
from ..players import Controller
from ..progress import track
from ..statistics import mean_intervals
from .cbr_acquisition import CaseStudy, Games
from .evolving import EvolvingStudy, Plan, check_size
from .folders import project_root
from .study import Purpose

REACTIVE, IMPROVED, TEACHER = "the paper's reactive cases", "+ learning cycle", "teacher"
_BEST_GAMES = 0.05  # the share of a round's games whose good episodes are retained


def _weights(genome: np.ndarray) -> np.ndarray:
    """On a logarithmic scale, so that one attribute can outweigh all the others together."""
    return 256.0 ** (genome - 1)


class _WeightSearch(EvolvingStudy):
    """Evolves the weights of one player's attributes, of which only `used` count."""

    SPACE = ga.Reals(len(ATTRIBUTES))

    GENE_PARAMETERS = ("player", "used", "k")

    player: Controller
    used: np.ndarray
    k: int

    @property
    def template(self) -> Controller:
        return self.player

    def genes(self, genomes: np.ndarray) -> np.ndarray:
        return np.array(
            [retrieval.measure(_weights(row) * self.used, self.k, True) for row in genomes]
        )


class LearningStudy(CaseStudy):
    replay_files: list[str] = []  # demonstrations to use instead of the teacher's
    k: Neighbours = 5
    population: Population = 30
    generations: Generations = 20
    games_per_individual: Count = 30
    rounds: Annotated[Integer, pydantic.Field(ge=0, le=10_000)] = 12
    games_per_round: Games = 100
    trial_games: Games = 200
    fresh_games: Games = 1_000
    repeats: Annotated[Count, pydantic.Field(le=1_000)] = 5

    @pydantic.model_validator(mode="after")
    def _check_work(self) -> Self:
        check_size(
            "population and games_per_individual", self.population, self.games_per_individual
        )
        for file in self.replay_files:
            if not (project_root() / file).is_file():
                raise InputError(f"replay_files: there is no file {project_root() / file}")
        return self

    def evolve_weights(
        self, cases: pd.DataFrame, attributes: list[str], repeat: int
    ) -> dict[str, float]:
        """The last generation's mean genome, which is steadier than its luckiest member."""
        search = _WeightSearch(
            **{name: getattr(self, name) for name in ("seed", "rules", "workers", "k")},
            player=CasePlayer(cases),
            used=np.isin(ATTRIBUTES, attributes),
        )
        algorithm = search.checked_algorithm(
            population=self.population, crossover="blx", mutation="gaussian", mutation_rate=0.1
        )
        search._store = self.checkpoints
        plan = Plan(
            self.ghosts, algorithm, self.generations, repeat, self.games_per_individual, True
        )
        *_, (run,) = search.evolving([plan])
        return {
            name: float(_weights(run.genomes.mean(axis=0))[ATTRIBUTES.index(name)])
            for name in attributes
        }

    def cycle(
        self, cases: pd.DataFrame, player: Callable[[pd.DataFrame], CasePlayer], repeat: int
    ) -> Iterator[CasePlayer]:
        """The player before each round and after the last.

        A round plays and revises, then tries forgetting and retaining. Each stands only if it does
        no worse in trial games, since a case that precedes a death is not always to blame.
        """
        rng = np.random.default_rng(self.stream(Purpose.PLAYOFF, repeat))
        yield (current := player(cases))
        for _ in range(self.rounds):
            episodes = self.episodes(current, draw_seeds(rng, self.games_per_round))
            points = episodes.groupby("game")["points"].sum()
            best = points.nlargest(max(1, round(_BEST_GAMES * len(points)))).index
            retain = partial(cbr.retain, episodes=episodes[episodes["game"].isin(best)])
            cases, trials = cbr.revise(cases, episodes), draw_seeds(rng, self.trial_games)
            standard = self.score(current, trials)
            change: Any
            for change in (cbr.forget, retain):
                changed = change(cases)
                if (score := self.score(player(changed), trials)) >= standard:
                    cases, standard = changed, score
            yield (current := player(cases))

    def _players(self, weights: dict[str, float]) -> dict[str, Callable[..., CasePlayer]]:
        return {
            "reactive": partial(CasePlayer, name="reactive cases"),
            "improved": partial(
                CasePlayer, weights=weights, k=self.k, graded=True, name="champion"
            ),
        }

    def _repeat(self, repeat: int, given: pd.DataFrame | None) -> dict[str, Any]:
        """One repeat's rows, from the `given` episodes or else the teacher's."""
        cases = self.demonstrate(repeat) if given is None else given
        fresh, curves = self.game_seeds(Purpose.FRESH, self.fresh_games, repeat), []
        stages = track(range(4), "stage")
        few, many = (
            self.evolve_weights(cases, a, repeat)
            for a, _ in zip((PAPER_ATTRIBUTES, ATTRIBUTES), stages, strict=False)
        )
        reactive, improved = (players := self._players(many)).values()
        for _, (start, make) in zip(stages, players.items(), strict=True):
            for number, learnt in enumerate(self.cycle(cases, make, repeat)):
                curves.append([start, repeat, number, len(learnt.cases), self.score(learnt, fresh)])
        ladder: dict[str, Controller | str] = {
            "no cases at all": CasePlayer(cases[:0]),
            REACTIVE: reactive(cases),
            "+ graded similarity": CasePlayer(cases, graded=True),
            f"+ {self.k} nearest": CasePlayer(cases, k=self.k, graded=True),
            "+ evolved weights": CasePlayer(cases, few, k=self.k, graded=True),
            "three more attributes, equal weights": improved(
                cases, weights=dict.fromkeys(ATTRIBUTES, 1)
            ),
            "+ evolved weights again": improved(cases),
            IMPROVED: learnt,
            **({TEACHER: self.teacher} if given is None else {}),
        }
        steps = [[name, repeat, self.score(player, fresh)] for name, player in ladder.items()]
        bases = [cases, learnt.cases] if repeat == 0 else []
        return {"steps": steps, "curves": curves, "weights": many, "bases": bases}

    def run(self) -> "LearningResults":
        files = [project_root() / file for file in self.replay_files]
        given = cbr.acquire(map(Replay.load, files), rules=self.rules) if files else None
        uses = [n for n in LearningStudy.deciding() if n not in ("repeats", "replay_files")]
        kept = self.each(
            LearningStudy._repeat, [(r, given) for r in range(self.repeats)], uses, "repeat"
        )
        weights = [
            (name, repeat, weight / max(run["weights"].values()))
            for repeat, run in enumerate(kept)
            for name, weight in run["weights"].items()
        ]
        steps, curves = ([row for run in kept for row in run[part]] for part in ("steps", "curves"))
        makers = self._players(kept[0]["weights"]).values()
        return LearningResults(
            self,
            pd.DataFrame(steps, columns=["player", "repeat", "score"]),
            pd.DataFrame(curves, columns=["retrieval", "repeat", "round", "cases", "score"]),
            pd.DataFrame(weights, columns=["attribute", "repeat", "weight"]),
            *(make(cases) for make, cases in zip(makers, kept[0]["bases"], strict=True)),
        )


@dataclass(frozen=True)
class LearningResults:
    """Every score is on fresh seeds, which are the same for all players of a repeat."""

    study: LearningStudy
    runs: pd.DataFrame
    history: pd.DataFrame
    weights: pd.DataFrame
    reactive: CasePlayer  # of the first repeat
    champion: CasePlayer

    def table(self) -> pd.DataFrame:
        scores = self.runs.pivot(index="repeat", columns="player", values="score")
        runs = self.runs.assign(
            times_reactive=self.runs["score"] / self.runs["repeat"].map(scores[REACTIVE])
        )
        if TEACHER in scores:
            runs["of_teacher_percent"] = 100 * runs["score"] / runs["repeat"].map(scores[TEACHER])
        return mean_intervals(runs, ["player"], list(runs.columns[2:]))

    def curves(self) -> pd.DataFrame:
        return mean_intervals(self.history, ["retrieval", "round"], ["score", "cases"])

    def gains(self) -> pd.DataFrame:
        """What the cycle adds from the first round to the last, paired by repeat."""
        scores = self.history.groupby(["retrieval", "repeat"], sort=False)["score"]
        gains = (100 * (scores.last() / scores.first() - 1)).reset_index(name="gain_percent")
        return mean_intervals(gains, ["retrieval"], ["gain_percent"])

    def weight_table(self) -> pd.DataFrame:
        table = mean_intervals(self.weights, ["attribute"], ["weight"])
        table[["weight_low", "weight_high"]] = table[["weight_low", "weight_high"]].clip(0, 1)
        return table.sort_values("weight", ascending=False, ignore_index=True)
