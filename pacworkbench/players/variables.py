"""The places where a user's code can keep a value from one call to the next."""

import dis
import enum
import itertools
import sys
from collections.abc import Iterable
from functools import lru_cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from ..compiler.references import codes, imported, is_library, is_user_module, package_of

_FUNCTION_PARTS = ("__defaults__", "__kwdefaults__", "__dict__")
_CONSTANT = (type(None), bool, int, float, str, bytes, FunctionType, type, ModuleType)
_LOADS = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR", "LOAD_METHOD")
_STORES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")


class Unset:
    """Stands for the value of a variable that has none."""


class Variable(NamedTuple):
    """A function's global, enclosed variable or defaults, or a class's or module's attribute."""

    holder: Any
    name: str

    def get(self) -> Any:
        holder, name = self
        if not isinstance(holder, FunctionType):
            return vars(holder).get(name, Unset)
        if name in _FUNCTION_PARTS:
            return getattr(holder, name)
        if (cell := self._cell()) is not None:
            return Unset if cell == CellType() else cell.cell_contents
        return holder.__globals__.get(name, Unset)

    def set(self, value: Any) -> None:
        holder, name = self
        if value is self.get():
            return
        if isinstance(holder, FunctionType) and name not in _FUNCTION_PARTS:
            if (cell := self._cell()) is None:
                holder.__globals__[name] = value
                if value is Unset:
                    del holder.__globals__[name]
                return
            holder, name = cell, "cell_contents"
        if value is Unset:
            delattr(holder, name)
        else:
            setattr(holder, name, value)

    def _cell(self) -> CellType | None:
        names = self.holder.__code__.co_freevars
        return self.holder.__closure__[names.index(self.name)] if self.name in names else None


class _Names(NamedTuple):
    globals: list[str]
    stored: set[str]
    appended: set[str]  # as in `name.append(...)`
    read: set[str]  # in any other way


@lru_cache(1024)
def _names(code: CodeType) -> _Names:
    names = _Names([], set(), set(), set())
    for each in codes(code):
        for step, following in itertools.pairwise(dis.get_instructions(each)):
            if step.opname in ("LOAD_GLOBAL", "STORE_GLOBAL") and step.argval not in names.globals:
                names.globals.append(step.argval)
            if step.opname in _STORES:
                names.stored.add(step.argval)
            if step.opname in _LOADS:
                appends = following.opname in _LOADS[2:] and following.argval in (
                    "append",
                    "extend",
                )
                (names.appended if appends else names.read).add(step.argval)
    return names


class Reach:
    """The user's functions, classes and modules that some code can reach, and their variables."""

    def __init__(self, packages: Iterable[str]) -> None:
        """Code of `packages` counts as the user's even if it is installed as a library."""
        self._packages = set(packages) - {package_of(__name__), *sys.stdlib_module_names}
        self.holders: dict[Any, list[str]] = {}  # with the names of their variables
        self._stored: set[str] = set()
        self._appended: set[str] = set()
        self._read: set[str] = set()

    def is_users(self, value: Any) -> bool:
        if isinstance(value, FunctionType):
            installed = package_of(value.__globals__.get("__name__")) in self._packages
            return installed or not is_library(value.__code__.co_filename)
        if isinstance(value, type):
            module = sys.modules.get(value.__module__)
            return module is None or self.is_users(module)
        if isinstance(value, ModuleType):
            return is_user_module(value) or package_of(value.__name__) in self._packages
        return False

    def add(self, value: Any) -> None:
        """Follow a function, class or module. Any other value is for its copier to look into."""
        if isinstance(value, FunctionType) and not self.is_users(value):
            self.add(vars(value).get("__wrapped__"))  # under a library's decorator
        if not self.is_users(value) or value in self.holders:
            return
        self.holders[value] = []
        if isinstance(value, FunctionType):
            self._add_function(value)
        else:
            self._add_attributes(value)
        for name in self.holders[value]:
            self.add(Variable(value, name).get())

    def _add_function(self, function: FunctionType) -> None:
        names = _names(function.__code__)
        self._stored |= names.stored
        self._appended |= names.appended
        self._read |= names.read
        self.holders[function] += [*names.globals, *function.__code__.co_freevars, *_FUNCTION_PARTS]
        for module in imported(function):
            self.add(module)

    def _add_attributes(self, holder: type | ModuleType) -> None:
        for base in getattr(holder, "__bases__", ()):
            self.add(base)
        for name, value in list(vars(holder).items()):
            if isinstance(value, property):
                self.add(value.fget)
                self.add(value.fset)
            elif isinstance(value, staticmethod | classmethod):
                self.add(value.__func__)
            elif name.startswith("__") or isinstance(holder, enum.EnumType):
                self.add(value)
            else:
                self.holders[holder].append(name)

    def variables(self) -> list[Variable]:
        """Those that can be assigned to, or whose values can change."""
        found = []
        for holder, names in self.holders.items():
            may_gain = not isinstance(holder, FunctionType | enum.EnumType)
            for name in dict.fromkeys(names + sorted(self._stored) * may_gain):
                variable = Variable(holder, name)
                if name in self._stored or not isinstance(variable.get(), _CONSTANT):
                    found.append(variable)
        return found

    def is_log(self, name: str, value: Any) -> bool:
        """Whether it is a list that the code only appends to, so that it cannot decide a move."""
        return type(value) is list and name in self._appended and name not in self._read
