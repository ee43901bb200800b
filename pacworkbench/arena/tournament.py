"""Comparing controllers on shared seeds: all against all, or two against the same opponents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from ..engine.rules import Rules, RulesLike
from ..engine.state import CAUGHT, ENDINGS
from ..errors import InputError, Number, each, unknown
from ..players import OTHER_SIDE, Controller, ControllerLike, Side, by_name, find, side_of
from ..players.finding import entries_by_name
from ..progress import resumable, stop_if_checking, track
from ..seeds import draw_seeds
from ..statistics import AMOUNT, margin, mean_intervals, paired_p, stacked
from ..storage.store import StoreLike, store_of
from .entry_process import Conditions
from .faults import Fault, faults_table
from .games import MAX_GAMES, Request, games_table
from .kernel import RESULT
from .league import League, Names
from .pairing import Pairing
from .parallel import GPU, Workers, placed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Several = Mapping[str, Any] | Iterable[ControllerLike] | ControllerLike
OnError = Literal["raise", "forfeit"]
_TITLES: dict[Side, str] = {"pacman": "Pac-Man entries", "ghosts": "Ghost teams"}
_NO_GAMES = "No games count, since every entry of one side forfeited."


class _Request(Request):
    on_error: OnError
    time_limit: Annotated[Number, Field(gt=0)]

    def seeds(self) -> np.ndarray:
        return draw_seeds(np.random.default_rng(self.seed), self.games)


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
    players: dict[Side, dict[str, Any]]  # by their names in the tables
    faults: pd.DataFrame  # a row for each entry that forfeited; none of its games count
    on_error: OnError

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
        table = table.astype({"rank": int}).reset_index(drop=True)
        return self._with_forfeits(table, side) if self.on_error == "forfeit" else table

    def _with_forfeits(self, ranking: pd.DataFrame, side: Side) -> pd.DataFrame:
        """Those without games come last, with no rank or score."""
        ranked = list(ranking[side])
        unranked = [name for name in self.players[side] if name not in ranked]
        table = ranking.set_index(side).reindex(ranked + unranked).reset_index()
        table = table[ranking.columns].astype({"rank": "Int64"})
        return table.assign(forfeited=table[side].isin(self._forfeited(side)))

    def _forfeited(self, side: Side) -> list[str]:
        return list(self.faults["entry"][self.faults["side"] == side])

    def _forfeits_in_words(self) -> list[str]:
        return [
            f"{title} that forfeited: {', '.join(names)}"
            for side, title in _TITLES.items()
            if (names := self._forfeited(side))
        ]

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
            function = player.behaviour.choose if isinstance(player, Controller) else player
            if given == name or given is player or given is function:
                return name
        return None

    def _compare(self, side: Side, first: str, second: str) -> Comparison:
        for name in (first, second):
            if name in self._forfeited(side):
                raise InputError(f"{name} forfeited, so it has no games to compare")
        self._need_games()
        scores = self._by_seed(side).pivot(index="seed", columns=side, values="score")
        gaps = scores[first] - scores[second]
        mean, half = gaps.mean(), margin(gaps.sem(), len(gaps))
        means = (scores[first].mean(), scores[second].mean())
        interval = (mean - half, mean + half)
        p = paired_p(gaps.to_numpy())
        return Comparison(side, first, second, *means, mean, *interval, p, len(gaps))

    def _need_games(self) -> None:
        if self.games.empty:
            raise InputError(f"{_NO_GAMES} See .faults")

    def plot(self) -> "Axes":
        """The score matrix beside both rankings."""
        from ..display import figures  # slow to import

        self._need_games()
        pacmen, teams = (self._ranking(side).dropna(subset="rank") for side in OTHER_SIDE)
        return figures.tournament(self.pairings, pacmen, teams, self._forfeits_in_words())

    def __repr__(self) -> str:
        scores = _NO_GAMES if self.games.empty else self.scores.round().astype(int).to_string()
        return "\n".join([scores, *self._forfeits_in_words()])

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
        if self.games.empty:
            tables = [Table(self.faults, _NO_GAMES)]
        elif not self.faults.empty:
            tables.append(Table(self.faults, "Forfeits: these entries' games count for nobody"))
        return "".join(table._repr_html_() for table in tables)


@resumable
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
    on_error: OnError = "raise",
    time_limit: float = 30,
) -> Tournament:
    """Play every Pac-Man against every ghost team, `games` times each and on the same seeds.

    A side is a list of controllers, or a dict of names to them, such as `load_entries` gives.

    With `on_error="forfeit"`, entries play in processes of their own, and one that fails is left
    out and listed in `.faults`. So is one that spends over `time_limit` seconds on its import or
    on its moves in one game. This is no sandbox against hostile code.
    """
    workers = placed(workers, device)
    request = _Request(
        games=games, seed=seed, workers=workers, on_error=on_error, time_limit=time_limit
    )
    rules = Rules.of(rules)
    players: dict[Side, dict[str, Any]] = {
        "pacman": entries_by_name("pacman", pacman),
        "ghosts": entries_by_name("ghosts", ghosts),
    }
    count = len(players["pacman"]) * len(players["ghosts"])
    if count * request.games > MAX_GAMES:
        raise InputError(f"games: {count} pairings would play over {MAX_GAMES:,} in all")
    play = _play_with_forfeits if on_error == "forfeit" else _play
    results, faults = play(players, rules, request, checkpoints, progress)
    return Tournament(_games_of(results), rules, players, faults_table(faults), on_error)


def _play(
    players: dict[Side, dict[str, Any]],
    rules: Rules,
    request: _Request,
    checkpoints: StoreLike,
    progress: bool,
) -> tuple[dict[Names, np.ndarray], list[Fault]]:
    pacmen, teams = (_found(side, players[side]) for side in OTHER_SIDE)
    pairings = {
        (pacman_name, team_name): Pairing(player, team, rules)
        for pacman_name, player in pacmen.items()
        for team_name, team in teams.items()
    }
    stop_if_checking()
    seeds, store = request.seeds(), store_of(checkpoints)
    results = {
        names: pairing.play(seeds, request.workers, store=store)
        for names, pairing in track(list(pairings.items()), "pairing", progress)
    }
    return results, []


def _found(side: Side, entries: dict[str, Any]) -> dict[str, Controller]:
    """Each entry's controller, under the name that an error should call it by."""
    controllers = {}
    for name, entry in entries.items():
        try:
            controllers[name] = find(side, entry).named(name)
        except InputError as error:
            raise InputError(f"{name}: {error}") from error.__cause__
    return controllers


