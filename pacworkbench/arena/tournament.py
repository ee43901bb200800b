"""Comparing controllers on shared seeds: all against all, or two against the same opponents."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..engine.rules import Rules, RulesLike
from ..engine.state import CAUGHT, ENDINGS
from ..errors import InputError, each, unknown
from ..players import OTHER_SIDE, Controller, ControllerLike, Side, by_name, side_of
from ..progress import stop_if_checking, track
from ..seeds import draw_seeds
from ..statistics import AMOUNT, margin, mean_intervals, paired_p
from ..storage.store import StoreLike, store_of
from .games import MAX_GAMES, Request, games_table
from .pairing import Pairing
from .parallel import Workers, placed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Several = Iterable[ControllerLike] | ControllerLike


@dataclass(frozen=True)
class Comparison:
    """Two controllers of one side, on the same seeds. Scores are always Pac-Man's."""

    side: Side
    first: str
    second: str
    first_score: float
    second_score: float
    difference: float  # the first's score less the second's
    low: float  # with `high`, its 95% interval
    high: float
    p: float
    seeds: int

    @property
    def better(self) -> str | None:
        """The name of the better one, or None if the games show no difference."""
        if not self.p < 0.05:
            return None
        return self.first if (self.difference > 0) == (self.side == "pacman") else self.second

    def __repr__(self) -> str:
        verdict = f"{self.better} is better" if self.better else "no difference is shown"
        p = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"
        return (
            f"Pac-Man scores {self.first_score:,.0f} with {self.first} and "
            f"{self.second_score:,.0f} with {self.second}.\nThe difference is "
            f"{self.difference:+,.0f} [{self.low:+,.0f}, {self.high:+,.0f}] over {self.seeds:,} "
            f"seeds, {p}: {verdict}."
        )


@dataclass(frozen=True)
class Tournament:
    games: pd.DataFrame  # a row a game: `pacman`, `ghosts`, then the columns of `play`
    rules: Rules
    players: dict[Side, dict[str, Controller]]  # by their names in the tables

    @property
    def pairings(self) -> pd.DataFrame:
        """A row a pairing: its mean score with a 95% interval, and its games stopped by a clock."""
        table = mean_intervals(self.games, ["pacman", "ghosts"], ["score"], AMOUNT)
        uncaught = self.games["ending"] != ENDINGS[CAUGHT]
        counts = uncaught.groupby([self.games["pacman"], self.games["ghosts"]], sort=False).sum()
        return table.assign(ran_out_the_clock=counts.to_numpy())

    @property
    def scores(self) -> pd.DataFrame:
        """Mean scores, with a row for each Pac-Man and a column for each ghost team."""
        table = self.pairings
        matrix = table.pivot(index="pacman", columns="ghosts", values="score")
        return matrix.loc[table["pacman"].unique(), table["ghosts"].unique()]

    def _by_seed(self, side: Side) -> pd.DataFrame:
        """Means over the opponents. A seed's games are not independent, so a seed is the unit."""
        return self.games.groupby([side, "seed"], sort=False)["score"].mean().reset_index()

    def _ranking(self, side: Side) -> pd.DataFrame:
        table = mean_intervals(self._by_seed(side), [side], ["score"], AMOUNT)
        table = table.sort_values("score", ascending=side == "ghosts", kind="stable")
        table.insert(0, "rank", table["score"].rank(method="min", ascending=side == "ghosts"))
        return table.astype({"rank": int}).reset_index(drop=True)

    @property
    def pacman_ranking(self) -> pd.DataFrame:
        """By mean score over all the ghost teams, the highest first."""
        return self._ranking("pacman")

    @property
    def ghost_ranking(self) -> pd.DataFrame:
        """By the mean score that each team concedes, the lowest first."""
        return self._ranking("ghosts")

    def compare(
        self, first: ControllerLike, second: ControllerLike, *, side: Side | None = None
    ) -> Comparison:
        """Whether two of one side's controllers really differ, over all their opponents.

        `side` is needed only if both sides have players of these names.
        """
        if side not in (None, *OTHER_SIDE):
            raise unknown("side", side, OTHER_SIDE)
        sides = [side] if side else list(OTHER_SIDE)
        for given in (first, second):
            if not any(self._name_of(s, given) for s in sides):
                known = [name for s in sides for name in self.players[s]]
                raise unknown("player of this tournament", given, known)
        shared = [s for s in sides if self._name_of(s, first) and self._name_of(s, second)]
        if not shared:
            raise InputError("these two play on different sides")
        if len(shared) > 1:
            raise InputError('both sides have these two; give side="pacman" or side="ghosts"')
        names = (str(self._name_of(shared[0], given)) for given in (first, second))
        return self._compare(shared[0], *names)

    def _name_of(self, side: Side, given: ControllerLike) -> str | None:
        """An object is found by identity, since several may share a name."""
        for name, player in self.players[side].items():
            if given == name or given is player or given is player.behaviour.choose:
                return name
        return None

    def _compare(self, side: Side, first: str, second: str) -> Comparison:
        scores = self._by_seed(side).pivot(index="seed", columns=side, values="score")
        gaps = scores[first] - scores[second]
        mean, half = gaps.mean(), margin(gaps.sem(), len(gaps))
        means = (scores[first].mean(), scores[second].mean())
        interval = (mean - half, mean + half)
        p = paired_p(gaps.to_numpy())
        return Comparison(side, first, second, *means, mean, *interval, p, len(gaps))

    def plot(self) -> "Axes":
        """The score matrix beside both rankings."""
        from ..display import figures  # slow to import

        return figures.tournament(self.pairings, self.pacman_ranking, self.ghost_ranking)

    def __repr__(self) -> str:
        return self.scores.round().astype(int).to_string()

    def _repr_html_(self) -> str:
        from ..display.tables import Table

        seeds = self.games["seed"].nunique()
        tables = [
            Table(
                self.scores, f"Pac-Man's mean score over {seeds:,} seeds; {self.rules.describe()}"
            ),
            Table(self.pacman_ranking, "Pac-Man, over all opponents, with 95% intervals"),
            Table(self.ghost_ranking, "Ghosts: the score that they concede"),
        ]
        return "".join(table._repr_html_() for table in tables)


