"""Everything the package needs from Numba: helpers, records, classes and cached entry points."""

import dataclasses
import functools
import hashlib
import inspect
import sys
import types as python_types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import numba
import numpy as np
from numba import extending
from numba.core import cgutils, event, types
from numba.core.typing import templates

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

# Compiled code allocates nothing, so it runs without reference counting.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_INLINED = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}


def compiled(function: F) -> F:
    """Let compiled code call `function`, which stays an ordinary Python function."""
    return extending.register_jitable(**_INLINED)(function)


@dataclasses.dataclass(frozen=True)
class Scaled:
    """A length in a record that grows with the scale of its mazes."""

    length: int

    def at(self, scale: int) -> int:
        return self.length * scale


@dataclasses.dataclass(frozen=True)
class Span:
    """A field that holds the address and length of a flat array kept elsewhere."""

    element: Any


_SPAN_ELEMENTS: dict[str, np.dtype] = {}  # by the name of a span's second field


@functools.cache
def layout(kind: Any, scale: int = 1) -> np.dtype:
    """The structured dtype of a class whose fields are `Annotated[python type, kind]`.

    A kind is a dtype's name, such a class, a `Span`, or a tuple of a kind and its lengths.
    Numba passes a record as one pointer. The class itself is never instantiated.
    """
    if isinstance(kind, tuple):
        shape = [n.at(scale) if isinstance(n, Scaled) else n for n in kind[1:]]
        return np.dtype((layout(kind[0], scale), tuple(shape)))
    if isinstance(kind, Span):
        length = f"length_{getattr(kind.element, '__name__', kind.element)}_{scale}"
        _SPAN_ELEMENTS[length] = layout(kind.element, scale)
        return np.dtype([("address", "i8"), (length, "i8")], align=True)
    if isinstance(kind, type):
        hints = inspect.get_annotations(kind).items()
        return np.dtype(
            [(name, layout(get_args(hint)[1], scale)) for name, hint in hints], align=True
        )
    return np.dtype(kind)


def numba_type(kind: Any, scale: int = 1) -> Any:
    return numba.from_dtype(layout(kind, scale))


def span_of(array: np.ndarray) -> tuple[int, int]:
    """The value for a `Span` field. The caller keeps the array alive."""
    return array.__array_interface__["data"][0], len(array)


@extending.intrinsic
def copy_record(typing_context: Any, target: Any, source: Any) -> Any:
    """Call as `copy_record(target, source)`. Numba's own assignment copies byte by byte."""

    def generate(context: Any, builder: Any, signature: Any, records: Any) -> None:
        cgutils.raw_memcpy(builder, *records, cgutils.intp_t(1), target.size)

    return (types.void(target, source), generate) if target == source else None


