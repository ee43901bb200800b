"""A controller against its opponents: what turns genomes into fitness."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arena.games import games_table
from ..arena.pairing import Pairing
from ..arena.parallel import Workers, placed
from ..engine.rules import PRESETS, Rules, RulesLike
from ..errors import InputError, Settings, each
from ..players import OTHER_SIDE, Controller, Side, by_name, find, side_of
from ..progress import resumable, stop_if_checking, track
from ..storage.keys import key_of
from ..storage.store import Store, StoreLike, store_of
from .fitness import FitnessLike, objectives_of, over_opponents


class Opponent(NamedTuple):
    """One of those that a controller plays against, and the rules of their games."""

    name: str
    controller: Controller
    rules: Rules

    def with_rules(self, **options: Any) -> "Opponent":
        return self._replace(rules=Rules(**dict(self.rules) | options))


def opponents(entries: Iterable[Any], rules: RulesLike = "cig2017") -> list[Opponent]:
    """Pac-Men to play against, each under its own rules, as a parameter file can list them.

    An entry is a name, or a mapping of `pacman` and any options of that controller or of the rules.
    """
    found = []
    for entry in each(entries):
        options = dict(entry) if isinstance(entry, Mapping) else {"pacman": entry}
        if "pacman" not in options:
            raise InputError(f"expected a name, or a mapping of `pacman` and options, not {entry}")
        player = find("pacman", options.pop("pacman"))
        own = {name: options.pop(name) for name in dict(player.options) if name in options}
        changed = Rules(**dict(Rules.of(rules)) | options)
        notes = [f"{changed.pacman_sight} sight"] if "pacman_sight" in options else []
        notes += [f"from maze {changed.first_maze}"] if changed.first_maze else []
        notes += [f"{value} {name}" for name, value in own.items()]
        notes += [f"{n} {v}" for n, v in options.items() if n not in ("pacman_sight", "first_maze")]
        found.append(
            Opponent(", ".join([player.name, *notes]), player.with_options(**own), changed)
        )
    return found


def _entries(against: Any, rules: RulesLike) -> list[tuple[Any, RulesLike]]:
    """Each opponent with its rules. It may come as a pair of them."""

    def is_pair(entry: Any) -> bool:
        if not isinstance(entry, tuple) or len(entry) != 2:
            return False
        return isinstance(entry[1], Rules | Mapping) or entry[1] in PRESETS

    def with_rules(entry: Any) -> tuple[Any, RulesLike]:
        if isinstance(entry, Opponent):
            return entry.controller.named(entry.name), entry.rules
        return entry if is_pair(entry) else (entry, rules)

    single = isinstance(against, Opponent) or is_pair(against)
    return [with_rules(entry) for entry in ([against] if single else each(against))]


def side_against(players: list[Any], against: Any) -> Side:
    """Names that both sides have, with nothing to tell them apart, are taken for ghosts."""
    side = side_of(players, [player for player, _ in _entries(against, "cig2017")])
    return side or ("pacman" if callable(players[0]) else "ghosts")


class Contest:
    """Plays a controller, with any genes, against each of its opponents."""

    def __init__(
        self,
        controller: Controller,
        against: Any,
        rules: RulesLike = "cig2017",
        fitness: FitnessLike = "score",
    ) -> None:
        self.objectives = objectives_of(fitness)
        entries = _entries(against, rules)
        named = by_name(OTHER_SIDE[controller.side], [player for player, _ in entries])
        self.controller = controller
        self.opponents = [
            Opponent(name, player, Rules.of(own))
            for (name, player), (_, own) in zip(named.items(), entries, strict=True)
        ]
        self.pairings = [self.pairing(controller, opponent) for opponent in self.opponents]

    @staticmethod
    def pairing(controller: Controller, opponent: Opponent) -> Pairing:
        if controller.side == "pacman":
            return Pairing(controller, opponent.controller, opponent.rules)
        return Pairing(opponent.controller, controller, opponent.rules)

    @cached_property
    def key(self) -> str | None:
        keys = [pairing.key() for pairing in self.pairings]
        return key_of(keys) if all(keys) else None

    def results(
        self, genes: np.ndarray, seeds: np.ndarray, workers: Any, store: Store | None = None
    ) -> np.ndarray:
        """[row of genes, opponent, game]. The seeds may leave out the first axes, to be shared."""
        shape = (len(genes), len(self.opponents), seeds.shape[-1])
        seeds = np.broadcast_to(seeds, shape)
        rows = {self.controller.side: genes}
        played = [
            pairing.play(seeds[:, number].ravel(), workers, genes=rows, store=store)
            for number, pairing in enumerate(self.pairings)
        ]
        return np.stack([results.reshape(shape[::2]) for results in played], axis=1)

    @property
    def columns(self) -> list[Any] | None:
        """The columns that are its objectives; None if any is a user's function."""
        measures = [objective.measure for objective in self.objectives]
        return None if any(map(callable, measures)) else measures

    def values(self, results: np.ndarray) -> dict[str, np.ndarray]:
        """Each objective's value in each game."""
        names = [opponent.name for opponent in self.opponents]
        return {each.name: each.of_each_game(results, names) for each in self.objectives}

    def fitness_of(self, results: np.ndarray) -> np.ndarray:
        """A number for each controller; with several objectives, a row."""
        columns = list(map(over_opponents, self.values(results).values()))
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    def fitness(self, genomes: np.ndarray, seeds: np.ndarray, workers: Any) -> np.ndarray:
        return self.fitness_of(self.results(self.controller.genes_from(genomes), seeds, workers))


