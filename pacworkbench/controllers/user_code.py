"""A user's function with all that it refers to: its digest, and its compiled copy."""

import dis
import enum
import hashlib
import inspect
import itertools
import sysconfig
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ..engine.view import View, with_mind
from ..errors import InputError
from .compile_errors import place
from .controller import Controller
from .faithful import faithful

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parents[1] / "_")[:-1],
    "<frozen",
)
_UNSEEDED = ("random", "numpy.random")


def is_library(file: str) -> bool:
    return file.startswith(_LIBRARIES)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


@lru_cache(1024)
def _names(code: CodeType) -> tuple[list[str], list[str]]:
    """The globals that it reads, and every name that it uses, attributes included."""
    steps = [step for each in _codes(code) for step in dis.get_instructions(each)]
    read = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    return sorted(read), sorted({name for each in _codes(code) for name in each.co_names})


def _references(function: FunctionType) -> dict[str, Any]:
    """The values, as they are now, of the globals and enclosing variables that it reads."""
    code, scope = function.__code__, function.__globals__
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    found = {name: scope[name] for name in _names(code)[0] if name in scope}
    return found | {name: cell.cell_contents for name, cell in cells if cell != CellType()}


def _own_function(value: Any, caller: FunctionType) -> FunctionType | None:
    """The user's function that `value` is or wraps."""
    if isinstance(value, Controller) and callable(value):
        value = value.behaviour.choose
    value = value.py_func if hasattr(type(value), "inspect_llvm") else value
    if not isinstance(value, FunctionType):
        return None
    beside = value.__globals__ is caller.__globals__
    return value if beside or not is_library(value.__code__.co_filename) else None


def _members(value: Any, caller: FunctionType) -> dict[str, Any] | None:
    """If `value` is a module of the user's, what the caller may take from it."""
    file = vars(value).get("__file__") if isinstance(value, ModuleType) else None
    if not file or is_library(file):
        return None
    used = {name: vars(value)[name] for name in _names(caller.__code__)[1] if name in vars(value)}
    return {name: member for name, member in used.items() if member is not value}


def digest(function: FunctionType) -> str:
    """Changes with its code, and with any helper or value that it reads."""
    seen: list[FunctionType] = []

    def describe(value: Any, caller: FunctionType) -> Any:
        if isinstance(value, Controller) and callable(value):
            return describe(
                (value.behaviour.choose, value.genes, value.behaviour.genes_type), caller
            )
        if isinstance(value, enum.EnumType):
            return list(value)
        if own := _own_function(value, caller):
            if own in seen:
                return seen.index(own)
            seen.append(own)
            parts = (own.__code__, own.__defaults__, *_references(own).items())
            return [describe(part, own) for part in parts]
        if (members := _members(value, caller)) is not None:
            return describe(tuple(members.items()), caller)
        if isinstance(value, CodeType):
            constants = describe(value.co_consts, caller)
            return value.co_code, value.co_names, value.co_varnames, constants
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, tuple):
            return getattr(value, "_fields", ()), [describe(item, caller) for item in value]
        return value

    return hashlib.sha256(repr(describe(function, function)).encode()).hexdigest()


def _with_own_genes(function: Any, controller: Any) -> Any:
    controller.check_callable()
    if controller.behaviour.genes_type is None:
        return function
    genes = controller.genes.view(controller.behaviour.genes_type).copy()

    @faithful
    def ask(view: View) -> int:
        return function(with_mind(view, genes[0], view.memory))

    return ask


class CompiledCopy:
    """A function and its helpers as they are now, to be compiled with every index checked."""

    def __init__(self, function: FunctionType) -> None:
        self._copies: dict[FunctionType, Any] = {}
        self._under_way: list[FunctionType] = []
        self.function = self._copy(function)

    def _copy(self, function: FunctionType) -> Any:
        if function in self._under_way:
            self._copies[function].py_func.recurs = True
        if function not in self._copies:
            code, scope = function.__code__, dict(function.__globals__)
            cells = {name: CellType() for name in code.co_freevars}
            closure = tuple(cells.values())
            copy = FunctionType(code, scope, function.__name__, function.__defaults__, closure)
            copy.__kwdefaults__ = function.__kwdefaults__
            self._copies[function] = faithful(copy)  # before its references, which may recur
            self._under_way.append(function)
            for name, value in _references(function).items():
                self._check(name, value, function)
                if name in cells:
                    cells[name].cell_contents = self._compiled(value, function)
                else:
                    scope[name] = self._compiled(value, function)
            self._under_way.pop()
        return self._copies[function]

    def _compiled(self, value: Any, caller: FunctionType) -> Any:
        if own := _own_function(value, caller):
            copy = self._copy(own)
            return _with_own_genes(copy, value) if isinstance(value, Controller) else copy
        if (members := _members(value, caller)) is not None:
            value = ModuleType(value.__name__)
            vars(value).update({n: self._compiled(m, caller) for n, m in members.items()})
        return value.copy() if isinstance(value, np.ndarray) else value

    def _check(self, name: str, value: Any, caller: FunctionType) -> None:
        """Compiled, these would draw from a generator that no seed of the game decides."""
        home = getattr(value, "__name__", "") if inspect.ismodule(value) else ""
        generator = type(getattr(value, "__self__", None)).__module__
        steps = [s for code in _codes(caller.__code__) for s in dis.get_instructions(code)]
        for step, following in itertools.pairwise(steps):
            drawn = home in _UNSEEDED or generator.startswith(_UNSEEDED)
            if step.argval == name and (drawn or f"{home}.{following.argval}" in _UNSEEDED):
                where = place(caller.__code__, step.positions.lineno)  # type: ignore[union-attr]
                raise InputError(
                    f"{where} draws from an unseeded generator; use view.random(), "
                    "view.chance(p) or view.below(n), so that a seed fixes the game"
                )

    @property
    def codes(self) -> list[CodeType]:
        return [code for function in self._copies for code in _codes(function.__code__)]
