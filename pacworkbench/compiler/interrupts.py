"""Letting Ctrl-C reach a user's controller that never returns.

A thread counts a beat five times a second. A compiled loop that sees a new beat calls into Python,
which raises KeyboardInterrupt on the main thread, and `Stopped` on one whose caller has given up.
"""

import ctypes
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numba.core import cgutils, types

from ..progress import Stopped, check_stop, scope
from .jit import call_python, seldom

_BEAT_SECONDS = 0.2
_BEATS = np.zeros(1, np.intp)
_IN_PYTHON: dict[int, np.ndarray] = {}  # the stop flags of threads that run uncompiled controllers
_RAISING = threading.Lock()


def _raise_in(thread: int, kind: type | None) -> None:
    """None withdraws an exception that has not arrived yet."""
    exception = ctypes.py_object(kind) if kind else None
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)


def _beat() -> None:
    while True:
        time.sleep(_BEAT_SECONDS)
        _BEATS[0] += 1
        with _RAISING:
            for thread in [thread for thread, stop in _IN_PYTHON.items() if stop[0]]:
                del _IN_PYTHON[thread]
                _raise_in(thread, Stopped)


@cache
def _beat_in(process: int) -> None:
    threading.Thread(target=_beat, name="pacworkbench interrupts", daemon=True).start()


def start_beating() -> None:
    """Call before a user's controller plays. A forked process needs a thread of its own."""
    _beat_in(os.getpid())


@contextmanager
def interruptible() -> Iterator[None]:
    """Lets uncompiled code on a pool's thread be stopped. Only the main thread hears Ctrl-C."""
    if scope.stop is None:
        yield
        return
    thread = threading.get_ident()
    with _RAISING:
        _IN_PYTHON[thread] = scope.stop
    try:
        yield
    finally:
        with _RAISING:
            _IN_PYTHON.pop(thread, None)
            _raise_in(thread, None)


def _listen(_: int) -> int:
    check_stop()
    return 0


_LISTENER = id(_listen)


def _call_listener() -> None:
    seldom()
    call_python(_LISTENER, 0)


class Listener:
    """Emits the check for one compiled function. Make it where that function begins."""

    def __init__(self, context: Any, builder: Any) -> None:
        self._context, self._builder = context, builder
        self._seen = cgutils.alloca_once_value(builder, self._beats())

    def _beats(self) -> Any:
        address = cgutils.intp_t(_BEATS.ctypes.data)
        pointer = self._builder.inttoptr(address, cgutils.intp_t.as_pointer())
        return self._builder.load_atomic(pointer, "monotonic", _BEATS.itemsize)

    def listen(self) -> None:
        builder, beats = self._builder, self._beats()
        with cgutils.if_unlikely(
            builder, builder.icmp_signed("!=", beats, builder.load(self._seen))
        ):
            builder.store(beats, self._seen)
            self._context.compile_internal(builder, _call_listener, types.void(), [])
