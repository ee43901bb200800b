"""Arithmetic that gives Python's answer or raises, where Numba's would give another in silence."""

import math
import operator
from collections import defaultdict
from typing import Any

from numba.core import cgutils, ir, types

_Lower: Any = object  # so that a type checker allows the methods of the other base
_WHOLE = types.Integer | types.IntEnumMember | types.Boolean
_NUMBER = _WHOLE | types.Float
_OVERFLOWING = {operator.add: "sadd", operator.sub: "ssub", operator.mul: "smul"}
# The low bits of these results depend only on the low bits of their operands.
_MODULAR = (*_OVERFLOWING, operator.xor, operator.or_, operator.and_)
_TO_WHOLE = (int, round, math.floor, math.ceil, math.trunc)
_TOO_LARGE = (
    "this integer needs more than 64 bits; use a float, mask it with &, or set compiled=False"
)


def _operator(expression: Any) -> Any:
    """Of a binary expression; that of `a += b` is that of `a + b`."""
    names = {"binop": "fn", "inplace_binop": "immutable_fn"}
    kind = getattr(expression, "op", None)
    return getattr(expression, names[kind]) if kind in names else None


class CheckedArithmetic(_Lower):
    """Goes before Numba's lowering, for the CPU or for a GPU, among a class's bases."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self._readers: dict[str, list[Any]] = defaultdict(list)  # statements, by variable
        for block in self.blocks.values():
            for statement in block.body:
                read = statement.list_vars()[: -1 if isinstance(statement, ir.Assign) else None]
                for variable in read:
                    self._readers[variable.name].append(statement)

    def lower_assign(self, kind: Any, statement: Any) -> Any:
        self._target = statement.target.name
        return super().lower_assign(kind, statement)

    def fail_if(self, condition: Any, error: type, problem: str) -> None:
        with cgutils.if_unlikely(self.builder, condition):
            self.return_exception(error, (f"line {self.loc.line}: {problem}",), self.loc)

    def load_as(self, variable: Any, kind: Any) -> Any:
        value = self.loadvar(variable.name)
        return self.context.cast(self.builder, value, self.typeof(variable.name), kind)

    def _all(self, variables: Any, kind: Any) -> bool:
        return all(isinstance(self.typeof(variable.name), kind) for variable in variables)

    def lower_binop(self, kind: Any, expression: Any, function: Any) -> Any:
        operands, gives = (expression.lhs, expression.rhs), self.fndesc.calltypes[expression]
        result = None
        if self._all(operands, _WHOLE) and gives.return_type == types.int64:
            result = self._whole(function, *(self.load_as(x, types.int64) for x in operands))
        elif function is operator.pow and self._all(operands, _NUMBER):
            result = self._power(operands, gives.return_type)
        if result is None:
            return super().lower_binop(kind, expression, function)
        return self.context.cast(self.builder, result, gives.return_type, kind)

    def _whole(self, function: Any, left: Any, right: Any) -> Any:
        """The result, or None to leave it to Numba once the operands are checked."""
        builder, number = self.builder, left.type
        if function in _OVERFLOWING and not self._is_masked(self._target):
            pair = getattr(builder, f"{_OVERFLOWING[function]}_with_overflow")(left, right)
            self.fail_if(builder.extract_value(pair, 1), OverflowError, _TOO_LARGE)
            return builder.extract_value(pair, 0)
        if function in (operator.lshift, operator.rshift):
            return self._shift(function, left, right)
        if function is operator.pow:
            negative = builder.icmp_signed("<", right, number(0))
            self.fail_if(negative, ValueError, "a negative power needs a float, as in 2.0 ** -1")
            real = (
                builder.sitofp(x, self.context.get_value_type(types.float64)) for x in (left, right)
            )
            self.require_whole(self._real_power(*real))
        return None

    def _shift(self, function: Any, value: Any, count: Any) -> Any:
        builder, number = self.builder, value.type
        self.fail_if(builder.icmp_signed("<", count, number(0)), ValueError, "negative shift count")
        too_far = builder.icmp_signed(">", count, number(63))
        count = builder.select(too_far, number(63), count)
        if function is operator.rshift:
            return builder.ashr(value, count)
        shifted = builder.select(too_far, number(0), builder.shl(value, count))
        if not self._is_masked(self._target):
            lost = builder.icmp_signed("!=", builder.ashr(shifted, count), value)
            self.fail_if(lost, OverflowError, _TOO_LARGE)
        return shifted

    def _is_masked(self, name: str, within: tuple[str, ...] = ()) -> bool:
        """Whether only a variable's low bits are ever used, as in a hash, so that it may wrap."""
        readers = [each for each in self._readers[name] if not isinstance(each, ir.Del)]
        for statement in [] if name in within else readers:
            if not isinstance(statement, ir.Assign):
                return False
            value, target = statement.value, statement.target.name
            if self._keeps_low_bits(value):
                continue
            passes_on = isinstance(value, ir.Var) or _operator(value) in _MODULAR
            if not (passes_on and self._is_masked(target, (*within, name))):
                return False
        return True

    def _keeps_low_bits(self, expression: Any) -> bool:
        if _operator(expression) not in (operator.and_, operator.mod):
            return False
        constant = getattr(self.typeof(expression.rhs.name), "literal_value", -1)
        if _operator(expression) is operator.and_:
            return 0 <= constant < 2**63
        return 0 < constant < 2**63 and constant.bit_count() == 1

    def _power(self, operands: Any, gives: Any) -> Any:
        """Numba multiplies a float out, which rounds otherwise than Python's `pow`."""
        if gives != types.float64:
            return None
        real = [self.load_as(operand, types.float64) for operand in operands]
        result = self._real_power(*real)
        self._require_real(result, real)
        return result

    def _real_power(self, base: Any, exponent: Any) -> Any:
        function = self.module.declare_intrinsic("llvm.pow", [base.type])
        return self.builder.call(function, [base, exponent])

    def _is_below(self, real: Any, limit: float) -> Any:
        """Whether a float's size is below a limit, which NaN's never is."""
        under = self.builder.fcmp_ordered("<", real, real.type(limit))
        return self.builder.and_(under, self.builder.fcmp_ordered(">", real, real.type(-limit)))

    def _require_real(self, result: Any, arguments: list[Any]) -> None:
        failed = self.builder.not_(self._is_below(result, math.inf))
        for argument in arguments:
            failed = self.builder.and_(failed, self._is_below(argument, math.inf))
        self.fail_if(failed, ValueError, "this has no finite, real result")

    def require_whole(self, real: Any) -> None:
        """Check a float that is about to become an integer."""
        self.fail_if(self.builder.not_(self._is_below(real, 2.0**63)), OverflowError, _TOO_LARGE)

    def lower_call(self, kind: Any, expression: Any) -> Any:
        function = getattr(self.typeof(expression.func.name), "typing_key", None)
        arguments, gives = expression.args, self.fndesc.calltypes[expression].return_type
        if function in _TO_WHOLE and len(arguments) == 1 and self._all(arguments, types.Float):
            self.require_whole(self.load_as(arguments[0], types.float64))
        result = super().lower_call(kind, expression)
        of_math = getattr(function, "__module__", "") == "math" and self._all(arguments, _NUMBER)
        if of_math and gives == kind == types.float64:
            self._require_real(result, [self.load_as(each, types.float64) for each in arguments])
        return result
