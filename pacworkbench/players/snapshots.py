"""Copies of all the state that uncompiled controllers can reach."""

import copy
import enum
import functools
import io
import pickle
import random
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ..compiler.checked import with_bounds_checks
from ..compiler.references import package_of, undecorated
from ..errors import InputError
from .controller import Behaviour, Controller
from .variables import Reach, Variable

_CODE = FunctionType | type | ModuleType
_GENERATORS = random.Random | np.random.Generator | np.random.RandomState
_GLOBAL_GENERATORS = (random.random.__self__, np.random.rand.__self__)  # type: ignore[attr-defined]
_CACHED = type(functools.cache(print))
# Objects of these packages only hold others, which are judged one by one.
_CONTAINERS = ("builtins", "collections", "functools", "itertools", "numpy", "types")
# Objects of these show or record things, so a game uses the originals.
_OUTPUTS = ("IPython", "ipywidgets", "logging", "matplotlib", "unittest", package_of(__name__))
USE_THE_VIEW = (
    "keep state in view.memory and draw from view.random(), so that a seed fixes the game"
)


def _original(number: int) -> Any:
    """Stands in a pickle for an object that is shared. `Snapshot.copy` gives it its meaning."""


def _reseeded(number: int) -> Any:
    """Stands in a pickle for a random generator."""


def _with_empty_cache(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Log:
    def __init__(self, items: list[Any]) -> None:
        self.items = items


class _Trial(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        return (int, ()) if isinstance(value, _CODE) and value is not int else NotImplemented


class _Pickler(pickle.Pickler):
    """Pickles whatever a game could change. The rest goes into `shared`, and is referred to."""

    def __init__(self, reach: Reach, not_logs: set[int] | None) -> None:
        """Lists with the ids `not_logs` are copied whatever their use; with None, all are."""
        super().__init__(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        self.file, self.reach, self.not_logs = file, reach, not_logs
        self.shared: list[Any] = []
        self._picklable: dict[int, Any] = {}

    def unless_log(self, name: str, value: Any) -> Any:
        allowed = self.not_logs is not None and id(value) not in self.not_logs
        return _Log(value) if allowed and self.reach.is_log(name, value) else value

    def _refer_to(self, value: Any, how: Any = _original) -> Any:
        self.shared.append(value)
        return how, (len(self.shared) - 1,)

    def reducer_override(self, value: Any) -> Any:
        if value is _original or value is _reseeded:
            return NotImplemented
        if isinstance(value, _CODE):
            self.reach.add(value)
            return self._refer_to(value)
        if isinstance(value, _Log):
            return self._refer_to(value.items)
        if isinstance(value, random.SystemRandom):
            raise InputError(f"it draws from the system's generator; {USE_THE_VIEW}")
        if isinstance(value, _GENERATORS):
            return self._refer_to(value, _original if value in _GLOBAL_GENERATORS else _reseeded)
        if isinstance(value, _CACHED) and self.reach.is_users(value.__wrapped__):
            return _with_empty_cache, (value.__wrapped__, value.cache_parameters())
        if undecorated(value) is not value and self.reach.is_users(undecorated(value)):
            self.reach.add(undecorated(value))
            return self._refer_to(with_bounds_checks(value))
        self.reach.add(type(value))
        if self._is_shared(value):
            return self._refer_to(value)
        try:
            parts = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        except Exception:  # each kind of object refuses in its own way
            if isinstance(value, Iterator):
                problem = f"its {type(value).__name__} cannot be started again for each game"
                raise InputError(f"{problem}; {USE_THE_VIEW}") from None
            return self._refer_to(value)
        if self.reach.is_users(type(value)) and len(parts) > 2 and type(parts[2]) is dict:
            state = {name: self.unless_log(name, held) for name, held in parts[2].items()}
            return (*parts[:2], state, *parts[3:])
        return self._refer_to(value) if isinstance(parts, str) else parts

    def _is_shared(self, value: Any) -> bool:
        if isinstance(value, enum.Enum | io.IOBase) or undecorated(value) is not value:
            return True
        if isinstance(value, np.ndarray):
            return not value.flags.writeable
        package = package_of(type(value).__module__)
        if package in _CONTAINERS or isinstance(value, Controller | Behaviour):
            return False
        if self.reach.is_users(type(value)):
            return False
        return package in _OUTPUTS or not self._is_picklable(value)

    def _is_picklable(self, value: Any) -> bool:
        """A library's object is copied whole or not at all, since it may hold a file or a lock."""
        if id(value) not in self._picklable:
            trial = _Trial(io.BytesIO(), pickle.HIGHEST_PROTOCOL)
            try:
                trial.dump(value)
            except Exception:
                return False
            self._picklable |= trial.memo.copy()
        return True


class Snapshot:
    """Some functions, with the values of every variable that they can reach, as they are now."""

    def __init__(self, functions: dict[str, Any], *, keep_logs: bool) -> None:
        owners = (getattr(each, "__self__", each) for each in functions.values())
        self.reach = Reach(package_of(getattr(owner, "__module__", "")) for owner in owners)
        for function in functions.values():
            self.reach.add(function)
        self._not_logs: set[int] | None = set() if keep_logs else None
        while not self._take(functions):
            pass

    def _take(self, functions: dict[str, Any]) -> bool:
        """False if pickling showed more code, or a log that is also read under another name."""
        known = len(self.reach.holders)
        self.variables = self.reach.variables()
        pickler = self._pickled(functions, {each: each.get() for each in self.variables})
        self._data = pickler.file.getvalue()
        self.shared = pickler.shared
        logs = {id(value) for value in self.shared if type(value) is list}
        if logs and self._not_logs is not None and (read := logs & pickler.memo.copy().keys()):
            self._not_logs |= read
            return False
        return len(self.reach.holders) == known

    def _pickled(self, functions: dict[str, Any], values: dict[Variable, Any]) -> _Pickler:
        pickler = _Pickler(self.reach, self._not_logs)
        held = [pickler.unless_log(variable.name, value) for variable, value in values.items()]
        pickler.dump((functions, held))
        return pickler

    def state_of(self, functions: dict[str, Any], values: dict[Variable, Any]) -> bytes:
        """Bytes that change when a copy does."""
        return self._pickled(functions, values).file.getvalue()

    def copy(self, seed: int) -> tuple[dict[str, Any], dict[Variable, Any]]:
        """The functions and the variables' values, with every generator seeded from `seed`."""
        shared, seeds = self.shared, random.Random(f"generators {seed}")
        meanings = {
            _original.__name__: shared.__getitem__,
            _reseeded.__name__: lambda number: _seeded_like(shared[number], seeds.getrandbits(128)),
        }

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                return meanings[name] if module == __name__ else super().find_class(module, name)

        functions, values = Unpickler(io.BytesIO(self._data)).load()
        return functions, dict(zip(self.variables, values, strict=True))


def _seeded_like(generator: Any, seed: int) -> Any:
    if isinstance(generator, np.random.Generator):
        return np.random.Generator(type(generator.bit_generator)(seed))
    if isinstance(generator, np.random.RandomState):
        return np.random.RandomState(np.random.MT19937(seed))
    twin = copy.copy(generator)
    twin.seed(seed)
    return twin
