"""Making a seed fix the game of an uncompiled controller that has state of its own.

Each game gets a copy of the controller's variables and its own state of the global generators. They
take the originals' places only while that game is being played.
"""

import copy
import dis
import random
import sys
import threading
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, Self

import numpy as np

from ..compiler.compile_errors import place
from ..compiler.interrupts import interruptible
from ..compiler.references import codes
from ..errors import InputError
from .controller import Controller
from .snapshots import USE_THE_VIEW, Snapshot
from .variables import Variable

_PLAYING = threading.RLock()  # all threads share the variables, so their games take turns
_ENTROPY = Variable(np.random.bit_generator, "randbits")  # what seeds a `default_rng()`
_TOLD: set[str] = set()  # of the controllers whose users know that their changes are dropped


def _chance() -> list[Any]:
    """The state of the global generators."""
    states: list[Any] = [random.getstate(), np.random.get_state(legacy=False)]  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        states.append(torch.default_generator.get_state())
    return states


def _set_chance(states: list[Any]) -> None:
    random.setstate(states[0])
    np.random.set_state(states[1])  # noqa: NPY002
    if len(states) > 2:
        sys.modules["torch"].default_generator.set_state(states[2])


def _seed_chance(seed: int) -> None:
    random.seed(f"game {seed}")
    np.random.seed([random.getrandbits(32) for _ in range(4)])  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(random.getrandbits(63))


@lru_cache(1024)
def _draws_entropy(code: CodeType) -> str | None:
    """Where a function asks the system for a seed, which no game can decide."""
    for each in codes(code):
        steps = [s for s in dis.get_instructions(each) if s.opname not in ("PRECALL", "PUSH_NULL")]
        for module, name, call in zip(steps, steps[1:], steps[2:], strict=False):
            bare = call.opname == "CALL" and call.arg == 0 and name.argval in ("Random", "seed")
            always = name.argval in ("urandom", "SystemRandom") or module.argval == "secrets"
            if "LOAD" in name.opname and (always or (bare and module.argval == "random")):
                return place(each, name.positions and name.positions.lineno)
    return None


def _say_nothing(*values: Any, **options: Any) -> None:
    pass


@dataclass
class GameState:
    """One game's own copy of its uncompiled controllers."""

    functions: dict[str, Any]  # by side
    values: dict[Variable, Any]
    shared: list[Any]  # what the copy has in common with the original
    chance: list[Any]

    def __deepcopy__(self, memo: Any) -> "GameState":
        kept = {id(value): value for value in self.shared}
        functions, values = copy.deepcopy((self.functions, self.values), kept)
        return GameState(functions, values, self.shared, self.chance)


class FreshStarts:
    """The states of a workspace's games. Enter it around any call that asks their controllers."""

    def __init__(self, controllers: list[Controller]) -> None:
        self._given: dict[str, Any] = {
            each.behaviour.side: each.behaviour.choose for each in controllers
        }
        self._names = " or ".join(each.name for each in controllers)
        self._quiet = any(each.behaviour.quiet for each in controllers)
        self.games: dict[int, GameState] = {}  # by simulator
        self._current: GameState | None = None
        self._snapshot: Snapshot | None = None
        self._originals: dict[Variable, Any] = {}
        self._first: tuple[GameState, bytes] | None = None  # as it began

    def __enter__(self) -> Self:
        _PLAYING.acquire()
        self._their_chance = _chance()
        self._interruptible = interruptible()
        self._interruptible.__enter__()
        return self

    def __exit__(self, *failure: Any) -> None:
        try:
            self._interruptible.__exit__(None, None, None)
        finally:
            self._leave()
            _set_chance(self._their_chance)
            self._snapshot = self._first = (
                None  # the user may change the controller before the next
            )
            _PLAYING.release()

    def begin(self, simulator: int, seed: int) -> None:
        self._leave()
        is_first = self._snapshot is None
        self._snapshot = snapshot = self._snapshot or self._take_snapshot()
        _seed_chance(seed)
        self.games[simulator] = game = GameState(*snapshot.copy(seed), snapshot.shared, _chance())
        if is_first and not self._quiet and self._names not in _TOLD:
            self._first = game, snapshot.state_of(game.functions, game.values)

    def functions(self, simulator: int) -> dict[str, Any]:
        """Each side's function for the game in a simulator, whose variables are now in place."""
        game = self.games[simulator]
        if game is not self._current:
            self._leave()
            self._enter(game)
        return game.functions

    def _take_snapshot(self) -> Snapshot:
        try:
            snapshot = Snapshot(self._given, keep_logs=not self._quiet)
            for function in self._functions_in(snapshot):
                if function.__name__ != "__init__" and (where := _draws_entropy(function.__code__)):
                    raise InputError(f"{where} draws from an unseeded generator; {USE_THE_VIEW}")
        except InputError as error:
            raise Unrepeatable(f"{self._names}: {error}") from None
        return snapshot

    @staticmethod
    def _functions_in(snapshot: Snapshot) -> list[FunctionType]:
        return [holder for holder in snapshot.reach.holders if isinstance(holder, FunctionType)]

    def _enter(self, game: GameState) -> None:
        values = game.values | {_ENTROPY: random.getrandbits}
        if self._quiet and self._snapshot:
            values |= {
                Variable(f, "print"): _say_nothing for f in self._functions_in(self._snapshot)
            }
        self._originals = {variable: variable.get() for variable in values}
        self._current = game
        for variable, value in values.items():
            variable.set(value)
        _set_chance(game.chance)

    def _leave(self) -> None:
        if (game := self._current) is None:
            return
        game.values = {variable: variable.get() for variable in game.values}
        game.chance = _chance()
        for variable, value in self._originals.items():
            variable.set(value)
        self._current = None
        if self._first and self._first[0] is game:
            self._tell_of_changes(*self._first)

    def _tell_of_changes(self, game: GameState, before: bytes) -> None:
        assert self._snapshot
        self._first = None
        try:
            changed = self._snapshot.state_of(game.functions, game.values) != before
        except InputError:  # it now holds something that cannot be copied
            changed = True
        if changed:
            _TOLD.add(self._names)
            sys.stderr.write(
                f"pacworkbench: {self._names} changes values outside its view. Each game starts "
                "from a copy, so yours stay as they are; to collect data, append to a list.\n"
            )


class Unrepeatable(InputError):
    """A controller draws on something that no seed can fix."""
