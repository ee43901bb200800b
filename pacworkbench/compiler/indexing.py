"""Checks for the ways of indexing an array that Numba's own bounds checks leave out."""

import operator
from typing import Any

import numpy as np
from numba import extending
from numba.core import ir, types, typing

from .arithmetic import CheckedArithmetic


@extending.register_jitable
def _check_indices(indices: Any, size: int) -> None:
    for index in np.asarray(indices).flat:
        if not -size <= index < size:
            raise IndexError("index is out of bounds")


def _before_take(array: Any, indices: Any, axis: Any = None) -> None:
    _check_indices(indices, array.size if axis is None else array.shape[axis])


def _before_delete(array: Any, indices: Any) -> None:
    _check_indices(indices, np.asarray(array).size)


def _before_bincount(array: Any, weights: Any = None, minlength: Any = 0) -> None:
    if (np.asarray(array) < 0).any():
        raise ValueError("bincount takes no negative numbers")


def _flat_index(flat: Any, index: int) -> int:
    if not -len(flat) <= index < len(flat):
        raise IndexError("index is out of bounds")
    return index + len(flat) if index < 0 else index


def _check_mask(array: Any, mask: Any, axis: int) -> None:
    for within in range(mask.ndim):
        if mask.shape[within] != array.shape[axis + within]:
            raise IndexError("a boolean index does not match the array's shape")


def _check_in_place(array: Any, other: Any) -> None:
    for back in range(1, other.ndim + 1):
        if other.shape[-back] != 1 and other.shape[-back] != array.shape[-back]:
            raise ValueError("these arrays' shapes do not match")


_CHECKS: dict[Any, Any] = {
    np.take: _before_take,
    np.take_along_axis: _before_take,
    np.delete: _before_delete,
    np.bincount: _before_bincount,
}


def _is_mask(kind: Any) -> bool:
    return isinstance(kind, types.Array) and kind.dtype == types.bool_


class CheckedIndexing(CheckedArithmetic):
    def _run(self, function: Any, gives: Any, kinds: Any, values: Any) -> Any:
        signature = typing.signature(gives, *kinds)
        return self.context.compile_internal(self.builder, function, signature, values)

    def lower_getitem(self, kind: Any, expression: Any, array: Any, index: Any, sig: Any) -> Any:
        if isinstance(sig.args[0], types.NumpyFlatType):
            item = self._on_flat(operator.getitem, sig, array, index)
            return self.context.cast(self.builder, item, sig.return_type, kind)
        self._check_masks(array, index)
        return super().lower_getitem(kind, expression, array, index, sig)

    def lower_setitem(self, array: Any, index: Any, value: Any, sig: Any) -> Any:
        if isinstance(sig.args[0], types.NumpyFlatType):
            return self._on_flat(operator.setitem, sig, array, index, value)
        self._check_masks(array, index)
        holds_whole = isinstance(getattr(sig.args[0], "dtype", None), types.Integer)
        if holds_whole and isinstance(self.typeof(value.name), types.Float):
            self.require_whole(self.load_as(value, types.float64))
        return super().lower_setitem(array, index, value, sig)

    def _on_flat(self, function: Any, signature: Any, *operands: Any) -> Any:
        values = list(map(self.load_as, operands, signature.args))
        values[1] = self._run(_flat_index, signature.args[1], signature.args[:2], values[:2])
        return self.context.get_function(function, signature)(self.builder, values)

    def _check_masks(self, array: Any, index: Any) -> None:
        kind = self.typeof(array.name)
        index_kind = self.typeof(index.name)
        several = isinstance(index_kind, types.BaseTuple)
        parts = list(index_kind) if several else [index_kind]
        if not isinstance(kind, types.Array) or not any(map(_is_mask, parts)):
            return
        widths = [part.ndim if _is_mask(part) else int(part != types.none) for part in parts]
        if types.ellipsis in parts:
            widths[parts.index(types.ellipsis)] += kind.ndim - sum(widths)
        for place, part in enumerate(parts):
            if _is_mask(part):
                mask = self.loadvar(index.name)
                mask = self.builder.extract_value(mask, place) if several else mask
                axis = self.context.get_constant(types.intp, sum(widths[:place]))
                values = (self.loadvar(array.name), mask, axis)
                self._run(_check_mask, types.void, (kind, part, types.intp), values)

    def lower_expr(self, kind: Any, expression: ir.Expr) -> Any:
        if expression.op == "inplace_binop":
            names = (expression.lhs.name, expression.rhs.name)
            kinds = list(map(self.typeof, names))
            if all(isinstance(each, types.Array) for each in kinds):
                self._run(_check_in_place, types.void, kinds, list(map(self.loadvar, names)))
        return super().lower_expr(kind, expression)

    def lower_call(self, kind: Any, expression: Any) -> Any:
        callee = self.typeof(expression.func.name)
        signature = self.fndesc.calltypes[expression]
        function: Any = getattr(callee, "typing_key", None)
        kinds = list(signature.args)
        is_method = isinstance(callee, types.BoundFunction) and function[-1:] == ("take",)
        if check := _before_take if is_method else _CHECKS.get(function):
            call = (expression.args, expression.vararg, expression.kws)
            values = list(self.fold_call_args(callee, signature, *call))
            if is_method:
                kinds = [callee.this, *kinds]
                values = [self.loadvar(expression.func.name), *values]
            if not isinstance(kinds[1], types.SliceType):
                self._run(check, types.void, kinds, values)
        return super().lower_call(kind, expression)
