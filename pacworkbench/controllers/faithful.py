"""Compiling a user's function so that it does what Python would, or says that it cannot.

Numba alone would read an unassigned variable as 0, cut a float down to fit an integer, and crash
on endless recursion.
"""

import ctypes
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir as llvm
from numba import extending
from numba.core import analysis, cgutils, compiler, compiler_machinery, errors, ir, types
from numba.core.typed_passes import NopythonTypeInference
from numba.core.untyped_passes import FixupArgs

from ..engine.jit import compiled

_STACK = 512 * 1024  # bytes that recursion may take
# A slot for each thread: the highest address of its stack seen so far.
_new_slot = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_tss_alloc", ctypes.pythonapi))
_STACK_TOP = _new_slot()
ctypes.pythonapi.PyThread_tss_create(ctypes.c_void_p(_STACK_TOP))
_WORD = types.intp
_get_slot = types.ExternalFunction("PyThread_tss_get", _WORD(_WORD))
_set_slot = types.ExternalFunction("PyThread_tss_set", types.intc(_WORD, _WORD))


@extending.intrinsic
def _stack_address(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(cgutils.alloca_once(builder, llvm.IntType(8)), cgutils.intp_t)

    return _WORD(), generate


@compiled
def _check_depth() -> None:
    here, top = _stack_address(), _get_slot(_STACK_TOP)
    if here > top:
        _set_slot(_STACK_TOP, here)
    elif top - here > _STACK:
        raise RecursionError("maximum recursion depth exceeded")


@compiled
def _check_assigned(assigned: bool) -> None:
    if not assigned:
        raise UnboundLocalError("a variable was read before it had a value")


def _truth(value: Any) -> bool:
    return bool(value)


@extending.overload(_truth)
def _truth_by_type(value: Any) -> Any:
    """`legal_moves` and `inbox` are tuples in Python, and arrays here."""
    is_array = isinstance(value, types.Array) and value.ndim == 1

    def truth(value: Any) -> Any:
        return len(value) > 0 if sequence else bool(value)

    sequence = is_array and (not value.mutable or isinstance(value.dtype, types.Record))
    return truth


def _contains(items: Any, item: Any) -> bool:
    return item in items


@extending.overload(_contains)
def _contains_by_type(items: Any, item: Any) -> Any:
    def number_in(items: Any, item: Any) -> Any:
        return item + 0 in items

    def item_in(items: Any, item: Any) -> Any:
        return item in items

    is_move = isinstance(item, types.IntEnumMember) and isinstance(items, types.Array)
    return number_in if is_move else item_in


def _call(block: Any, function: Any, arguments: list[Any], target: Any = None) -> list[Any]:
    name, loc = block.scope.redefine("$helper", block.loc), block.loc
    target = target or block.scope.redefine("$result", loc)
    return [
        ir.Assign(ir.Global(function.__name__, function, loc), name, loc),
        ir.Assign(ir.Expr.call(name, arguments, (), target.loc), target, target.loc),
    ]


def _doubtful(blocks: dict[int, Any]) -> list[str]:
    """The variables that some path through a function reads before it assigns them."""
    names = analysis.compute_use_defs(blocks)
    live = dict(names.usemap)
    for _ in blocks:
        for label, block in blocks.items():
            for following in block.terminator.get_targets():
                live[label] = live[label] | (live[following] - names.defmap[label])
    return sorted(filter(str.isidentifier, live[min(blocks)]))


def _rewritten(block: Any, statement: Any, flags: dict[str, Any]) -> list[Any]:
    """A statement with its checks. `flags` say whether the doubtful variables have values."""
    assigns = isinstance(statement, ir.Assign)
    read = {each.name for each in statement.list_vars()[: -1 if assigns else None]} & flags.keys()
    steps = [step for name in sorted(read) for step in _call(block, _check_assigned, [flags[name]])]
    value = statement.value if assigns else None
    if isinstance(value, ir.Global) and value.value is bool and value.name == "bool":
        statement.value = ir.Global("truth", _truth, value.loc)
    if isinstance(value, ir.Expr) and value.op == "binop" and value.fn is operator.contains:
        steps += _call(block, _contains, [value.lhs, value.rhs], statement.target)
    else:
        steps.append(statement)
    if assigns and statement.target.name in flags:
        steps.append(ir.Assign(ir.Const(True, block.loc), flags[statement.target.name], block.loc))
    return steps


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _AddChecks(compiler_machinery.FunctionPass):
    _name = "pacworkbench_add_checks"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        first = blocks[min(blocks)]
        flags = {n: first.scope.define(f"{n}_assigned_", first.loc) for n in _doubtful(blocks)}
        for block in blocks.values():
            block.body = [step for each in block.body for step in _rewritten(block, each, flags)]
        start = [ir.Assign(ir.Const(False, first.loc), flag, first.loc) for flag in flags.values()]
        if getattr(state.func_id.func, "recurs", False):
            start += _call(first, _check_depth, [])
        first.body[:0] = start
        return True


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=True)
class _RefuseSurprises(compiler_machinery.FunctionPass):
    _name = "pacworkbench_refuse_surprises"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        kinds, numbers = state.typemap, (types.Integer, types.IntEnumMember)
        for block in state.func_ir.blocks.values():
            for store in block.find_insts(ir.SetAttr):
                field = kinds[store.target.name].typeof(store.attr)
                if isinstance(field, types.Integer) and isinstance(
                    kinds[store.value.name], types.Float
                ):
                    problem = f"Cannot keep a float in {store.attr}; declare it as 0.0, not 0"
                    raise errors.TypingError(problem, store.loc)
            for test in block.find_exprs("binop"):
                sides = (kinds[test.lhs.name], kinds[test.rhs.name])
                if test.fn in (operator.is_, operator.is_not) and all(
                    isinstance(s, numbers) for s in sides
                ):
                    raise errors.TypingError("Cannot compare numbers with `is`; use ==", test.loc)
        return False


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_AddChecks, FixupArgs)
        passes.add_pass_after(_RefuseSurprises, NopythonTypeInference)
        passes.finalize()
        return [passes]


def faithful(function: Callable[..., Any]) -> Any:
    """It may allocate, and a bad index or a zero divisor raises. Set `recurs` on it if it does."""
    inlined = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    checks = {"boundscheck": True, "error_model": "python", "pipeline_class": _Compiler}
    return numba.njit(_nrt=True, **checks, **inlined)(function)
