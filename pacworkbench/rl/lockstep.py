"""Playing a list of games a step at a time, so that Python can act on many of them at once."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numba
import numpy as np

from ..arena.batch import Batch
from ..arena.failure import blame
from ..arena.kernel import (
    Delivery,
    Frame,
    Result,
    Tape,
    begin_game,
    end_game,
    record_choices,
    record_state,
)
from ..compiler.jit import compiled, entry_point
from ..compiler.records import layout, numba_type, record_at, spanned
from ..engine.moves import CHARACTERS, GHOSTS, NEUTRAL, PACMAN
from ..engine.simulator import Simulator
from ..engine.state import NO_REASON, PLAYING
from ..engine.tick import needs_move, tick
from ..players.lineup import Lineup
from ..progress import check_stop
from .steps import make_requests

AT_ONCE = 256  # games under way, which bounds the memory
_IDLE = -1  # in place of a simulator's game
_BEGUN, _LATEST = range(2)  # counters: the games begun so far; the simulator that played last


@compiled
def _note_requests(simulator: Simulator, actions: Any) -> None:
    """Keep the latest move that each character asked for, at a time when it could choose."""
    match = simulator.match
    maze = spanned(simulator.mazes)[match.game.maze]
    for who in range(len(CHARACTERS)):
        chooses = who == PACMAN or needs_move(match.game.ghosts[who % GHOSTS], maze)
        if chooses and match.agents[who].request != NEUTRAL:
            actions[who] = match.agents[who].request


def _advancing(simulator_type: np.dtype) -> Any:
    def advance(
        simulators: int,
        ticks: int,
        noting: bool,
        games: Any,
        actions: Any,
        counters: Any,
        results: Any,
        frames: Any,
        deliveries: Any,
    ) -> None:
        """Play a step of each simulator's game. One that is idle then begins the next game."""
        for number in range(len(games)):
            simulator = record_at(simulators + number * size, simulator_type)
            counters[_LATEST] = number
            for _ in range(0 if games[number] == _IDLE else ticks):
                make_requests(simulator, actions[number])
                if noting:
                    _note_requests(simulator, actions[number])
                if len(frames):
                    record_choices(simulator.match, frames, deliveries)
                tick(simulator, simulator.match)
                if len(frames):
                    record_state(simulator, frames)
                if simulator.match.game.ending != PLAYING:
                    end_game(simulator, results[games[number]])
                    games[number] = _IDLE
                    break
            if games[number] == _IDLE and counters[_BEGUN] < len(results):
                games[number] = counters[_BEGUN]
                counters[_BEGUN] += 1
                begin_game(simulator, results[games[number]])

    size = simulator_type.itemsize
    return advance


@cache
def _compiled_advance(scale: int) -> Any:
    whole = numba.int64
    records = [numba_type(kind, scale)[::1] for kind in (Result, Frame, Delivery)]
    arrays = (whole[::1], whole[:, ::1], whole[::1])
    signature = numba.void(whole, whole, numba.bool_, *arrays, *records)
    advance = _advancing(layout(Simulator, scale))
    return entry_point(advance, signature, "games that advance together", __name__, scale)


class SteppedBatch(Batch):
    """A pairing's games, set up for a `Lockstep`. A player with a batch of its own is not bound."""

    def set_up(self) -> Any:
        if self._ready is None:
            scale = self.rules.scale
            rows = [np.array(genes, np.float64, order="C") for genes in self.given]
            lineup = Lineup(self.rules, *(player for player in self.players if not player.BATCH))
            self._ready = _compiled_advance(scale), lineup, rows, self.tape or Tape.of(0, scale)
        return self._ready


class Lockstep:
    """Plays the game that each of `results` names, and fills in the rest.

    `games` has the game under way in each simulator. `actions` has a move for each of its
    characters, which a side with no controller makes during the next step.
    """

    def __init__(self, batch: SteppedBatch, results: np.ndarray) -> None:
        self._batch, self._results = batch, results
        count = min(len(results), AT_ONCE)
        self.workspace = batch.new_workspace(count)
        self.workspace.simulators["match"]["agents"]["reason"] = NO_REASON
        self.clocks = self.workspace.simulators["match"]["game"]["clock"]
        self.games = np.full(count, _IDLE, np.int64)
        self.actions = np.full((count, len(CHARACTERS)), NEUTRAL, np.int64)

    def steps(self, ticks: int, noting: bool = False) -> Iterator[np.ndarray]:
        """Before each step, the numbers of the simulators that will play it.

        With `noting`, a step writes in `actions` the moves that the controllers asked for.
        """
        advance, _, _, tape = self._batch.set_up()
        counters = np.zeros(2, np.int64)
        settings = (self.workspace.simulators.ctypes.data, ticks, noting)
        arrays = (self.games, self.actions, counters, self._results, tape.frames, tape.deliveries)
        while True:
            try:
                with self.workspace.playing:
                    advance(*settings, *arrays)
            except BaseException as error:
                raise self.failure(error, int(counters[_LATEST]))  # noqa: B904 (it sets its own cause)
            check_stop()
            (numbers,) = (self.games != _IDLE).nonzero()
            if not len(numbers):
                break
            yield numbers
        self._batch.check_genes()

    def failure(self, error: BaseException, number: int) -> BaseException:
        """The error to raise for whoever was last asked in a simulator."""
        players = self._batch.players_of(self._results[self.games[number]])
        return blame(error, self.workspace, number, players, self._batch.pairing)
