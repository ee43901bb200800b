"""Compiling a user's function so that it does what Python would, or says that it cannot.

Numba alone would read an unassigned variable as 0, cut a float down to fit an integer, crash
on endless recursion, and ignore Ctrl-C.
"""

import ctypes
import functools
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir as llvm
from numba import extending
from numba.core import analysis, cgutils, compiler, compiler_machinery, errors, ir, lowering, types
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.core.untyped_passes import FixupArgs

from . import sequences
from .indexing import CheckedIndexing
from .interrupts import Listener
from .jit import compiled
from .refusals import refusal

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


def _call(block: Any, function: Any, arguments: list[Any], target: Any = None) -> list[Any]:
    name = block.scope.redefine("$helper", block.loc)
    loc = block.loc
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


def _with_sequences(block: Any, assignment: Any) -> list[Any]:
    """An assignment, such that it treats `legal_moves` and `inbox` as Python does."""
    value, target = assignment.value, assignment.target
    kind = value.op if isinstance(value, ir.Expr) else None
    if isinstance(value, ir.Global) and value.value is bool:
        return [ir.Assign(ir.Global("truth", sequences.truth, value.loc), target, target.loc)]
    if kind == "binop" and value.fn is operator.contains:
        return _call(block, sequences.contains, [value.lhs, value.rhs], target)
    if kind == "unary" and value.fn is operator.not_:
        steps = _call(block, sequences.truth, [value.value])
        value.value = steps[-1].target
        return [*steps, assignment]
    if kind == "getattr" and value.attr == "asarray":
        return [ir.Assign(ir.Global("asarray", sequences.as_array, value.loc), target, target.loc)]
    if kind == "getattr" and value.attr in sequences.ATTRIBUTES:
        array = block.scope.redefine("$array", value.loc)
        steps = _call(block, sequences.as_sequence, [value.value, array], target)
        return [ir.Assign(value, array, value.loc), *steps]
    return [assignment]


def _rewritten(block: Any, statement: Any, flags: dict[str, Any]) -> list[Any]:
    """A statement with its checks. `flags` say whether the doubtful variables have values."""
    assigns = isinstance(statement, ir.Assign)
    read = {each.name for each in statement.list_vars()[: -1 if assigns else None]} & flags.keys()
    steps = [step for name in sorted(read) for step in _call(block, _check_assigned, [flags[name]])]
    steps += _with_sequences(block, statement) if assigns else [statement]
    if assigns and statement.target.name in flags:
        steps.append(ir.Assign(ir.Const(True, block.loc), flags[statement.target.name], block.loc))
    return steps


def add_checks(state: Any) -> None:
    """Rewrite a function before its types are known."""
    blocks = state.func_ir.blocks
    first = blocks[min(blocks)]
    flags = {n: first.scope.define(f"{n}_assigned_", first.loc) for n in _doubtful(blocks)}
    for block in blocks.values():
        block.body = [step for each in block.body for step in _rewritten(block, each, flags)]
    start = [ir.Assign(ir.Const(False, first.loc), flag, first.loc) for flag in flags.values()]
    if getattr(state.func_id.func, "recurs", False):
        start += _call(first, _check_depth, [])
    first.body[:0] = start


def refuse_surprises(state: Any) -> None:
    for block in state.func_ir.blocks.values():
        for statement in block.body:
            if problem := refusal(statement, state.typemap):
                raise errors.TypingError(problem, statement.loc)


def as_pass(step: Callable[[Any], None], machinery: Any = compiler_machinery) -> Any:
    """A step as a pass of Numba's compiler. The GPU's compiler has machinery of its own."""

    class Pass(machinery.FunctionPass):
        _name = f"pacworkbench_{step.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: Any) -> bool:
            step(state)
            return True

    return machinery.register_pass(mutates_CFG=False, analysis_only=False)(Pass)


_ADD_CHECKS, _REFUSE_SURPRISES = as_pass(add_checks), as_pass(refuse_surprises)


class _Lower(CheckedIndexing, lowering.Lower):
    """Also listens for Ctrl-C in each turn of a loop, and on each return from a recursion."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self._listener = Listener(self.context, self.builder)
        self._heads = [
            self.blocks[n] for n in analysis.compute_cfg_from_blocks(self.blocks).loops()
        ]

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        loops = any(block is head for head in self._heads) and not self._is_short_loop(block)
        returns = isinstance(block.terminator, ir.Return)
        if loops or (returns and hasattr(self.func_ir.func_id.func, "recurs")):
            self._listener.listen()

    def _is_short_loop(self, head: Any) -> bool:
        """Loops over the ghosts or the legal moves are short, and their speed matters most."""
        for step in head.find_exprs("iternext"):
            iterator = self.typeof(step.value.name)
            over_sequence = isinstance(getattr(iterator, "array_type", None), sequences.Sequence)
            return over_sequence or isinstance(iterator, types.UniTupleIter)
        return False


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "pacworkbench_lowering"
    lowering_class = _Lower


class _Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_ADD_CHECKS, FixupArgs)
        passes.add_pass_after(_REFUSE_SURPRISES, NopythonTypeInference)
        passes.passes = [
            (_Lowering if step is NativeLowering else step, name) for step, name in passes.passes
        ]
        passes.finalize()
        return [passes]


def checked(function: Callable[..., Any]) -> Any:
    """It may allocate, and a bad index or a zero divisor raises. Set `recurs` on it if it does."""
    inlined = {"forceinline": True, "no_cpython_wrapper": True}
    checks = {"boundscheck": True, "error_model": "python", "pipeline_class": _Compiler}
    return numba.njit(_nrt=True, **checks, **inlined)(function)


@functools.lru_cache(256)
def with_bounds_checks(helper: Any) -> Any:
    """A helper that its user gave to `numba.njit`, where `pw.UNKNOWN` as an index would crash."""
    if helper.targetoptions.get("boundscheck"):
        return helper
    return numba.jit(helper.py_func, **helper.targetoptions | {"boundscheck": True})


def whole_or(value: Any, otherwise: int) -> int:
    """In compiled code: whatever a user's function returned, if that is a whole number."""
    raise NotImplementedError


@extending.overload(whole_or, jit_options={"forceinline": True})
def _whole_or_by_type(value: Any, otherwise: Any) -> Any:
    def unless_none(value: Any, otherwise: Any) -> Any:
        return otherwise if value is None else value + 0

    def never(value: Any, otherwise: Any) -> Any:
        return otherwise

    kind = value.type if isinstance(value, types.Optional) else value
    return unless_none if isinstance(kind, types.Integer | types.IntEnumMember) else never