def tournament(
    pacman: Several,
    ghosts: Several,
    games: int = 1_000,
    *,
    seed: int = 0,
    rules: RulesLike = "cig2017",
    workers: Workers = None,
    device: str = "cpu",
    progress: bool = True,
    checkpoints: StoreLike = None,
) -> Tournament:
    """Play every Pac-Man against every ghost team, `games` times each and on the same seeds."""
    workers = placed(workers, device)
    request = Request(games=games, seed=seed, workers=workers)
    players: dict[Side, Any] = {
        "pacman": by_name("pacman", pacman),
        "ghosts": by_name("ghosts", ghosts),
    }
    pairings = {
        (pacman_name, team_name): Pairing(player, team, rules)
        for pacman_name, player in players["pacman"].items()
        for team_name, team in players["ghosts"].items()
    }
    if len(pairings) * request.games > MAX_GAMES:
        raise InputError(f"games: {len(pairings)} pairings would play over {MAX_GAMES:,} in all")
    stop_if_checking()
    seeds = draw_seeds(np.random.default_rng(request.seed), request.games)
    store = store_of(checkpoints)
    frames = {
        names: games_table(pairing.play(seeds, request.workers, store=store))
        for names, pairing in track(list(pairings.items()), "pairing", progress)
    }
    played = pd.concat(frames, names=["pacman", "ghosts"]).reset_index(["pacman", "ghosts"])
    return Tournament(played.reset_index(drop=True), Rules.of(rules), players)


def compare(
    first: ControllerLike,
    second: ControllerLike,
    against: Several,
    games: int = 1_000,
    *,
    side: Side | None = None,
    **options: Any,
) -> Comparison:
    """Whether two controllers of one side really differ. The options are `tournament`'s.

    `side` is needed only if they and their opponents could play on either.
    """
    pair, opponents = [first, second], list(each(against))
    if not (side := side or side_of(pair, opponents)):
        raise InputError('these could play on either side; give side="pacman" or side="ghosts"')
    if side not in OTHER_SIDE:
        raise unknown("side", side, OTHER_SIDE)
    sides = (pair, opponents) if side == "pacman" else (opponents, pair)
    return tournament(sides[0], sides[1], games, **options)._compare(side, *by_name(side, pair))
