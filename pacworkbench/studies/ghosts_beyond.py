"""The three proposals of the thesis's section 6.2, compared at an equal number of games."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import pandas as pd
import pydantic

from .. import ga
from ..arena.games import record
from ..arena.replay import Replay
from ..arena.tuning import Generations, Opponent, check_batch
from ..engine.rules import Rules
from ..errors import Count, Integer, unknown
from ..ga.optimiser import Population
from ..players import Controller, MessageRules, NetworkGhosts, RuleTable, find
from ..progress import track
from ..statistics import mean_intervals, paired_p
from .beyond import BeyondStudy, FreshGames, Pacmen, geometric_mean
from .study import Purpose, Several

# What evolves, and by which optimiser.
METHODS: dict[str, tuple[Controller, str]] = {
    "table, GA": (RuleTable.random(0), "ga"),
    "table, swarm": (RuleTable.random(0), "swarm"),
    "message rules, GA": (MessageRules(), "ga"),
    "message rules, GA, silent": (MessageRules(messages=False), "ga"),
    "message rules, swarm": (MessageRules(), "swarm"),
    "network, GA": (NetworkGhosts(), "ga"),
    "network, swarm": (NetworkGhosts(), "swarm"),
    "network, CMA": (NetworkGhosts(), "cma"),
    "network, CMA, silent": (NetworkGhosts(messages=False), "cma"),
    "network, CMA, four brains": (NetworkGhosts(brains=4), "cma"),
    "linear, CMA": (NetworkGhosts(hidden=0), "cma"),
}
QUESTIONS = {
    "Swarm, against the GA, on the table": ("table, swarm", "table, GA"),
    "Rules with messages, against the table": ("message rules, GA", "table, GA"),
    "Network, against the table": ("network, GA", "table, GA"),
    "Messages, in the rules": ("message rules, GA", "message rules, GA, silent"),
    "Messages, in the network": ("network, CMA", "network, CMA, silent"),
    "Four brains, against one": ("network, CMA, four brains", "network, CMA"),
    "Hidden units, against none": ("network, CMA", "linear, CMA"),
}
_EXAMPLES = (
    "table, GA",
    "table, swarm",
    "message rules, GA",
    "network, CMA",
    "network, CMA, silent",
)
BASELINE = "po_comm"
FULL_SIGHT = {"pacman_sight": "full"}


def _method(name: str) -> str:
    known = {method.lower(): method for method in METHODS}
    if name.lower() not in known:
        raise unknown("method", name, METHODS)
    return known[name.lower()]


TeamName = Annotated[str, pydantic.AfterValidator(lambda name: find("ghosts", name).name)]


class GhostsStudy(BeyondStudy):
    training: Pacmen = [{"pacman": "po_pacman"}]
    held_out: Pacmen = [{"pacman": "evolved_machine", **FULL_SIGHT}]
    methods: Several[Annotated[str, pydantic.AfterValidator(_method)]] = list(METHODS)
    scripted_teams: Several[TeamName] = ["po", BASELINE]
    repeats: Annotated[Count, pydantic.Field(le=1_000)] = 3
    generations: Generations = 30
    population: Population = 30
    games: Count = 4
    fresh_games: FreshGames = 400
    sight_limits: Several[Annotated[Integer, pydantic.Field(ge=0, lt=2**31)]] = [10, 25, 50, 100]

    champion_training: Pacmen = [{"pacman": "po_pacman"}]
    champion_hidden: Integer = 4
    champion_generations: Generations = 60
    champion_population: Population = 40
    champion_games: Count = 8
    final_games: FreshGames = 4_000
    search_games: FreshGames = 40  # against the champion Pac-Man, who is slow

    @pydantic.model_validator(mode="after")
    def _check_plans(self) -> Self:
        opponents = [
            self.opponents(e) for e in (self.training, self.champion_training, self.held_out)
        ]
        for method in self.methods:
            given, optimiser = METHODS[method][0], self._optimiser(method)
            check_batch(
                ga.optimiser_of(optimiser, "min", given.space),
                given,
                len(opponents[0]) * self.games,
            )
        given = NetworkGhosts(hidden=self.champion_hidden)
        search = ga.CMA(goal="min", population=self.champion_population)
        check_batch(search, given, len(opponents[1]) * self.champion_games)
        return self

    def _optimiser(self, method: str) -> dict[str, Any]:
        return {"name": METHODS[method][1], "population": self.population}

    def _against(self, entries: Any) -> list[tuple[Controller, Rules]]:
        return [(opponent.controller, opponent.rules) for opponent in self.opponents(entries)]

    def compare(self) -> "Contest":
        """Train each method on the same number of games. Repeat r has the same seeds in all."""
        plans = [(method, repeat) for method in self.methods for repeat in range(self.repeats)]
        against, budget = (
            self._against(self.training),
            {"generations": self.generations, "games": self.games},
        )
        jobs = [
            (
                METHODS[method][0],
                against,
                self.whole_seed(Purpose.TRAINING, repeat),
                budget | {"optimiser": self._optimiser(method)},
            )
            for method, repeat in plans
        ]
        runs = dict(zip(plans, self.each(BeyondStudy.trained, jobs), strict=True))
        teams = {
            plan: METHODS[plan[0]][0].with_genome(run["genes"], plan[0])
            for plan, run in runs.items()
        }
        teams |= {(name, 0): find("ghosts", name) for name in [*self.scripted_teams, BASELINE]}
        opponents = self.opponents([*self.training, *self.held_out])
        games = {
            plan: self.against(team, opponents, self.fresh_games)
            for plan, team in track(list(teams.items()), "team")
        }
        histories = {plan: run["history"] for plan, run in runs.items()}
        return Contest(self, teams, _by_plan(histories), _by_plan(games))

    def train_champion(self) -> "Champion":
        given, against = (
            NetworkGhosts(hidden=self.champion_hidden),
            self._against(self.champion_training),
        )
        settings = {
            "optimiser": {"name": "cma", "population": self.champion_population},
            "generations": self.champion_generations,
            "games": self.champion_games,
        }
        (run,) = self.each(
            BeyondStudy.trained, [(given, against, self.whole_seed(Purpose.FINAL), settings)]
        )
        return Champion(
            self, NetworkGhosts(run["genes"], "champion", **dict(given.options)), run["history"]
        )


def _by_plan(frames: dict[tuple[str, int], pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, names=["team", "repeat"]).reset_index([0, 1]).reset_index(drop=True)


@dataclass(frozen=True)
class Contest:
    study: GhostsStudy
    teams: dict[tuple[str, int], Controller]  # by name and repeat; a scripted team has one
    history: pd.DataFrame
    games: pd.DataFrame  # every team's fresh games

    @property
    def examples(self) -> list[str]:
        """Few enough methods for one figure."""
        return [name for name in self.study.methods if name in _EXAMPLES] or self.study.methods[:1]

    def _means(self) -> pd.DataFrame:
        return (
            self.games.groupby(["team", "repeat", "pacman"], sort=False)["score"]
            .mean()
            .reset_index()
        )

    def scores(self) -> pd.DataFrame:
        """An evolved team's interval is over its repeats, and a scripted one's over its games."""
        by, means = ["team", "pacman"], self._means()
        evolved, scripted = means["team"].isin(METHODS), ~self.games["team"].isin(METHODS)
        table = mean_intervals(pd.concat([means[evolved], self.games[scripted]]), by, ["score"])
        stopped = self.games.groupby(by, sort=False)["ran_out_the_clock"].mean()
        return table.join(100 * stopped.rename("ran_out_the_clock_percent"), on=by)

    def _shares(self) -> pd.DataFrame:
        """For each run, her scores as a share of those against the baseline: geometric means."""
        means = self._means()
        baseline = means[means["team"] == BASELINE].set_index("pacman")["score"]
        trained = [opponent.name for opponent in self.study.opponents(self.study.training)]
        means["share"] = means["score"] / means["pacman"].map(baseline)
        means["kind"] = means["pacman"].isin(trained).map({True: "trained", False: "held_out"})
        shares = means.pivot_table("share", ["team", "repeat"], "kind", geometric_mean, sort=False)
        return shares.reindex(columns=["trained", "held_out"]).reset_index()

    def summary(self) -> pd.DataFrame:
        return mean_intervals(self._shares(), ["team"], ["trained", "held_out"])

    def answers(self) -> pd.DataFrame:
        """The first method's share less the second's, paired by repeat; below 0 favours it."""
        shares = self._shares().pivot(index="repeat", columns="team", values="trained")
        asked = {
            q: shares[a] - shares[b]
            for q, (a, b) in QUESTIONS.items()
            if a in shares and b in shares
        }
        gaps = pd.DataFrame(asked).melt(var_name="question", value_name="difference")
        table = mean_intervals(gaps.astype({"difference": float}), ["question"], ["difference"])
        return table.assign(p=[paired_p(gap.to_numpy()) for gap in asked.values()])

    def curves(self) -> pd.DataFrame:
        return mean_intervals(self.history, ["team", "generation"], ["mean"])

    def by_sight(self) -> pd.DataFrame:
        """Against the first opponent, with both sides' sight limit changed and no retraining."""
        study, frames = self.study, []
        opponent = study.opponents(study.training)[0]
        for (name, _), team in self.teams.items():
            for limit in study.sight_limits if name in [*self.examples, BASELINE] else ():
                rules = opponent.rules.model_copy(update={"sight_limit": limit})
                games = study.fresh(opponent.controller, team, rules, study.fresh_games)
                scores = [games["score"].mean()] if name in METHODS else games["score"]
                frames.append(pd.DataFrame({"team": name, "sight_limit": limit, "score": scores}))
        return mean_intervals(pd.concat(frames), ["team", "sight_limit"], ["score"])


