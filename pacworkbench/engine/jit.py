"""Everything the package needs from Numba: helpers, records, classes and cached entry points."""

import dataclasses
import hashlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import numba
import numpy as np
from numba import extending
from numba.core import cgutils, event, types

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

# Compiled code allocates nothing, so it runs without reference counting.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_INLINED = {**_OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}
# A call may return an array only with reference counting, so Numba inlines properties itself.
_PROPERTY = {"inline": "always", "jit_options": {"_nrt": True}}


def compiled(function: F) -> F:
    """Let compiled code call `function`, which stays an ordinary Python function."""
    return extending.register_jitable(**_INLINED)(function)


def layout(record: type) -> np.dtype:
    """The structured dtype of a class whose fields are `Annotated[python type, dtype]`.

    Numba passes such a record as one pointer. The class itself is never instantiated.
    """
    fields = inspect.get_annotations(record)
    return np.dtype([(name, get_args(hint)[1]) for name, hint in fields.items()], align=True)


@extending.intrinsic
def copy_record(typing_context: Any, target: Any, source: Any) -> Any:
    """Call as `copy_record(target, source)`. Numba's own assignment copies byte by byte."""

    def generate(context: Any, builder: Any, signature: Any, records: Any) -> None:
        cgutils.raw_memcpy(builder, *records, cgutils.intp_t(1), target.size)

    return (types.void(target, source), generate) if target == source else None


def span_type(dtype: Any) -> Any:
    """A flat array as its address and length, for a call that is not inlined.

    That is two arguments, where an array is seven. Make one with `span`; `spanned` undoes it.
    """
    return types.Tuple([types.CPointer(numba.from_dtype(np.dtype(dtype))), types.intp])


@extending.intrinsic
def span(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        held = context.make_array(array)(context, builder, arguments[0])
        return context.make_tuple(builder, signature.return_type, [held.data, held.nitems])

    return types.Tuple([types.CPointer(array.dtype), types.intp])(array), generate


@extending.intrinsic
def spanned(typing_context: Any, span: Any) -> Any:
    kind = types.Array(span[0].dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, length = cgutils.unpack_tuple(builder, arguments[0])
        size = cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        array = context.make_array(kind)(context, builder)
        context.populate_array(
            array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    return kind(span), generate


class _Instance(types.Type):
    """The Numba type of a `compiled_class`."""

    def __init__(self, cls: type, members: tuple[tuple[str, types.Type], ...]) -> None:
        self.members = members
        super().__init__(f"{cls.__qualname__}_{_digest(repr(members).encode())}")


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
        if isinstance(member, property):
            extending.overload_attribute(kind, name, **_PROPERTY)(_always(member.fget))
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
_SOURCE_DIGEST = _source_digest()


class _Announcer(event.Listener):
    """Says that a wait is due to compilation; loading from the cache says nothing."""

    def __init__(self, what: str) -> None:
        self.message = f"pacworkbench: compiling {what} (first use only) ...\n"

    def on_start(self, event: Any) -> None:
        sys.stderr.write(self.message)
        self.message = ""

    def on_end(self, event: Any) -> None:
        pass


def entry_point(function: Any, signature: Any, what: str, home: str) -> Any:
    """Compile `function`, or load it from the cache if `home`, its logic's module, is ours.

    Numba's cache misses edits to callees in other files. It names its files after the
    function, so the source digest goes into that name.
    """
    function.__qualname__ = f"{function.__name__}_{_digest(what.encode())}_{_SOURCE_DIGEST}"
    ours = home.startswith("pacworkbench.")
    with event.install_listener("numba:compile", _Announcer(what)):
        return numba.njit(signature, cache=ours, nogil=True, **_OPTIONS)(function)
