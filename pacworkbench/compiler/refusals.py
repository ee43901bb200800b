"""What would compile, but mean something else than it does in Python."""

import operator
from typing import Any

import numpy as np
from numba.core import ir, types

from . import sequences

_AS_ARRAY = (
    "Cannot treat legal_moves or inbox as an array, since it is a tuple in Python; "
    "loop over it, or use np.asarray(view.legal_moves)"
)
_WITHOUT_IDENTITY = types.Number | types.IntEnumMember | types.BaseTuple


def refusal(statement: Any, kinds: dict[str, Any]) -> str | None:
    """Why a statement is refused, given the types of its function's variables."""
    if sequences.misused(statement, kinds):
        return _AS_ARRAY
    if isinstance(statement, ir.SetAttr):
        return _of_store(kinds[statement.target.name], statement.attr, kinds[statement.value.name])
    if isinstance(statement, ir.StaticSetItem) and isinstance(statement.index, str):
        return _of_store(kinds[statement.target.name], statement.index, kinds[statement.value.name])
    if isinstance(statement, ir.Assign) and isinstance(statement.value, ir.Expr):
        return _of_expression(statement.value, kinds)
    return None


def _of_store(record: Any, field: str, value: Any) -> str | None:
    if not isinstance(record, types.Record):
        return None
    if tuple(record.fields) == ("sender", "kind", "value", "stamp"):
        return "Cannot change a message"
    if isinstance(record.typeof(field), types.Integer) and isinstance(value, types.Float):
        return f"Cannot keep a float in {field}; declare it as 0.0, not 0"
    return None


def _of_expression(expression: Any, kinds: dict[str, Any]) -> str | None:
    operands = [kinds[variable.name] for variable in expression.list_vars()]
    if expression.op == "call":
        return _of_call(kinds[expression.func.name], operands)
    if expression.op == "getattr" and expression.attr == "maze" and sequences.is_view(operands[0]):
        return "Cannot read view.maze; use view.position, view.neighbour and view.distance"
    function = expression.fn if expression.op in ("unary", "binop") else None
    if function is operator.invert and isinstance(operands[0], types.Boolean):
        return "Cannot use ~ on True or False, since Python makes that -2 or -1; use `not`"
    by_identity = function in (operator.is_, operator.is_not)
    if by_identity and all(isinstance(kind, _WITHOUT_IDENTITY) for kind in operands):
        return "Cannot compare numbers with `is`; use =="
    return None


def _of_call(callee: Any, operands: list[Any]) -> str | None:
    function: Any = getattr(callee, "typing_key", None)
    if function is np.lib.stride_tricks.as_strided:
        return "Cannot check the indices of as_strided; use slices"
    if function in (operator.getitem, operator.setitem):
        return "Cannot check this index; write it in [brackets]"
    if function is pow:
        return "Cannot check pow(); use **"
    asks_view = isinstance(callee, types.BoundFunction) and sequences.is_view(callee.this)
    has_float = any(isinstance(kind, types.Float) for kind in operands)
    if asks_view and has_float and function[-1] != "chance":
        return "Cannot give the view a float here; it takes whole numbers"
    return None
