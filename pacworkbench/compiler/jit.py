"""Compiling with Numba: helpers, cached entry points, and calls by address."""

import functools
import hashlib
import sys
import types as python_types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba import extending
from numba.core import cgutils, event, types

from . import helper_libraries

helper_libraries.install()

F = TypeVar("F", bound=Callable[..., Any])

# Compiled code allocates nothing, so it runs without reference counting.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
INLINED = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}


def compiled(function: F) -> F:
    """Let compiled code call `function`, which stays an ordinary Python function."""
    return extending.register_jitable(**INLINED)(function)


@extending.intrinsic
def seldom(typing_context: Any) -> Any:
    """Call as `seldom()` in a function that few ticks need, to keep it out of their way."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.function.attributes.discard("alwaysinline")
        builder.function.attributes.update(("noinline", "cold"))

    return types.void(), generate


@functools.cache
def address_of(entry: Any) -> int:
    """Where `call_at` finds an entry point."""
    (result,) = entry.overloads.values()
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


def without_dispatch(entry: Any) -> Callable[..., Any]:
    """An entry point to call from Python. Numba's choice of a signature would double the cost."""
    (result,) = entry.overloads.values()
    return result.entry_point


@extending.intrinsic
def call_at(typing_context: Any, address: Any, record: Any) -> Any:
    """Call an entry point that takes one record and returns nothing. Its exceptions pass on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        convention = context.call_conv
        kind = convention.get_function_type(types.void, [record]).as_pointer()
        function = builder.inttoptr(arguments[0], kind)
        status, _ = convention.call_function(builder, function, types.void, [record], arguments[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)

    return types.void(types.intp, record), generate


@extending.intrinsic
def call_python(typing_context: Any, function_id: Any, number: Any) -> Any:
    """Call a Python function from one whole number to another. Its exceptions pass on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        argument = python.long_from_longlong(arguments[1])
        function = builder.inttoptr(arguments[0], python.pyobj)
        result = python.call_function_objargs(function, [argument])
        python.decref(argument)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        value = python.long_as_longlong(result)
        python.decref(result)
        python.gil_release(lock)
        return value

    return types.int64(types.intp, types.int64), generate


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _source_digest() -> str:
    """A digest of the source that compiled code may depend on."""
    package = Path(__file__).parents[1]
    never_compiled = {"display", "evolution", "explore", "ga", "published", "runs", "storage"}
    files = [f for f in package.glob("*/*.py") if f.parent.name not in never_compiled]
    return digest(b"".join(file.read_bytes() for file in sorted(files)))


# Taken on import: files edited later are not the code that this process would compile.
SOURCE_DIGEST = _source_digest()


class _Announcer(event.Listener):
    """Says that a wait is due to compilation; loading from the cache says nothing."""

    said: set[str] = set()

    def __init__(self, what: str, is_cached: bool) -> None:
        self.what, self.is_cached = what, is_cached

    def on_start(self, event: Any) -> None:
        if self.what and self.what not in self.said:
            note = " (first use only)" if self.is_cached else ""
            print(f"pacworkbench: compiling {self.what}{note} ...", file=sys.stderr, flush=True)
        if self.is_cached:  # a user's function is announced again after each edit
            self.said.add(self.what)
        self.what = ""

    def on_end(self, event: Any) -> None:
        pass


def entry_point(
    function: Any, signature: Any, what: str, home: str, variant: object = "", nogil: bool = True
) -> Any:
    """Compile `function`, or load it from the cache if `home`, its logic's module, is ours.

    Numba's cache misses edits to callees in other files. It names its files after the
    function, so the source digest goes into that name, with whatever tells variants apart.
    """
    key = digest(f"{what}{home}{variant}{numba.config.BOUNDSCHECK}{numba.config.OPT}".encode())
    function = python_types.FunctionType(
        function.__code__, function.__globals__, closure=function.__closure__
    )
    function.__qualname__ = f"{function.__name__}_{key}_{SOURCE_DIGEST}"
    ours = home.startswith("pacworkbench.")
    with event.install_listener("numba:compile", _Announcer(what, ours)):
        return numba.njit(signature, cache=ours, nogil=nogil, no_cfunc_wrapper=True, **_OPTIONS)(
            function
        )
