"""Records declared as annotated classes, and reaching them by address from compiled code."""

import dataclasses
import functools
import inspect
from typing import Any, get_args

import numba
import numpy as np
from numba import extending
from numba.core import cgutils, types


@dataclasses.dataclass(frozen=True)
class Scaled:
    """A length in a record that grows with the scale of its mazes."""

    length: int
    power: int = 1

    def at(self, scale: int) -> int:
        return self.length * scale**self.power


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
        fields = [(name, layout(get_args(hint)[1], scale)) for name, hint in hints]
        spare = -np.dtype(fields, align=True).itemsize % getattr(kind, "SIZE_MULTIPLE", 1)
        return np.dtype(fields + [("padding", np.dtype(("u1", spare)))] * (spare > 0), align=True)
    return np.dtype(kind)


def numba_type(kind: Any, scale: int = 1) -> Any:
    return numba.from_dtype(layout(kind, scale))


def span_of(array: np.ndarray) -> tuple[int, int]:
    """The value for a `Span` field. The caller keeps the array alive."""
    return array.ctypes.data, len(array)


def copied(records: np.ndarray) -> np.ndarray:
    """As whole records. NumPy's own copy goes field by field."""
    return records.view(f"V{records.itemsize}").copy().view(records.dtype)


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