def labelled_games(results: np.ndarray, names: Sequence[Any], against: Sequence[Opponent]) -> Any:
    """A row a game, from results by controller, opponent and game."""
    games = games_table(results.ravel())
    opponent_names = np.repeat([opponent.name for opponent in against], results.shape[2])
    games.insert(0, "controller", pd.Index(names).repeat(len(opponent_names)))
    games.insert(1, "opponent", np.tile(opponent_names, len(names)))
    return games.assign(ran_out_the_clock=games["ending"] != "caught")


class _Request(Settings):
    workers: Workers


@resumable
def trial(
    controllers: Any,
    against: Any,
    seeds: ArrayLike,
    *,
    rules: RulesLike = "cig2017",
    workers: Workers = None,
    device: str = "cpu",
    progress: bool = True,
    checkpoints: StoreLike = None,
) -> pd.DataFrame:
    """Play controllers of one side against each opponent, and return a row for each game.

    `controllers` is one, a list, or a dict that gives each a label. All play the same `seeds`,
    unless those have a row for each controller.
    """
    request = _Request(workers=placed(workers, device))
    given = list(controllers.values() if isinstance(controllers, Mapping) else each(controllers))
    named = by_name(side_against(given, against) if given else "pacman", given)
    names = list(controllers if isinstance(controllers, Mapping) else named)
    players, seeds = list(named.values()), np.atleast_2d(seeds)
    if seeds.ndim > 2 or len(seeds) not in (1, len(players)):
        raise InputError(f"seeds: give one row, or one for each of the {len(players)} controllers")
    seeds = np.broadcast_to(seeds, (len(players), seeds.shape[1]))[:, None]
    groups = [(Contest(players[rows[0]], against, rules), rows) for rows in _alike(players)]
    stop_if_checking()
    store, played = store_of(checkpoints), []
    for contest, rows in track(groups, "controller", progress):
        genes = np.array([players[row].genes for row in rows])
        played.append(contest.results(genes, seeds[rows], request.workers, store))
    return labelled_games(np.concatenate(played), names, groups[0][0].opponents)


def _alike(players: list[Controller]) -> list[list[int]]:
    """The numbers of players in a row that differ only in their genes, and so can share a batch."""
    groups: list[list[int]] = []
    for number, player in enumerate(players):
        before = players[number - 1]
        same_function = number > 0 and player.behaviour is before.behaviour
        same_probes = player.probes == before.probes
        if same_function and same_probes and np.array_equal(player.data, before.data):
            groups[-1].append(number)
        else:
            groups.append([number])
    return groups
