"""A side's turn: compiled code that asks its controller and writes down the requests."""

import dataclasses
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

import numba

from ..compiler.checked import checked, whole_or
from ..compiler.compile_errors import summary
from ..compiler.jit import call_python, compiled, entry_point
from ..compiler.records import as_record, numba_type, spanned
from ..engine.moves import BLINKY, CHARACTERS, GHOSTS, INKY, NEUTRAL, PACMAN, PINKY, SUE, nth
from ..engine.rules import SIGHTS, Rules
from ..engine.simulator import Simulator
from ..engine.state import NO_REASON, REAL
from ..engine.tick import needs_move
from ..engine.view import ANY_SIGHT, View, valid, view_of, with_genes_and_memory
from ..errors import InputError
from . import user_code
from .controller import SIDE_NAMES, Behaviour, Choice

_USER_TURNS: dict[Any, Any] = {}
_DEVICE_TURNS: dict[Any, Any] = {}


class Turn(NamedTuple):
    """A side's compiled turn, and the room that it needs in a simulator."""

    code: Any
    futures: int
    notepad_rows: int
    sources: tuple[Any, ...] = ()  # the code of a user's functions, to blame if a GPU refuses it


def turn_of(
    side: str, choose: Choice, shared_stream: bool, every_tick: bool, sight: int
) -> Callable[..., None]:
    @compiled
    def ask(simulator: Simulator, who: int) -> None:
        agent = simulator.match.agents[who]
        stream_of = BLINKY if shared_stream else who
        agent.reason, simulator.asked = NO_REASON, who
        agent.request = choose(view_of(simulator, simulator.match, REAL, who, stream_of, sight))

    team = _all_ghosts_turn if sight == ANY_SIGHT else _unrolled_ghosts_turn
    turn = _pacman_turn if side == "pacman" else team if every_tick else _choosing_ghosts_turn
    # No closure: Numba's cache would be keyed by its pickle, which differs between processes.
    return FunctionType(turn.__code__, globals() | {"_ask": ask})


_ask: Any = None  # `turn_of` gives each turn its own


def _pacman_turn(simulator: Simulator) -> None:
    _ask(simulator, PACMAN)


def _all_ghosts_turn(simulator: Simulator) -> None:
    for ghost in range(GHOSTS):
        _ask(simulator, ghost)


def _unrolled_ghosts_turn(simulator: Simulator) -> None:
    _ask(simulator, BLINKY)
    _ask(simulator, PINKY)
    _ask(simulator, INKY)
    _ask(simulator, SUE)


def _choosing_ghosts_turn(simulator: Simulator) -> None:
    waiting = _clear_and_find_choosers(simulator)
    while waiting:
        ghost, game = nth(waiting, 0) & 3, simulator.match.game
        if needs_move(game.ghosts[ghost], spanned(simulator.mazes)[game.maze]):  # or it rests
            _ask(simulator, ghost)
        waiting &= waiting - 1


@compiled
def _clear_and_find_choosers(simulator: Simulator) -> int:
    """The ghosts with a choice ahead, as bits."""
    match, choosers = simulator.match, 0
    maze = spanned(simulator.mazes)[match.game.maze]
    for ghost in range(GHOSTS):
        match.agents[ghost].reason, match.agents[ghost].request = NO_REASON, NEUTRAL
        body = match.game.ghosts[ghost]
        choosers |= (maze.choices[body.node] >> body.last_move & 1) << ghost
    return choosers


def _compile(
    behaviour: Behaviour, choose: Choice, what: str, scale: int, home: str, sight: int = ANY_SIGHT
) -> Any:
    asking = (behaviour.shared_stream, behaviour.every_tick, sight)
    turn = turn_of(behaviour.side, choose, *asking)
    return entry_point(
        turn, numba.void(numba_type(Simulator, scale)), what, home, (behaviour.side, asking, scale)
    )


@cache
def _built_in_turn(behaviour: Behaviour, scale: int, sight: int) -> Any:
    what = f"the {SIDE_NAMES[behaviour.side]} {behaviour.choose.__name__}"
    what = "the bridge to uncompiled controllers" if behaviour.choose is in_python else what
    return _compile(behaviour, behaviour.choose, what, scale, behaviour.choose.__module__, sight)


