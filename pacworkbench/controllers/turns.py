"""A side's turn: compiled code that asks its controller and writes down the requests."""

import dataclasses
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import extending, types

from ..engine.desk import Desk, Workspace
from ..engine.jit import address_of, call_python, compiled, entry_point
from ..engine.moves import BLINKY, CHARACTERS, GHOSTS, NEUTRAL, PACMAN, nth
from ..engine.records import as_record, numba_type, span_of, spanned
from ..engine.rules import SIGHTS, Rules
from ..engine.state import NO_REASON, REAL
from ..engine.tables import CHOOSES
from ..engine.view import ANY_SIGHT, View, valid, view_of, with_mind
from ..errors import InputError
from ..fingerprint import Description, fingerprint
from . import user_code
from .compile_errors import summary
from .controller import SIDE_NAMES, Behaviour, Choice, Controller
from .python_view import asker

_OWN_TURNS: dict[Any, Any] = {}
_DEVICE_TURNS: dict[Any, Any] = {}


def turn_of(
    side: str, choose: Choice, shared_stream: bool, every_tick: bool, sight: int
) -> Callable[..., None]:
    def pacman_turn(desk: Desk) -> None:
        mind = desk.match.minds[PACMAN]
        mind.reason, desk.asked = NO_REASON, PACMAN
        mind.request = choose(view_of(desk, desk.match, REAL, PACMAN, PACMAN, sight))

    def all_ghosts_turn(desk: Desk) -> None:
        for ghost in range(GHOSTS):
            mind, stream_of = desk.match.minds[ghost], BLINKY if shared_stream else ghost
            mind.reason, desk.asked = NO_REASON, ghost
            mind.request = choose(view_of(desk, desk.match, REAL, ghost, stream_of, sight))

    def choosing_ghosts_turn(desk: Desk) -> None:
        waiting = _clear_and_find_choosers(desk)
        while waiting:
            desk.asked = ghost = nth(waiting, 0) & 3
            view = view_of(desk, desk.match, REAL, ghost, BLINKY if shared_stream else ghost, sight)
            if view.needs_move:  # an edible one may be resting
                desk.match.minds[ghost].request = choose(view)
            waiting &= waiting - 1

    return (
        pacman_turn if side == "pacman" else all_ghosts_turn if every_tick else choosing_ghosts_turn
    )


@compiled
def _clear_and_find_choosers(desk: Desk) -> int:
    """The ghosts with a choice ahead, as bits."""
    match, choosers = desk.match, 0
    courses = spanned(desk.mazes)[match.game.maze].courses
    for ghost in range(GHOSTS):
        match.minds[ghost].reason, match.minds[ghost].request = NO_REASON, NEUTRAL
        body = match.game.ghosts[ghost]
        choosers |= courses[body.node, body.last_move].kind // CHOOSES << ghost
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
    return call_python(callback, desk.number * len(CHARACTERS) + view.me)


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


def _own_turn(behaviour: Behaviour, scale: int, sight: int) -> Any:
    function: Any = behaviour.choose
    if (key := (_as_it_is_now(behaviour), scale, sight)) in _OWN_TURNS:
        return _OWN_TURNS[key]
    copy = user_code.CompiledCopy(function)
    choose = _own_choice(behaviour, copy.function)
    try:
        _OWN_TURNS[key] = _compile(behaviour, choose, "", scale, "", sight)
    except Exception as error:  # Numba has no one class for what it cannot compile
        raise InputError(
            f"{function.__name__} will not compile: {summary(error, copy.codes)}. To run it as "
            f"ordinary Python, use @pw.{behaviour.side}(compiled=False)"
        ) from error
    return _OWN_TURNS[key]


def _known_sight(behaviour: Behaviour, sight: str) -> int:
    """A quick controller gets code of its own for each of the two usual sights."""
    quick = behaviour.own or not (behaviour.futures or behaviour.notepad)
    return SIGHTS.index(sight) if quick and sight in ("full", "line") else ANY_SIGHT


def compiled_turn(behaviour: Behaviour, scale: int, sight: str = "") -> Any:
    if not behaviour.compiled:
        asking = {name: getattr(behaviour, name) for name in ("shared_stream", "every_tick")}
        return _built_in_turn(Behaviour(behaviour.side, in_python, **asking), scale, ANY_SIGHT)
    return (_own_turn if behaviour.own else _built_in_turn)(
        behaviour, scale, _known_sight(behaviour, sight)
    )


def device_turn(behaviour: Behaviour, rules: Rules) -> tuple[Any, tuple[int, bool]]:
    """A turn for a GPU kernel to inline, and whether it needs imagined games and notepads."""
    if not behaviour.compiled:
        raise InputError("device: an uncompiled controller cannot run on a GPU")
    sight = _known_sight(behaviour, rules.sight_of(behaviour.side))
    if (key := (_as_it_is_now(behaviour), sight)) not in _DEVICE_TURNS:
        choose: Any = behaviour.choose
        needs = (behaviour.futures, behaviour.notepad)
        if behaviour.own:  # room for every thread is costly, so it gets only what its code names
            code = repr(Description(choose).parts)
            if not any(f"pacworkbench.{ours}" in code for ours in ("controllers", "cbr")):
                needs = (behaviour.futures * ("'imagine'" in code), "'notepad'" in code)
            choose = _own_choice(behaviour, user_code.CompiledCopy(choose, compiled).function)
        turn = turn_of(behaviour.side, choose, behaviour.shared_stream, behaviour.every_tick, sight)
        _DEVICE_TURNS[key] = compiled(turn), needs
    return _DEVICE_TURNS[key]


def equip(workspace: Workspace, controller: Controller) -> None:
    """Give a side's seats its controller's genes, data and first memory."""
    behaviour, genes = controller.behaviour, controller.genes.astype(float)
    seat = workspace.seat(behaviour.side)
    seat["genes"], seat["data"] = span_of(genes), span_of(controller.data)
    workspace.kept += [genes, controller.data]
    if behaviour.memory_type is not None:
        first = np.array([behaviour.first_memory], behaviour.memory_type).view("i8")
        seat["first_memory"][:, : len(first)] = first


class Seating:
    """Controllers, compiled once, that can then be seated at any number of desks."""

    def __init__(self, rules: Rules, *controllers: Controller) -> None:
        self.rules, self.controllers = rules, controllers
        behaviours = [controller.behaviour for controller in controllers]
        self._turns = [compiled_turn(b, rules.scale, rules.sight_of(b.side)) for b in behaviours]

    def workspace(self, count: int = 1) -> Workspace:
        behaviours = [controller.behaviour for controller in self.controllers]
        futures = max((behaviour.futures for behaviour in behaviours), default=0)
        workspace = Workspace(self.rules, count, futures, any(b.notepad for b in behaviours))
        for controller, turn in zip(self.controllers, self._turns, strict=True):
            behaviour, seat = controller.behaviour, workspace.seat(controller.behaviour.side)
            equip(workspace, controller)
            seat["turn"] = address_of(turn)
            if not behaviour.compiled:
                workspace.kept.append(asker(workspace, behaviour))
                seat["callback"] = id(workspace.kept[-1])
        return workspace