def _play_with_forfeits(
    players: dict[Side, dict[str, Any]],
    rules: Rules,
    request: _Request,
    checkpoints: StoreLike,
    progress: bool,
) -> tuple[dict[Names, np.ndarray], list[Fault]]:
    if request.workers == GPU:
        raise InputError('device: on_error="forfeit" needs the CPU, as a GPU reports no errors')
    stop_if_checking()
    store = store_of(checkpoints)
    folder = store.folder if store else None
    league = League(players, Conditions(rules, request.seeds(), request.time_limit, folder))
    return league.play(request.workers, store, progress), league.faults


def _games_of(results: dict[Names, np.ndarray]) -> pd.DataFrame:
    results = results or {("", ""): np.zeros(0, RESULT)}  # a table with columns but no rows
    frames = {names: games_table(games) for names, games in results.items()}
    return stacked(frames, "pacman", "ghosts")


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
    pair = [first, second]
    named = against if isinstance(against, Mapping) else None
    opponents = list(named.values() if named is not None else each(against))
    if not (side := side or side_of(pair, opponents)):
        raise InputError('these could play on either side; give side="pacman" or side="ghosts"')
    if side not in OTHER_SIDE:
        raise unknown("side", side, OTHER_SIDE)
    others = named or opponents
    sides = (pair, others) if side == "pacman" else (others, pair)
    return tournament(sides[0], sides[1], games, **options)._compare(side, *by_name(side, pair))