@compiled
def in_python(view: View) -> int:
    simulator = view._simulator
    callback = simulator.bindings[view.me // PACMAN].callback
    question = simulator.number * len(CHARACTERS) + view.me
    if simulator.new_game:
        question, simulator.new_game = ~question, False
    return call_python(callback, question)


def _user_choice(behaviour: Behaviour, function: Any) -> Choice:
    genes_type, memory_type = behaviour.genes_type, behaviour.memory_type

    @compiled
    def choose(view: View) -> int:
        genes = view.genes if genes_type is None else as_record(view.genes, genes_type)
        memory = view.memory if memory_type is None else as_record(view.memory, memory_type)
        return valid(whole_or(function(with_genes_and_memory(view, genes, memory)), -1))

    return choose


def _as_it_is_now(behaviour: Behaviour) -> Any:
    """Changes whenever a user's function, a helper or a value that they read does."""
    if not behaviour.by_user:
        return behaviour
    copy = user_code.CompiledCopy(behaviour.choose, lambda function: function)  # type: ignore[arg-type]
    return copy.key, dataclasses.replace(behaviour, choose=in_python)


def _room(behaviour: Behaviour, copy: user_code.CompiledCopy) -> tuple[int, int]:
    """Only what a user's code names, since notepads are cleared for every game."""
    futures = behaviour.futures if copy.may_use("imagine") else 0
    return futures, behaviour.notepad_rows if copy.may_use("notepad") else 0


def _user_turn(behaviour: Behaviour, scale: int, sight: int) -> Turn:
    function: Any = behaviour.choose
    if (key := (_as_it_is_now(behaviour), scale, sight)) in _USER_TURNS:
        return _USER_TURNS[key]
    copy = user_code.CompiledCopy(function)
    choose = _user_choice(behaviour, copy.function)
    try:
        code = _compile(behaviour, choose, function.__name__, scale, "", sight)
    except Exception as error:  # Numba has no one class for what it cannot compile
        raise InputError(
            f"{function.__name__} will not compile: {summary(error, copy.codes)}. To run it as "
            f"ordinary Python, use @pw.{behaviour.side}(compiled=False)"
        ) from error
    _USER_TURNS[key] = Turn(code, *_room(behaviour, copy))
    return _USER_TURNS[key]


def _known_sight(behaviour: Behaviour, sight: str) -> int:
    """A quick controller gets code of its own for each of the two usual sights."""
    quick = behaviour.by_user or not (behaviour.futures or behaviour.notepad_rows)
    return SIGHTS.index(sight) if quick and sight in ("full", "line") else ANY_SIGHT


def compiled_turn(behaviour: Behaviour, scale: int, sight: str = "") -> Turn:
    if not behaviour.compiled:
        asking = {name: getattr(behaviour, name) for name in ("shared_stream", "every_tick")}
        code = _built_in_turn(Behaviour(behaviour.side, in_python, **asking), scale, ANY_SIGHT)
    elif behaviour.by_user:
        return _user_turn(behaviour, scale, _known_sight(behaviour, sight))
    else:
        code = _built_in_turn(behaviour, scale, _known_sight(behaviour, sight))
    return Turn(code, behaviour.futures, behaviour.notepad_rows)


def _for_a_gpu(function: Any) -> Any:
    """A user's function, marked for `compiler/cuda.py`. CUDA's simulator runs the CPU's code."""
    if numba.config.ENABLE_CUDASIM:
        return checked(function)
    function.is_users = True
    return compiled(function)


def device_turn(behaviour: Behaviour, rules: Rules) -> Turn:
    """A turn for a GPU kernel to inline."""
    if not behaviour.compiled:
        raise InputError("device: an uncompiled controller cannot run on a GPU")
    sight = _known_sight(behaviour, rules.sight_of(behaviour.side))
    if (key := (_as_it_is_now(behaviour), sight)) not in _DEVICE_TURNS:
        choose: Any = behaviour.choose
        room, codes = (behaviour.futures, behaviour.notepad_rows), []
        if behaviour.by_user:
            copy = user_code.CompiledCopy(choose, _for_a_gpu)
            choose = _user_choice(behaviour, copy.function)
            room, codes = _room(behaviour, copy), copy.codes
        turn = turn_of(behaviour.side, choose, behaviour.shared_stream, behaviour.every_tick, sight)
        _DEVICE_TURNS[key] = Turn(compiled(turn), *room, tuple(codes))
    return _DEVICE_TURNS[key]
