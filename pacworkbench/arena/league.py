"""Playing all against all when entries may fail. Each one that does forfeits its games."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..players import Controller, Side
from ..players.entries import EntryFile
from ..storage.store import Store
from .cluster import packed
from .entry_process import Conditions, Entry, Played
from .faults import Fault, details_of
from .parallel import finished
from .referee import Referee

Names = tuple[str, str]  # of a pairing: Pac-Man's, then the ghost team's


class Outcome(NamedTuple):
    played: dict[Names, Played]
    faults: list[Fault]


class League:
    """Each entry of one side gets a process, where it plays all the opponents on the other.

    Who meets whom never depends on which process finishes first, so neither do the faults.
    """

    def __init__(self, players: dict[Side, dict[str, Any]], conditions: Conditions) -> None:
        self._players, self._conditions = players, conditions
        self._played: dict[Names, Played] = {}
        self._faults: dict[tuple[Side, str], Fault] = {}  # each entry's first
        self._sides = {side: self._entries(side) for side in players}

    @property
    def faults(self) -> list[Fault]:
        """In the order of the entries."""
        order = [(side, name) for side, names in self._players.items() for name in names]
        return [self._faults[entry] for entry in order if entry in self._faults]

    def play(self, workers: Any, store: Store | None, progress: bool) -> dict[Names, np.ndarray]:
        """The results of each pairing in which neither side forfeits."""
        entries, opponents = sorted(self._sides.values(), key=_count_users, reverse=True)
        # Entries go one at a time until one has met every opponent. An opponent that always loops
        # for ever then costs one time limit, and not one for each entry.
        while entries and _count_users(opponents):
            entry, *entries = entries
            self._play([entry], opponents, workers, progress)
            opponents = self._sound(opponents)
            if self._sound([entry]):
                break
        self._play(entries, opponents, workers, progress)
        if store:
            reused = sum(played.reused for played in self._played.values())
            store.reused += reused
            store.computed += len(self._played) - reused
        return {
            (pacman.name, team.name): self._played[pacman.name, team.name].results
            for pacman in self._sound(self._sides["pacman"])
            for team in self._sound(self._sides["ghosts"])
        }

    def _entries(self, side: Side) -> list[Entry]:
        """A side's entries, ready to be sent to a process. One that cannot be sent forfeits."""
        entries = []
        for name, given in self._players[side].items():
            if built_in := _is_built_in(given):
                given.check(self._conditions.rules)  # the caller's mistake, so it is raised
            try:
                entries.append(Entry(side, name, packed(given), built_in))
            except Exception as error:
                message = f"it cannot be sent to a process: {details_of(error)['message']}"
                self._faults[side, name] = Fault(side, name, message=message)
        return entries

    def _sound(self, entries: list[Entry]) -> list[Entry]:
        return [entry for entry in entries if (entry.side, entry.name) not in self._faults]

    def _play(
        self, entries: list[Entry], opponents: list[Entry], workers: Any, progress: bool
    ) -> None:
        everyone = [given for side in self._players.values() for given in side.values()]
        files = [given for given in everyone if isinstance(given, EntryFile)]
        work = partial(_play_entry, opponents, self._conditions, files)
        outcomes = dict(finished(work, entries, workers, [1] * len(entries), "player", progress))
        for number in sorted(outcomes):
            self._played |= outcomes[number].played
            for fault in outcomes[number].faults:
                self._faults.setdefault((fault.side, fault.entry), fault)


def _is_built_in(given: Any) -> bool:
    if not isinstance(given, Controller):
        return False
    return given.behaviour.compiled and not given.behaviour.by_user and not given.probes


def _count_users(entries: list[Entry]) -> int:
    return sum(not entry.built_in for entry in entries)


def _play_entry(
    opponents: list[Entry], conditions: Conditions, files: list[EntryFile], entry: Entry
) -> Outcome:
    """One entry's games. After an opponent's fault, it goes on in a new process."""
    for file in files:
        if not file.path.exists():
            raise InputError(f"{file.path}: it has gone, or a cluster's worker cannot see it")
    outcome = Outcome({}, [])
    while opponents:
        referee = Referee(entry, opponents, conditions)
        fault = referee.run()
        for opponent, played in zip(opponents, referee.played, strict=False):
            names = {entry.side: entry.name, opponent.side: opponent.name}
            outcome.played[names["pacman"], names["ghosts"]] = played
        if fault:
            outcome.faults.append(fault)
        if not fault or fault.side == entry.side:
            break
        opponents = opponents[len(referee.played) + 1 :]
    return outcome
