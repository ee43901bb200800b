"""The compiled copy of a user's function, with all that it refers to."""

import dis
import inspect
import itertools
from collections.abc import Callable
from enum import EnumType
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..compiler.checked import checked
from ..compiler.compile_errors import place
from ..compiler.references import (
    codes,
    is_library,
    is_user_module,
    members,
    package_of,
    references,
    undecorated,
)
from ..engine.view import View, with_genes_and_memory
from ..errors import InputError
from .controller import Controller

_UNSEEDED = ("random", "numpy.random")


def _user_function(value: Any, caller: FunctionType) -> FunctionType | None:
    """The user's function that `value` is or wraps."""
    if isinstance(value, Controller) and callable(value):
        value = value.behaviour.choose
    value = undecorated(value)
    if not isinstance(value, FunctionType):
        return None
    beside = value.__globals__ is caller.__globals__ or _in_package_of(caller, value.__module__)
    return value if beside or not is_library(value.__code__.co_filename) else None


def _in_package_of(caller: FunctionType, module: str | None) -> bool:
    """A user's package is theirs wherever it is installed."""
    package = package_of(caller.__module__)
    return package == package_of(module) != package_of(__name__)


def _may_take_a_view(value: Any, caller: FunctionType, within: tuple[Any, ...] = ()) -> bool:
    """Whether it is or holds a function or class, other than NumPy's, that `caller` could call."""
    if isinstance(value, tuple):
        return any(_may_take_a_view(part, caller, within) for part in value)
    if isinstance(value, ModuleType):
        reached = () if value is np or value in within else tuple(members(value, caller).values())
        return _may_take_a_view(reached, caller, (*within, value))
    return isinstance(undecorated(value), FunctionType | type) and not isinstance(value, EnumType)


def _with_own_genes(function: Any, controller: Any, compile: Callable[[Any], Any]) -> Any:
    controller.check_callable()
    if controller.behaviour.genes_type is None:
        return function
    genes = controller.genes.view(controller.behaviour.genes_type).copy()

    @compile
    def ask(view: View) -> int:
        return function(with_genes_and_memory(view, genes[0], view.memory))

    return ask


class CompiledCopy:
    """A function and its helpers as they are now, to be compiled with every index checked."""

    def __init__(self, function: FunctionType, compile: Callable[[Any], Any] = checked) -> None:
        self._compile = compile
        self._copies: dict[FunctionType, Any] = {}
        self._modules: dict[tuple[ModuleType, FunctionType], ModuleType] = {}
        self._under_way: list[FunctionType] = []
        self._borrows = False  # it calls code that is not among the copies
        self.function = self._copy(function)

    def _copy(self, function: FunctionType) -> Any:
        if function in self._under_way:
            undecorated(self._copies[function]).recurs = True
        if function not in self._copies:
            code, scope = function.__code__, dict(function.__globals__)
            cells = {name: CellType() for name in code.co_freevars}
            closure = tuple(cells.values())
            copy = FunctionType(code, scope, function.__name__, function.__defaults__, closure)
            copy.__kwdefaults__ = function.__kwdefaults__
            self._copies[function] = self._compile(copy)  # before its references, which may recur
            self._under_way.append(function)
            for name, value in references(function).items():
                self._check(name, value, function)
                if name in cells:
                    cells[name].cell_contents = self._compiled(value, function)
                else:
                    scope[name] = self._compiled(value, function)
            self._under_way.pop()
        return self._copies[function]

    def _compiled(self, value: Any, caller: FunctionType) -> Any:
        if own := _user_function(value, caller):
            copy = self._copy(own)
            return (
                _with_own_genes(copy, value, self._compile)
                if isinstance(value, Controller)
                else copy
            )
        if type(value) is tuple:
            return tuple(self._compiled(part, caller) for part in value)
        if is_user_module(value) or (
            inspect.ismodule(value) and _in_package_of(caller, value.__name__)
        ):
            return self._module(value, caller)
        self._borrows |= _may_take_a_view(value, caller)
        return value.copy() if isinstance(value, np.ndarray) else value

    def _module(self, module: ModuleType, caller: FunctionType) -> ModuleType:
        """A stand-in with what `caller` may take from a module."""
        if (module, caller) not in self._modules:
            # It is listed before it is filled, since modules may import each other.
            self._modules[module, caller] = stand_in = ModuleType(module.__name__)
            for name, member in members(module, caller).items():
                setattr(stand_in, name, self._compiled(member, caller))
        return self._modules[module, caller]

    def _check(self, name: str, value: Any, caller: FunctionType) -> None:
        """Compiled, these would draw from a generator that no seed of the game decides."""
        home = getattr(value, "__name__", "") if inspect.ismodule(value) else ""
        generator = type(getattr(value, "__self__", None)).__module__
        steps = [s for code in codes(caller.__code__) for s in dis.get_instructions(code)]
        for step, following in itertools.pairwise(steps):
            drawn = home in _UNSEEDED or generator.startswith(_UNSEEDED)
            if step.argval == name and (drawn or f"{home}.{following.argval}" in _UNSEEDED):
                where = place(caller.__code__, step.positions.lineno)  # type: ignore[union-attr]
                raise InputError(
                    f"{where} draws from an unseeded generator; use view.random(), "
                    "view.chance(p) or view.below(n), so that a seed fixes the game"
                )

    def may_use(self, member: str) -> bool:
        """Whether it may ask a view for this."""
        named = (member in code.co_names + code.co_consts for code in self.codes)
        return self._borrows or any(named)

    @property
    def codes(self) -> list[CodeType]:
        return [code for function in self._copies for code in codes(function.__code__)]
