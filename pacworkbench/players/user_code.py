"""The compiled copy of a user's function, with all that it refers to."""

import builtins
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
    library_name,
    members,
    package_of,
    references,
    undecorated,
)
from ..engine.view import View, with_genes_and_memory
from ..errors import InputError
from ..storage.keys import NoKey, described, digest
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


def _code_parts(code: CodeType) -> Any:
    """All that decides what a function's own code does."""
    constants = [_code_parts(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    arguments = (code.co_argcount, code.co_kwonlyargcount, code.co_flags)
    names = (code.co_names, code.co_varnames, code.co_freevars)
    return code.co_code, code.co_exceptiontable, arguments, names, constants


class CompiledCopy:
    """A function and its helpers as they are now, to be compiled with every index checked.

    Numba is given nothing but these copies, and each value goes into `key` as it is handed over. So
    the key covers all that the compiled code can depend on, unless `is_sealed` is false.
    """

    def __init__(self, function: FunctionType, compile: Callable[[Any], Any] = checked) -> None:
        self._compile = compile
        self._copies: dict[FunctionType, Any] = {}
        self._modules: dict[tuple[ModuleType, FunctionType], ModuleType] = {}
        self._under_way: list[FunctionType] = []
        self._borrows = False  # it calls code that is not among the copies
        self._parts: list[Any] = []
        self.is_sealed = True
        self.function = self._copy(function)
        self._share_modules()
        self.is_sealed &= not any("objmode" in code.co_names for code in self.codes)
        self.key = digest(repr(self._parts).encode())

    def _copy(self, function: FunctionType) -> Any:
        if function in self._under_way:
            undecorated(self._copies[function]).recurs = True
        if function not in self._copies:
            code, scope = function.__code__, {"__name__": function.__module__}
            cells = {name: CellType() for name in code.co_freevars}
            copy = FunctionType(code, scope, function.__name__, None, tuple(cells.values()))
            scope["__builtins__"] = builtins  # type: ignore[assignment]
            copy.__defaults__ = self._given(function.__defaults__, function)
            self._note(function.__kwdefaults__)
            copy.__kwdefaults__ = function.__kwdefaults__
            self._copies[function] = self._compile(copy)  # before its references, which may recur
            self._under_way.append(function)
            self._note(_code_parts(code))
            for name, value in references(function).items():
                self._check(name, value, function)
                self._note(name)
                if name in cells:
                    cells[name].cell_contents = self._given(value, function)
                else:
                    scope[name] = self._given(value, function)
            self._under_way.pop()
        self._note(("function", list(self._copies).index(function)))
        return self._copies[function]

    def _given(self, value: Any, caller: FunctionType) -> Any:
        """What the compiled copy of `caller` gets in place of a value."""
        if helper := _user_function(value, caller):
            if not isinstance(value, Controller):
                return self._copy(helper)
            self._note((value.genes, value.behaviour.genes_type))
            return _with_own_genes(self._copy(helper), value, self._compile)
        if isinstance(value, tuple):
            self._note((getattr(value, "_fields", None), len(value)))
            parts = [self._given(part, caller) for part in value]
            return value._make(parts) if hasattr(value, "_make") else tuple(parts)
        if isinstance(value, ModuleType):
            return self._module(value, caller)
        self._borrows |= _may_take_a_view(value, caller)
        self._note(value)
        return value.copy() if isinstance(value, np.ndarray) else value

    def _module(self, module: ModuleType, caller: FunctionType) -> ModuleType:
        """A user's module gets a stand-in with what `caller` may take from it."""
        self._note(("module", module.__name__))
        if (module, caller) in self._modules:  # modules may import each other
            return self._modules[module, caller]
        is_users = is_user_module(module) or _in_package_of(caller, module.__name__)
        self._modules[module, caller] = given = ModuleType(module.__name__) if is_users else module
        for name, member in members(module, caller).items():
            self._note(name)
            if is_users:
                setattr(given, name, self._given(member, caller))
            elif isinstance(member, ModuleType):
                self._module(member, caller)
            else:
                self._note(member)
        self._borrows |= not is_users and _may_take_a_view(module, caller)
        return given

    def _share_modules(self) -> None:
        """A module can be passed to a helper, so its stand-in gets what any helper names."""
        while lacking := [
            (stand_in, name, member, reader)
            for (module, _), stand_in in self._modules.items()
            for reader in self._copies
            for name, member in members(module, reader).items()
            if not hasattr(stand_in, name)
        ]:
            for stand_in, name, member, reader in lacking:
                self._note((stand_in.__name__, name))
                setattr(stand_in, name, self._given(member, reader))

    def _note(self, value: Any) -> None:
        """Add a value to the key. One that cannot be described counts by its identity."""
        if isinstance(value, EnumType):
            value = list(value)
        elif isinstance(value, type) and issubclass(value, tuple) and hasattr(value, "_fields"):
            value = (value._fields, value._field_defaults)  # type: ignore[attr-defined]
        try:
            self._parts.append(library_name(value) or described(value))
        except NoKey:
            self._parts.append(id(value))
            self.is_sealed = False

    def _check(self, name: str, value: Any, caller: FunctionType) -> None:
        """Compiled, these would draw from a generator that no seed of the game decides."""
        home = getattr(value, "__name__", "") if inspect.ismodule(value) else ""
        generator = type(getattr(value, "__self__", None)).__module__
        drawn = home in _UNSEEDED or generator.startswith(_UNSEEDED)
        if not (drawn or (home == "numpy" and "random" in members(value, caller))):
            return
        steps = [s for code in codes(caller.__code__) for s in dis.get_instructions(code)]
        for step, following in itertools.pairwise(steps):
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
