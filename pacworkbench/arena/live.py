"""A game whose Pac-Man moves arrive one at a time, as from a person."""

import numpy as np

from ..compiler.jit import compiled
from ..engine.rules import GAME_TICKS, RulesLike
from ..engine.state import TICK_LIMIT
from ..engine.view import View
from ..players.controller import Behaviour, Controller, ControllerLike
from .games import record
from .pairing import Pairing
from .replay import Replay


@compiled
def scripted(view: View) -> int:
    return view.data[view.clock]


class LiveGame:
    """Each step plays the game again from its seed, which takes a few milliseconds at most."""

    def __init__(self, ghosts: ControllerLike, rules: RulesLike, seed: int, name: str) -> None:
        self._moves = np.zeros(GAME_TICKS, "u1")
        player = Controller(name, Behaviour("pacman", scripted)).replaced(data=self._moves)
        self._pairing = Pairing(player, ghosts, rules)
        self.seed, self.ticks, self.over = seed, 0, False

    @property
    def moves(self) -> bytes:
        """One for each tick so far."""
        return self._moves[: self.ticks].tobytes()

    def step(self, *moves: int) -> Replay:
        """Play one more tick for each move, and return the game so far."""
        pairing = self._pairing
        self._moves[self.ticks : self.ticks + len(moves)] = moves
        self.ticks += len(moves)
        so_far = pairing.rules.model_copy(update={"tick_limit": self.ticks})
        replay = record(pairing.pacman, pairing.ghosts, self.seed, rules=so_far)
        assert replay.setup
        replay.setup = replay.setup.model_copy(update={"rules": pairing.rules})
        self.over = (
            replay.states["ending"][-1] != TICK_LIMIT or self.ticks == pairing.rules.tick_limit
        )
        return replay
