"""Probes: users' functions from a view to a number, which our compiled code calls by address.

Each is compiled by itself, so the controller that calls it stays as it was compiled.
"""

import dis
import inspect
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Any

import numba
import numpy as np

from ..compiler.compile_errors import summary
from ..compiler.interrupts import start_beating
from ..compiler.jit import address_of, call_at, compiled, entry_point
from ..compiler.records import numba_type, span_of, spanned
from ..compiler.references import undecorated
from ..engine.moves import PACMAN
from ..engine.simulator import SIDES, Simulator, Workspace
from ..engine.state import REAL
from ..engine.view import View, view_of
from ..errors import InputError
from ..storage.keys import NoKey
from .controller import Behaviour
from .python_view import view_class
from .user_code import CompiledCopy

Probe = Callable[[View], float]
# A replay holds none of these, so a probe that used them would give it other values than a game.
_NOT_SEEN = {"memory", "notepad", "genes", "inbox", "send", "explain", "suspect", "imagine"}
_NOT_SEEN |= {"random", "chance", "below", "random_onward"}
_DOTTED = ("LOAD_ATTR", "LOAD_METHOD")
_COMPILED: dict[tuple[str, int, Any], Any] = {}
_probe: Any = None  # each compiled copy of `_ask` has its own


def checked_probe(name: str, function: Any) -> Probe:
    function = undecorated(function)
    if not inspect.isfunction(function) or len(inspect.signature(function).parameters) < 1:
        raise InputError(f"{name} should be a plain function of one argument, the view")
    used = _NOT_SEEN & {part for names in _attributes_read(function) for part in names}
    if used:
        raise InputError(f"{name} uses .{min(used)}, but may depend only on what is in sight")
    return function


def _attributes_read(function: Any) -> list[list[str]]:
    """The names that follow a dot, in the function and in each of its helpers."""
    return [
        [step.argval for step in dis.get_instructions(code) if step.opname in _DOTTED]
        for code in _plain_copy(function).codes
    ]


def _plain_copy(function: Any) -> CompiledCopy:
    return CompiledCopy(function, lambda function: function)


def key_of_probe(function: Probe) -> str:
    """Covers the function, its helpers and the values that they read."""
    copy = _plain_copy(function)
    if not copy.is_sealed:
        raise NoKey
    return copy.key


def _ask(simulator: Simulator) -> None:
    who = simulator.asked
    simulator.reading = _probe(view_of(simulator, simulator.match, REAL, who, who)) + 0


def compiled_probe(name: str, function: Any, scale: int, adapt: Any = None) -> Any:
    """`adapt` makes a probe of a compiled function that takes more, or returns more."""
    if (key := (_plain_copy(function).key, scale, adapt)) not in _COMPILED:
        copy = CompiledCopy(function)
        probe = adapt(copy.function) if adapt else copy.function
        ask = FunctionType(_ask.__code__, globals() | {"_probe": probe})
        try:
            _COMPILED[key] = entry_point(ask, numba.void(numba_type(Simulator, scale)), name, "")
        except Exception as error:  # Numba has no one class for what it cannot compile
            raise InputError(
                f"{name} should compile and return a number: {summary(error, copy.codes)}"
            ) from error
    return _COMPILED[key]


def compiled_probes(probes: Mapping[str, Probe], scale: int) -> np.ndarray:
    """Their addresses."""
    if probes:
        start_beating()
    entries = [compiled_probe(f"the attribute {n!r}", probe, scale) for n, probe in probes.items()]
    return np.array(list(map(address_of, entries)), np.int64)


def attach(workspace: Workspace, side: str, addresses: np.ndarray) -> None:
    workspace.binding(side)["probes"] = span_of(addresses)
    workspace.kept.append(addresses)


@compiled
def read_probes(view: View, readings: Any) -> None:
    """Fill in what each of this side's probes makes of this character's view."""
    simulator = view._simulator
    simulator.asked = view.me
    for number, address in enumerate(spanned(simulator.bindings[view.me // PACMAN].probes)):
        simulator.probing = number + 1
        call_at(address, simulator)
        readings[number] = simulator.reading
    simulator.probing = 0


def with_traceback(error: Exception, probe: Probe, workspace: Workspace, number: int) -> Exception:
    """Compiled code has none, so the probe that failed in a simulator is asked again uncompiled."""
    who = int(workspace.simulators["asked"][number])
    behaviour = Behaviour(SIDES[who // PACMAN], probe)  # type: ignore[arg-type]
    try:
        probe(view_class(workspace.scale)(workspace, behaviour, number, who))
    except Exception as again:
        return again
    return error
