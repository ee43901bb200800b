"""A side's turn: compiled code that asks its controller and writes down the requests."""

import dataclasses
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

import numba
from numba import extending, types

from ..engine.desk import Desk
from ..engine.jit import call_python, compiled, entry_point
from ..engine.moves import BLINKY, CHARACTERS, GHOSTS, INKY, NEUTRAL, PACMAN, PINKY, SUE, nth
from ..engine.records import as_record, numba_type, spanned
from ..engine.rules import SIGHTS, Rules
from ..engine.state import NO_REASON, REAL
from ..engine.tick import needs_move
from ..engine.view import ANY_SIGHT, View, valid, view_of, with_mind
from ..errors import InputError
from ..fingerprint import fingerprint
from . import user_code
from .compile_errors import summary
from .controller import SIDE_NAMES, Behaviour, Choice

_OWN_TURNS: dict[Any, Any] = {}
_DEVICE_TURNS: dict[Any, Any] = {}


class Turn(NamedTuple):
    """A side's compiled turn, and the room that it needs at a desk."""

    code: Any
    futures: int
    notepad: bool


def turn_of(
    side: str, choose: Choice, shared_stream: bool, every_tick: bool, sight: int
) -> Callable[..., None]:
    @compiled
    def ask(desk: Desk, who: int) -> None:
        mind, stream_of = desk.match.minds[who], BLINKY if shared_stream else who
        mind.reason, desk.asked = NO_REASON, who
        mind.request = choose(view_of(desk, desk.match, REAL, who, stream_of, sight))

    team = _all_ghosts_turn if sight == ANY_SIGHT else _unrolled_ghosts_turn
    turn = _pacman_turn if side == "pacman" else team if every_tick else _choosing_ghosts_turn
    # No closure: Numba's cache would be keyed by its pickle, which differs between processes.
    return FunctionType(turn.__code__, globals() | {"_ask": ask})


_ask: Any = None  # `turn_of` gives each turn its own


def _pacman_turn(desk: Desk) -> None:
    _ask(desk, PACMAN)


def _all_ghosts_turn(desk: Desk) -> None:
    for ghost in range(GHOSTS):
        _ask(desk, ghost)


def _unrolled_ghosts_turn(desk: Desk) -> None:
    _ask(desk, BLINKY)
    _ask(desk, PINKY)
    _ask(desk, INKY)
    _ask(desk, SUE)


def _choosing_ghosts_turn(desk: Desk) -> None:
    waiting = _clear_and_find_choosers(desk)
    while waiting:
        ghost, game = nth(waiting, 0) & 3, desk.match.game
        if needs_move(game.ghosts[ghost], spanned(desk.mazes)[game.maze]):  # or it rests
            _ask(desk, ghost)
        waiting &= waiting - 1


@compiled
def _clear_and_find_choosers(desk: Desk) -> int:
    """The ghosts with a choice ahead, as bits."""
    match, choosers = desk.match, 0
    maze = spanned(desk.mazes)[match.game.maze]
    for ghost in range(GHOSTS):
        match.minds[ghost].reason, match.minds[ghost].request = NO_REASON, NEUTRAL
        body = match.game.ghosts[ghost]
        choosers |= (maze.choices[body.node] >> body.last_move & 1) << ghost
    return choosers


def _compile(
    behaviour: Behaviour, choose: Choice, what: str, scale: int, home: str, sight: int = ANY_SIGHT
) -> Any:
    asking = (behaviour.shared_stream, behaviour.every_tick, sight)
    turn = turn_of(behaviour.side, choose, *asking)
    return entry_point(
        turn, numba.void(numba_type(Desk, scale)), what, home, (behaviour.side, asking, scale)
    )


@cache
def _built_in_turn(behaviour: Behaviour, scale: int, sight: int) -> Any:
    what = f"the {SIDE_NAMES[behaviour.side]} {behaviour.choose.__name__}"
    what = "the bridge to uncompiled controllers" if behaviour.choose is in_python else what
    return _compile(behaviour, behaviour.choose, what, scale, behaviour.choose.__module__, sight)


