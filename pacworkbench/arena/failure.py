"""What a user is told when a controller raises an exception or returns no move."""

import traceback
from collections.abc import Sequence
from types import TracebackType
from typing import TYPE_CHECKING, Any

from ..compiler.compile_errors import place
from ..compiler.references import is_library
from ..engine.moves import CHARACTERS, PACMAN
from ..engine.simulator import Workspace
from ..engine.state import PLAYING
from ..errors import InputError
from ..players import Controller
from ..players.fresh_start import Unrepeatable
from ..players.probes import with_traceback
from ..players.user import UserController
from ..progress import Stopped

if TYPE_CHECKING:
    from .pairing import Pairing
    from .replay import Replay


class ControllerError(RuntimeError):
    """A controller failed. `tick` is the one that it was choosing for, counted from 1."""

    controller: str
    seed: int
    tick: int
    _lines: Sequence[str] = ()  # of the user's code that led to it, if there are several
    _earlier: "Pairing | None"  # its players with the genes of that game, stopping a tick before

    def _render_traceback_(self) -> list[str]:
        """Make IPython show the message and the user's own lines, without the library's."""
        return [f"ControllerError: {self}", *self._lines]

    def replay(self) -> "Replay":
        """The game up to the tick before."""
        if self._earlier is None:
            raise InputError("there is no earlier tick of this game to show")
        return self._earlier.record(self.seed)


def blame(
    error: BaseException,
    workspace: Workspace,
    simulator: int,
    players: Sequence[Controller],
    pairing: "Pairing | None" = None,
) -> BaseException:
    """The error to raise for whoever was last asked in a simulator.

    Compiled code has no traceback, so given a `pairing` to play it with, the game is played again
    uncompiled to find the line.
    """
    state = workspace.simulators[simulator]
    game = state["match"]["game"]
    who = state["asked"]
    seed = int(state["seed"])
    tick = int(game["clock"]) + 1
    side = "pacman" if who == PACMAN else "ghosts"
    culprit = next((player for player in players if player.behaviour.side == side), players[0])
    if isinstance(error, KeyboardInterrupt | Stopped):
        if culprit.behaviour.by_user and game["ending"] == PLAYING:
            error.args = (
                f"{culprit.name} was stopped in tick {tick:,} of the game with seed {seed}",
            )
        return error
    if isinstance(error, Unrepeatable) or not isinstance(error, Exception):
        return error
    if pairing and isinstance(culprit, UserController) and culprit.behaviour.compiled:
        retried = [culprit.uncompiled(quiet=True) if p is culprit else p for p in players]
        error = _error_of(pairing.until(tick, retried), seed, tick) or error
    function: Any = culprit.behaviour.choose if culprit.behaviour.by_user else None
    line = ""
    if state["probing"]:
        name, function = list(culprit.probes.items())[state["probing"] - 1]
        error = with_traceback(error, function, workspace, simulator)
        line = f", in the attribute {name!r}"
    line += users_line(error, function)
    character = "" if who == PACMAN else f" (as {CHARACTERS[who].title()})"
    failure = ControllerError(
        f"{culprit.name}{character} failed in tick {tick:,} of the game with seed {seed}"
        f"{line}: {type(error).__name__}: {error}"
    )
    failure.controller, failure.seed, failure.tick = culprit.name, seed, tick
    failure._earlier = pairing.until(tick - 1, players) if pairing and tick > 1 else None
    failure.__cause__, failure.__suppress_context__ = error, True
    own = _users_frames(error, function)
    if len(own) > 1:
        failure._lines = [text.rstrip() for text in traceback.format_tb(own[0])]
    return failure.with_traceback(own[0] if own else None)  # so that a debugger stops there


def _users_frames(error: BaseException, function: Any) -> list[TracebackType]:
    """A traceback of the user's code alone, as its entries from the outermost inwards."""
    file = getattr(getattr(function, "__code__", None), "co_filename", "")
    entries: list[TracebackType] = []
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if frame.f_code.co_filename == file or not is_library(frame.f_code.co_filename):
            entries.insert(0, TracebackType(entries[0] if entries else None, frame, -1, line))
    return entries


def users_line(error: BaseException, function: Any) -> str:
    """The last line of the user's code in a traceback, as a phrase; empty if there is none."""
    if not (own := _users_frames(error, function)):
        return ""
    return f", at {place(own[-1].tb_frame.f_code, own[-1].tb_lineno)}"


def _error_of(pairing: "Pairing", seed: int, tick: int) -> Exception | None:
    try:
        pairing.play([seed], 1)
    except Unrepeatable:
        pass
    except ControllerError as failure:
        if failure.tick == tick and isinstance(failure.__cause__, Exception):
            return failure.__cause__
    return None
