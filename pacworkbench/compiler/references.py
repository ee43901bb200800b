"""What a function's code refers to, and whether that is a user's or a library's."""

import dis
import importlib.util
import os
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = (
    f"{sysconfig.get_path('stdlib')}{os.sep}",
    f"{Path(__file__).parents[1]}{os.sep}",
    "<frozen",
)
_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]")


def is_library(file: str) -> bool:
    """Whether a file, or a module's origin, belongs to Python, this package or an installed one."""
    if file in ("frozen", "built-in"):
        return True
    return file.startswith(_LIBRARIES) or bool(_INSTALLED.search(file))


def is_user_module(module: Any) -> bool:
    """Whether it is a user's module, their folder of modules, or a notebook's variables."""
    if not isinstance(module, ModuleType):
        return False
    file = vars(module).get("__file__") or next(iter(vars(module).get("__path__", ())), None)
    return not is_library(file) if file else module.__name__ == "__main__"


def package_of(module: str | None) -> str:
    return (module or "").partition(".")[0]


def codes(code: CodeType) -> Iterator[CodeType]:
    """A function's code, then that of the functions within it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


@lru_cache(1024)
def _names(code: CodeType) -> tuple[list[str], list[str]]:
    """The globals that it reads, and every name that it uses, attributes included."""
    steps = [step for each in codes(code) for step in dis.get_instructions(each)]
    read = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
    return sorted(read), sorted({name for each in codes(code) for name in each.co_names})


def enclosed(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells if cell != CellType()}


def references(function: FunctionType) -> dict[str, Any]:
    """The values, as they are now, of the globals and enclosing variables that it reads."""
    scope = function.__globals__
    return {n: scope[n] for n in _names(function.__code__)[0] if n in scope} | enclosed(function)


def imported(function: FunctionType) -> list[ModuleType]:
    """The user's modules that it imports as it runs."""
    steps = [step for each in codes(function.__code__) for step in dis.get_instructions(each)]
    names = sorted({step.argval for step in steps if step.opname == "IMPORT_NAME" and step.argval})
    specs = [importlib.util.find_spec(name.partition(".")[0]) for name in names]
    own = [
        n
        for n, spec in zip(names, specs, strict=True)
        if spec and not is_library(spec.origin or "")
    ]
    return [importlib.import_module(name) for name in own]


def members(module: ModuleType, caller: FunctionType) -> dict[str, Any]:
    """What a function may take from a module."""
    used = {name: vars(module)[name] for name in _names(caller.__code__)[1] if name in vars(module)}
    return {name: member for name, member in used.items() if member is not module}


def undecorated(value: Any) -> Any:
    """The function under a Numba decorator; anything else as it is."""
    return value.py_func if hasattr(type(value), "inspect_llvm") else value


def library_name(value: Any) -> tuple[str, ...] | None:
    """Where a library keeps a function or class, with its version; None for any other value."""
    if isinstance(value, np.ufunc):
        return "numpy", value.__name__
    home = getattr(value, "__module__", None)
    name = getattr(value, "__name__", "")
    module = sys.modules.get(home) if callable(value) and isinstance(home, str) else None
    if module is None or is_user_module(module) or getattr(module, name, None) is not value:
        return None
    return module.__name__, name, str(getattr(sys.modules[package_of(home)], "__version__", ""))
