"""A situation drawn in a few lines of text, to test a controller in."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import numba

from ..compiler.jit import call_at, entry_point
from ..compiler.records import numba_type
from ..engine.maze import Maze
from ..engine.moves import CHARACTERS, MOVE_NAMES, NEUTRAL, PACMAN, Move
from ..engine.rules import Rules, RulesLike, Stance
from ..engine.simulator import SIDES, Simulator, Workspace
from ..engine.tick import start
from ..engine.view import View
from ..errors import InputError, Seed, Settings, unknown
from ..players import Controller, ControllerLike, Side, find
from ..players.lineup import Lineup
from ..players.python_view import view_class
from ..players.user import UserController
from .failure import blame
from .games import record
from .pairing import Pairing
from .replay import Replay

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Who = int | str  # pw.BLINKY, or "blinky"


class _Request(Settings):
    seed: Seed


def _set_up(simulators: Any, seed: int, binding: int) -> None:
    start(simulators[0], seed)
    if binding >= 0:
        call_at(simulators[0].bindings[binding].turn, simulators[0])


@cache
def _compiled_set_up(scale: int) -> Any:
    signature = numba.void(numba_type(Simulator, scale)[::1], numba.int64, numba.int64)
    return entry_point(_set_up, signature, "scenarios", __name__, scale)


class Scenario:
    """A tile map whose ghosts are already out; those not drawn take no part.

    `rules` holds it all, so `pw.play(..., rules=scenario.rules)` plays it many times.
    """

    def __init__(
        self,
        text: str,
        rules: RulesLike = "cig2017",
        *,
        last_moves: Mapping[Who, Move | str] | None = None,
        edible_times: Mapping[Who, int] | None = None,
    ) -> None:
        self.maze = Maze(text, "scenario", bare=True)
        self._cast = [*sorted(self.maze.graph.ghost_marks), PACMAN]
        moves = {self._character(who): _move(move) for who, move in (last_moves or {}).items()}
        times = {self._character(who): time for who, time in (edible_times or {}).items()}
        if PACMAN in times:
            raise InputError("edible_times: only a ghost can be edible")
        opening = [
            Stance(last_move=moves.get(who, NEUTRAL), edible_time=times.get(who, 0))
            if who in self._cast
            else None
            for who in range(len(CHARACTERS))
        ]
        staged = {"mazes": [self.maze], "first_maze": 0, "opening": opening, "random_start": False}
        self.rules = Rules(**dict(Rules.of(rules)) | staged)

    def _character(self, who: Who) -> int:
        names = {CHARACTERS[number]: number for number in self._cast}
        number = names.get(who.lower().replace("-", ""), -1) if isinstance(who, str) else who
        if number not in self._cast:
            raise unknown("character of this scenario", who, names)
        return number

    def view(self, who: Who = PACMAN, seed: int = 0) -> View:
        """What a character sees, to explore in a cell."""
        who = self._character(who)
        onlooker = UserController(_side(who), lambda view: NEUTRAL, compiled=False)
        workspace = self._started(onlooker, seed, asked=False)
        return view_class(workspace.scale)(workspace, onlooker.behaviour, 0, who)

    def move(self, controller: ControllerLike, who: Who | None = None, seed: int = 0) -> Move:
        """What a controller asks for here: as Pac-Man, or a team's first ghost."""
        haunts = isinstance(controller, Controller) and controller.behaviour.side == "ghosts"
        who = self._character((self._cast[0] if haunts else PACMAN) if who is None else who)
        player = find(_side(who), controller)
        player.check(self.rules)
        agents = self._started(player, seed, asked=True).simulators[0]["match"]["agents"]
        return Move(agents["request"][who])

    def _started(self, player: Controller, seed: int, *, asked: bool) -> Workspace:
        seed = _Request(seed=seed).seed
        workspace = Lineup(self.rules, player).workspace()
        binding = SIDES.index(player.behaviour.side) if asked else -1
        set_up = _compiled_set_up(workspace.scale)
        try:
            with workspace.playing:
                set_up(workspace.simulators, seed, binding)
        except BaseException as error:
            rival = find("ghosts" if player.behaviour.side == "pacman" else "pacman", "random")
            players = (player, rival) if player.side == "pacman" else (rival, player)
            raise blame(error, workspace, 0, players, Pairing(*players, self.rules))  # noqa: B904 (it sets its own cause)
        return workspace

    def record(
        self, pacman: ControllerLike, ghosts: ControllerLike, seed: int = 0, ticks: int = 200
    ) -> Replay:
        """Play on from here. After a death or the last pill, it starts again as drawn."""
        return record(pacman, ghosts, seed, rules=dict(self.rules) | {"tick_limit": ticks})

    def plot(self, *, dark: bool = False, ax: "Axes | None" = None) -> "Axes":
        return self.maze.plot(dark=dark, ax=ax)


def _side(who: int) -> Side:
    return "pacman" if who == PACMAN else "ghosts"


def _move(move: Move | str) -> int:
    if isinstance(move, str) and move.upper() not in MOVE_NAMES:
        raise unknown("move", move, [name.lower() for name in MOVE_NAMES])
    return Move[move.upper()] if isinstance(move, str) else move