@dataclass(frozen=True)
class Champion:
    study: GhostsStudy
    team: NetworkGhosts
    history: pd.DataFrame

    def _opponents(self) -> list[Opponent]:
        study = self.study
        entries = [*study.champion_training, *study.held_out, {"pacman": "champion"}]
        return list({opponent.name: opponent for opponent in study.opponents(entries)}.values())

    def table(self) -> pd.DataFrame:
        """Whole games on fresh seeds, beside the baseline's on the same ones."""
        study, tables = self.study, []
        trained = {o.name for o in study.opponents(study.champion_training)}
        for opponent in self._opponents():
            count = (
                study.search_games
                if opponent.controller.behaviour.futures > 1
                else study.final_games
            )
            ours, theirs = (
                study.against(team, [opponent], count) for team in (self.team, BASELINE)
            )
            games = ours.assign(**{BASELINE: theirs["score"]})
            table = mean_intervals(games, ["pacman"], ["score", BASELINE])
            table["share"] = table["score"] / table[BASELINE]
            table["games"], table["ran_out_the_clock"] = count, ours["ran_out_the_clock"].sum()
            table["in_training"] = "yes" if opponent.name in trained else "no"
            tables.append(table)
        return pd.concat(tables, ignore_index=True)

    def replays(self) -> list[Replay]:
        """The baseline and the champion on the same fresh seed."""
        opponent, seed = self._opponents()[0], self.study.whole_seed(Purpose.FRESH)
        return [
            record(opponent.controller, team, seed, rules=opponent.rules)
            for team in (BASELINE, self.team)
        ]
