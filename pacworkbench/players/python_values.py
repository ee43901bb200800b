"""Genes, memory, notepad and messages for uncompiled controllers, acting as compiled ones do."""

import ctypes
from collections import namedtuple
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..engine.messages import MessageKind


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return value.view(Numbers) if type(value) is np.ndarray else value


def _bare(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, Numbers) else value


def _giving_plain(name: str) -> Callable[..., Any]:
    def method(self: np.ndarray, *arguments: Any, **named: Any) -> Any:
        return _plain(getattr(_bare(self), name)(*arguments, **named))

    return method


class Numbers(np.ndarray):
    """An array whose single numbers are Python's.

    NumPy's own would divide by zero without an error, and add True to True to give True.
    """

    argmax, argmin, dot, take = map(_giving_plain, ("argmax", "argmin", "dot", "take"))

    def __getitem__(self, index: Any) -> Any:
        return _plain(super().__getitem__(index))

    def __array_wrap__(self, array: Any, context: Any = None, scalar: bool = False, /) -> Any:
        return array.item() if scalar else array.view(Numbers)

    def __array_function__(self, function: Any, types: Any, arguments: Any, named: Any) -> Any:
        return _plain(super().__array_function__(function, types, (*map(_bare, arguments),), named))

    def __repr__(self) -> str:
        return repr(_bare(self))


def _field(record: Any, key: Any) -> Any:
    """Compiled code can also reach a field as `record["name"]`."""
    return getattr(record, key) if isinstance(key, str) else tuple.__getitem__(record, key)


class Message(NamedTuple):
    sender: int
    kind: MessageKind
    value: int
    stamp: int

    __getitem__ = _field  # type: ignore[misc]


def named_genes(genes: np.ndarray, kind: np.dtype) -> Any:
    return _genes_class(kind)(*map(_plain, genes.view(kind)[0].item()))


@cache
def _genes_class(kind: Any) -> Any:
    return type("Genes", (namedtuple("Genes", kind.names),), {"__getitem__": _field})


def named_memory(memory: np.ndarray, kind: np.dtype) -> Any:
    return _memory_class(kind).from_buffer(memory)


@cache
def _memory_class(kind: Any) -> Any:
    names = kind.names

    class Memory(ctypes.Structure):
        __slots__ = ()
        _fields_ = [(name, np.ctypeslib.as_ctypes_type(kind[name])) for name in names]

        def __getitem__(self, key: str | int) -> Any:
            return getattr(self, key if isinstance(key, str) else names[key])

        def __setitem__(self, key: str | int, value: Any) -> None:
            setattr(self, key if isinstance(key, str) else names[key], value)

        def __repr__(self) -> str:
            return f"Memory({', '.join(f'{name}={self[name]}' for name in names)})"

    return Memory
