"""Digests that change whenever a value does, down to the code of a user's functions."""

import enum
import hashlib
import io
import pickle
import sys
import uuid
from collections.abc import Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from .compiler.references import (
    enclosed,
    imported,
    is_library,
    is_user_module,
    members,
    references,
    undecorated,
)

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, np.generic, np.dtype, Path)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _package_digest() -> str:
    """Of all in the package that can decide a result. NumPy may change how it draws numbers."""
    root = Path(__file__).parent
    files = [file for kind in ("py", "maze", "rules", "json") for file in root.rglob(f"*.{kind}")]
    used = [
        f for f in files if f.relative_to(root).parts[0] not in ("display", "explore", "starter")
    ]
    texts = [file.read_text("utf-8") for file in sorted(used, key=Path.as_posix)]
    return _digest(repr([texts, np.__version__, version("cma")]).encode())


# Taken on import: files edited later are not the code that this process runs.
PACKAGE = _package_digest()


class Description:
    """A value as nested lists of plain ones. `modules` are the user's that it draws on."""

    def __init__(self, value: Any) -> None:
        self.modules: set[str] = set()
        self._seen: dict[int, tuple[int, Any]] = {}
        self.parts = self._of(value, None)

    def _of(self, value: Any, caller: FunctionType | None) -> Any:
        value = undecorated(value)
        if isinstance(value, _PLAIN):
            return value
        if isinstance(value, ModuleType) and not (caller and is_user_module(value)):
            return value.__name__
        if id(value) in self._seen:  # it holds itself
            return self._seen[id(value)][0]
        self._seen[id(value)] = (len(self._seen), value)
        parts = self._parts(value, caller)
        del self._seen[id(value)]
        return parts

    def _all(self, values: Any, caller: FunctionType | None = None) -> list[Any]:
        return [self._of(value, caller) for value in values]

    def _parts(self, value: Any, caller: FunctionType | None) -> Any:
        if isinstance(value, ModuleType) and caller:
            self.modules.add(value.__name__)
            return self._all(members(value, caller).items(), caller)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return value.dtype, value.shape, _digest(value.tobytes())
        if isinstance(value, pd.DataFrame):
            return list(value), self._of(pd.util.hash_pandas_object(value).to_numpy(), None)
        if isinstance(value, tuple | list):
            return getattr(value, "_fields", type(value).__name__), self._all(value, caller)
        if isinstance(value, set | frozenset):
            return sorted(map(repr, self._all(value)))
        if isinstance(value, Mapping):
            return self._all(value.items(), caller)
        if isinstance(value, CodeType):
            return value.co_code, value.co_names, value.co_varnames, self._all(value.co_consts)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, MethodType):
            return self._all([value.__func__, value.__self__])
        if isinstance(value, partial):
            return self._all([value.func, value.args, value.keywords])
        if isinstance(value, type):
            return self._class(value)
        return self._object(value)

    def _function(self, function: FunctionType) -> Any:
        if is_library(function.__code__.co_filename):
            return function.__module__, function.__qualname__, self._of(enclosed(function), None)
        self.modules.add(function.__module__)
        defaults = (function.__defaults__, function.__kwdefaults__)
        read = (references(function), imported(function), vars(function))
        return self._all([function.__code__, defaults, *read], function)

    def _class(self, kind: type) -> Any:
        if isinstance(kind, enum.EnumType):
            return repr(list(kind))
        if not is_user_module(sys.modules.get(kind.__module__)):
            return kind.__module__, kind.__qualname__
        self.modules.add(kind.__module__)
        held = {n: getattr(m, "fget", getattr(m, "__func__", m)) for n, m in vars(kind).items()}
        kept = {
            n: m
            for n, m in held.items()
            if isinstance(m, FunctionType) or not n.startswith(("__", "_abc_"))
        }
        return self._all([kind.__qualname__, kind.__bases__, kept])

    def _object(self, value: Any) -> Any:
        kind = type(value)
        if hasattr(kind, "__fingerprint__"):
            return value.__fingerprint__()
        ours = kind.__module__.startswith(f"{__package__}.")
        if hasattr(value, "__dict__") and (
            ours or is_user_module(sys.modules.get(kind.__module__))
        ):
            return self._all([kind, vars(value)])
        if hasattr(value, "__wrapped__"):  # as by functools.cache
            return self._of(value.__wrapped__, None)
        try:
            _Pickler(file := io.BytesIO(), self).dump(value)
            return _digest(file.getvalue())
        except Exception:  # nothing can be known of it, so nothing that it decides is reused
            return uuid.uuid4().hex


class _Pickler(pickle.Pickler):
    """For a library's object. It would give only the names of the functions and classes within."""

    def __init__(self, file: io.BytesIO, description: Description) -> None:
        super().__init__(file)
        self.description = description

    def persistent_id(self, part: Any) -> str | None:
        return (
            repr(self.description._of(part, None))
            if isinstance(part, FunctionType | type)
            else None
        )


def fingerprint(*values: Any) -> str:
    return _digest(repr(Description(values).parts).encode())