@compiled
def in_python(view: View) -> int:
    desk = view._desk
    callback = desk.seats[view.me // PACMAN].callback
    question = desk.number * len(CHARACTERS) + view.me
    if desk.new_game:
        question, desk.new_game = ~question, False
    return call_python(callback, question)


def _returned(move: Any) -> int:
    """A move, checked, from whatever a user's compiled function returns."""
    raise NotImplementedError


@extending.overload(_returned, jit_options={"forceinline": True})
def _returned_by_type(move: Any) -> Callable[[Any], int]:
    def unless_none(move: Any) -> int:
        return valid(-1) if move is None else valid(move)

    kind = move.type if isinstance(move, types.Optional) else move
    whole = isinstance(kind, types.Integer | types.IntEnumMember)
    chosen = unless_none if whole else lambda move: valid(-1)
    chosen.__annotations__ = _returned_by_type.__annotations__
    return chosen


def _own_choice(behaviour: Behaviour, own: Any) -> Choice:
    genes_type, memory_type = behaviour.genes_type, behaviour.memory_type

    @compiled
    def choose(view: View) -> int:
        genes = view.genes if genes_type is None else as_record(view.genes, genes_type)
        memory = view.memory if memory_type is None else as_record(view.memory, memory_type)
        return _returned(own(with_mind(view, genes, memory)))

    return choose


def _as_it_is_now(behaviour: Behaviour) -> Any:
    """Changes whenever a user's function, a helper or a value that they read does."""
    return fingerprint(behaviour.choose), dataclasses.replace(behaviour, choose=in_python)


def _room(behaviour: Behaviour, copy: user_code.CompiledCopy) -> tuple[int, bool]:
    """Only what a user's code names, since notepads are cleared for every game."""
    return behaviour.futures * copy.may_use("imagine"), copy.may_use("notepad")


def _own_turn(behaviour: Behaviour, scale: int, sight: int) -> Turn:
    function: Any = behaviour.choose
    if (key := (_as_it_is_now(behaviour), scale, sight)) in _OWN_TURNS:
        return _OWN_TURNS[key]
    copy = user_code.CompiledCopy(function)
    choose = _own_choice(behaviour, copy.function)
    try:
        code = _compile(behaviour, choose, "", scale, "", sight)
    except Exception as error:  # Numba has no one class for what it cannot compile
        raise InputError(
            f"{function.__name__} will not compile: {summary(error, copy.codes)}. To run it as "
            f"ordinary Python, use @pw.{behaviour.side}(compiled=False)"
        ) from error
    _OWN_TURNS[key] = Turn(code, *_room(behaviour, copy))
    return _OWN_TURNS[key]


def _known_sight(behaviour: Behaviour, sight: str) -> int:
    """A quick controller gets code of its own for each of the two usual sights."""
    quick = behaviour.own or not (behaviour.futures or behaviour.notepad)
    return SIGHTS.index(sight) if quick and sight in ("full", "line") else ANY_SIGHT


def compiled_turn(behaviour: Behaviour, scale: int, sight: str = "") -> Turn:
    if not behaviour.compiled:
        asking = {name: getattr(behaviour, name) for name in ("shared_stream", "every_tick")}
        code = _built_in_turn(Behaviour(behaviour.side, in_python, **asking), scale, ANY_SIGHT)
    elif behaviour.own:
        return _own_turn(behaviour, scale, _known_sight(behaviour, sight))
    else:
        code = _built_in_turn(behaviour, scale, _known_sight(behaviour, sight))
    return Turn(code, behaviour.futures, behaviour.notepad)


def device_turn(behaviour: Behaviour, rules: Rules) -> Turn:
    """A turn for a GPU kernel to inline."""
    if not behaviour.compiled:
        raise InputError("device: an uncompiled controller cannot run on a GPU")
    sight = _known_sight(behaviour, rules.sight_of(behaviour.side))
    if (key := (_as_it_is_now(behaviour), sight)) not in _DEVICE_TURNS:
        choose: Any = behaviour.choose
        room = (behaviour.futures, behaviour.notepad)
        if behaviour.own:
            copy = user_code.CompiledCopy(choose, compiled)
            choose, room = _own_choice(behaviour, copy.function), _room(behaviour, copy)
        turn = turn_of(behaviour.side, choose, behaviour.shared_stream, behaviour.every_tick, sight)
        _DEVICE_TURNS[key] = Turn(compiled(turn), *room)
    return _DEVICE_TURNS[key]