@extending.intrinsic
def spanned(typing_context: Any, span: Any) -> Any:
    """The array that a `Span` field stands for."""
    kind = types.Array(numba.from_dtype(_SPAN_ELEMENTS[list(span.fields)[1]]), 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        fields = builder.bitcast(arguments[0], cgutils.intp_t.as_pointer())
        address, length = (builder.load(cgutils.gep(builder, fields, n)) for n in range(2))
        element = context.get_data_type(kind.dtype)
        size = cgutils.intp_t(context.get_abi_sizeof(element))
        array = context.make_array(kind)(context, builder)
        data = builder.inttoptr(address, element.as_pointer())
        context.populate_array(
            array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return kind(span), generate


@extending.intrinsic
def record_at(typing_context: Any, address: Any, dtype: Any) -> Any:
    """The record of a constant dtype that lies at an address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(dtype.dtype))

    return dtype.dtype(types.intp, dtype), generate


@extending.intrinsic
def as_record(typing_context: Any, array: Any, dtype: Any) -> Any:
    """An array's bytes as one record of a constant dtype."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        return builder.bitcast(data, context.get_value_type(dtype.dtype))

    return dtype.dtype(array, dtype), generate


def address_of(entry: Any) -> int:
    """Where `call_at` finds an entry point."""
    (result,) = entry.overloads.values()
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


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


class _Instance(types.Type):
    """The Numba type of a `compiled_class`."""

    def __init__(self, cls: type, members: tuple[tuple[str, types.Type], ...]) -> None:
        self.members = members
        super().__init__(f"{cls.__qualname__}_{_digest(repr(members).encode())}")


class ArrayProperty(property):
    """A `compiled_class`'s property that gives an array. Its function returns `(array,)`.

    Without reference counting a call may not return a bare array. Numba's own inliner is no way
    round that: it drops stores such as `view.notepad[0, node] += 1` as dead code.
    """

    def __init__(self, boxed: Callable[[Any], tuple[Any]]) -> None:
        super().__init__(lambda instance: boxed(instance)[0])
        self.boxed, self.__doc__ = boxed, boxed.__doc__


def _add_array_attribute(kind: Any, name: str, boxed: Any) -> None:
    hidden = f"boxed_{name}"
    extending.overload_attribute(kind, hidden, jit_options=_INLINED)(_always(boxed))

    @templates.infer_getattr
    class Typing(templates.AttributeTemplate):
        key = kind

        def generic_resolve(self, instance: Any, attribute: str) -> Any:
            return self.context.resolve_getattr(instance, hidden)[0] if attribute == name else None

    @extending.lower_getattr(kind, name)
    def unbox(context: Any, builder: Any, instance: Any, value: Any) -> Any:
        box = context.get_getattr(instance, hidden)(context, builder, instance, value, hidden)
        return builder.extract_value(box, 0)


def compiled_class(cls: C) -> C:
    """Let compiled code build a dataclass and use its methods and properties, at no cost."""
    # Numba's structs cannot have private members.
    members = {field.name: f"member_{field.name}" for field in dataclasses.fields(cls)}
    kind: Any = type(f"{cls.__name__}Type", (_Instance,), {"__module__": __name__})
    globals()[kind.__name__] = kind  # the cache finds types by name

    @extending.register_model(kind)
    class Model(extending.models.StructModel):
        def __init__(self, manager: Any, instance: _Instance) -> None:
            super().__init__(manager, instance, instance.members)

        # Returned as it is: by default Numba would copy the records that it points to.
        def get_return_type(self) -> Any:
            return self.get_value_type()

        def as_return(self, builder: Any, value: Any) -> Any:
            return value

        from_return = as_return

        def traverse(self, builder: Any) -> list[Any]:
            return []  # it only borrows its arrays, even in code that counts references

    @extending.type_callable(cls)
    def type_constructor(context: Any) -> Callable[..., types.Type]:
        def typer(*values: types.Type) -> types.Type:
            held = zip(members.values(), map(types.unliteral, values), strict=True)
            return kind(cls, tuple(held))

        typer.pysig = inspect.signature(cls)  # type: ignore[attr-defined]
        return typer

    @extending.lower_builtin(cls, types.VarArg(types.Any))
    def construct(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        instance = cgutils.create_struct_proxy(signature.return_type)(context, builder)
        for name, value in zip(members.values(), values, strict=True):
            setattr(instance, name, value)
        return instance._getvalue()

    for name, held_as in members.items():
        extending.make_attribute_wrapper(kind, held_as, name)
    for name, member in vars(cls).items():
        if isinstance(member, ArrayProperty):
            _add_array_attribute(kind, name, member.boxed)
        elif isinstance(member, property):
            extending.overload_attribute(kind, name, jit_options=_INLINED)(_always(member.fget))
        elif inspect.isfunction(member) and not name.startswith("__"):
            extending.overload_method(kind, name, jit_options=_INLINED)(_always(member))
    return cls


def _always(function: Any) -> Callable[..., Any]:
    def implementation(*args: Any, **kwargs: Any) -> Any:
        return function

    implementation.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return implementation


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _source_digest() -> str:
    """A digest of the source that compiled code may depend on."""
    package = Path(__file__).parents[1]
    never_compiled = {"display", "explore", "ga", "studies"}
    files = [f for f in package.glob("*/*.py") if f.parent.name not in never_compiled]
    return _digest(b"".join(file.read_bytes() for file in sorted(files)))


# Taken on import: files edited later are not the code that this process would compile.
SOURCE_DIGEST = _source_digest()


class _Announcer(event.Listener):
    """Says that a wait is due to compilation; loading from the cache says nothing."""

    said: set[str] = set()

    def __init__(self, what: str) -> None:
        self.what = what

    def on_start(self, event: Any) -> None:
        if self.what and self.what not in self.said:
            sys.stderr.write(f"pacworkbench: compiling {self.what} (first use only) ...\n")
        self.said.add(self.what)

    def on_end(self, event: Any) -> None:
        pass


def entry_point(
    function: Any, signature: Any, what: str, home: str, variant: object = "", nogil: bool = True
) -> Any:
    """Compile `function`, or load it from the cache if `home`, its logic's module, is ours.

    Numba's cache misses edits to callees in other files. It names its files after the
    function, so the source digest goes into that name, with whatever tells variants apart.
    """
    key = _digest(f"{what}{variant}{numba.config.BOUNDSCHECK}".encode())
    function = python_types.FunctionType(
        function.__code__, function.__globals__, closure=function.__closure__
    )
    function.__qualname__ = f"{function.__name__}_{key}_{SOURCE_DIGEST}"
    ours = home.startswith("pacworkbench.")
    with event.install_listener("numba:compile", _Announcer(what)):
        return numba.njit(signature, cache=ours, nogil=nogil, no_cfunc_wrapper=True, **_OPTIONS)(
            function
        )
