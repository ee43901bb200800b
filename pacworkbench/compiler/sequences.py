"""`legal_moves` and `inbox` are tuples in Python, and arrays in compiled code.

Users' code gets them as a type of their own, which may do only what a tuple and an array do alike.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import extending
from numba.core import ir, types
from numba.core.datamodel import models

ATTRIBUTES = ("legal_moves", "inbox")


class Sequence(types.Array):
    def __init__(self, dtype: Any, layout: str) -> None:
        super().__init__(dtype, 1, layout, readonly=True, name=f"sequence({dtype}, {layout})")

    def copy(self, **changes: Any) -> Any:
        """A slice is a sequence too, and a new array is not."""
        array = super().copy(**changes)
        return array if array.mutable or array.ndim != 1 else Sequence(array.dtype, array.layout)

    def unify(self, context: Any, other: Any) -> Any:
        if isinstance(other, Sequence) and other.dtype == self.dtype:
            return Sequence(self.dtype, "A")
        return None


extending.register_model(Sequence)(models.ArrayModel)


@extending.intrinsic
def as_sequence(typing_context: Any, owner: Any, value: Any) -> Any:
    """The value of one of `ATTRIBUTES`. Unless its owner is a view, it stays as it is."""
    kind = Sequence(value.dtype, value.layout) if is_view(owner) else value

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if context.enable_nrt:
            context.nrt.incref(builder, value, arguments[1])
        return arguments[1]

    return kind(owner, value), generate


def is_view(kind: Any) -> bool:
    return type(kind).__name__ == "ViewType"


def truth(value: Any) -> bool:
    return bool(value)


@extending.overload(truth)
def _truth_by_type(value: Any) -> Any:
    def has_items(value: Any) -> Any:
        return len(value) > 0

    def is_true(value: Any) -> Any:
        return bool(value)

    return has_items if isinstance(value, Sequence) else is_true


def contains(items: Any, item: Any) -> bool:
    return item in items


@extending.overload(contains)
def _contains_by_type(items: Any, item: Any) -> Any:
    def number_in(items: Any, item: Any) -> Any:
        found = False
        for each in items:  # a GPU has no `in` for arrays
            found |= each == item + 0
        return found

    def item_in(items: Any, item: Any) -> Any:
        return item in items

    is_row = isinstance(items, types.Array) and items.ndim == 1
    is_whole = isinstance(item, types.IntEnumMember | types.Integer)
    if isinstance(item, types.IntEnumMember) and isinstance(items, types.Array) and not is_row:
        return lambda items, item: item + 0 in items
    return number_in if is_row and is_whole else item_in


def as_array(items: Any, dtype: Any = None) -> np.ndarray:
    return np.asarray(items, dtype)


@extending.overload(as_array)
def _as_array_by_type(items: Any, dtype: Any = None) -> Any:
    def of_a_copy(items: Any, dtype: Any = None) -> Any:
        return np.asarray(items.copy(), dtype)

    return of_a_copy if isinstance(items, Sequence) else as_array


def misused(statement: Any, kinds: dict[str, Any]) -> bool:
    """Whether a statement uses a sequence as only an array can be used."""
    return any(isinstance(kinds[used.name], Sequence) for used in _as_arrays(statement, kinds))


def _as_arrays(statement: Any, kinds: dict[str, Any]) -> Iterator[ir.Var]:
    """The variables that mean something else here as an array than as a tuple."""
    if isinstance(statement, ir.SetItem):
        yield statement.index
    if not isinstance(statement, ir.Assign):
        return
    value = statement.value
    if isinstance(value, ir.Var) or getattr(value, "op", "") == "phi":
        if not isinstance(kinds[statement.target.name], Sequence | types.Optional):
            yield from [value] if isinstance(value, ir.Var) else value.list_vars()
    elif isinstance(value, ir.Expr):
        yield from _array_operands(value, kinds)


def _array_operands(expression: Any, kinds: dict[str, Any]) -> list[ir.Var]:
    if expression.op in ("binop", "inplace_binop", "unary", "getattr"):
        is_none_test = any(kinds[used.name] == types.none for used in expression.list_vars())
        return [] if is_none_test else expression.list_vars()
    if expression.op == "getitem":
        plain = types.Integer | types.IntEnumMember | types.SliceType
        return [] if isinstance(kinds[expression.index.name], plain) else expression.list_vars()
    if expression.op == "static_getitem" and not isinstance(expression.index, int | slice):
        return [expression.value]
    if expression.op == "call":
        function = getattr(kinds[expression.func.name], "typing_key", None)
        if function in (abs, int, float, round):
            return expression.args
        if function is contains:
            return expression.args[1:]
    return []
