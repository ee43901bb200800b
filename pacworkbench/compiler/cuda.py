"""Compiling for a GPU so that it gives the CPU's answers. Importing this needs the extra `cuda`.

numba-cuda has no option for any of this, so its compiler is changed while ours is at work.
"""

import math
import operator
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
from numba.core import cgutils, errors, types
from numba.core.compiler_lock import global_compiler_lock
from numba.cuda import compiler, lowering, target
from numba.cuda.core import analysis, callconv, compiler_machinery, ir, typed_passes, untyped_passes
from numba.cuda.cudadrv import nvvm

from . import arithmetic, checked, refusals, sequences
from .checked import add_checks, as_pass, refuse_surprises
from .indexing import CheckedIndexing

MOST_TURNS = 2**20  # of a user's loops in one call. Past that, the CPU plays the game.
_CONSTANT_BYTES = 64 * 1024
# Other functions of floats are approximations, and a GPU's differ from the CPU's in the last digit.
_EXACT = {"sqrt", "floor", "ceil", "trunc", "fabs", "copysign", "isnan", "isinf", "isfinite"}
_EXACT |= {"absolute", "minimum", "maximum", "sign", "negative"}
_ROUNDS = "Cannot use {} on a GPU, which would round it otherwise than the CPU"


def _obstacle(value: Any) -> str | None:
    """Why a GPU cannot be given something that a user's function names."""
    is_maths = isinstance(value, np.ufunc) or getattr(value, "__module__", "") == math.__name__
    if is_maths and value.__name__ not in _EXACT:
        return _ROUNDS.format(value.__name__)
    if isinstance(value, np.ndarray) and value.nbytes > _CONSTANT_BYTES:
        return "Cannot read a global array of over 64 KB on a GPU"
    return None


def refuse_what_a_gpu_lacks(state: Any) -> None:
    if getattr(state.func_id.func, "recurs", False):
        raise errors.TypingError("Cannot use recursion on a GPU", state.func_ir.loc)
    named: dict[str, Any] = {}  # the globals and modules' members, by variable
    for block in state.func_ir.blocks.values():
        for step in block.find_insts(ir.Assign):
            value = step.value
            if isinstance(value, ir.Global | ir.FreeVar):
                named[step.target.name] = value.value
            elif getattr(value, "op", "") == "getattr" and value.value.name in named:
                named[step.target.name] = getattr(named[value.value.name], value.attr, None)
            if problem := _obstacle(named.get(step.target.name)):
                raise errors.TypingError(problem, step.loc)


class _Lower(CheckedIndexing, lowering.CUDALower):
    """Nothing can interrupt a GPU, so a loop that goes on too long fails instead."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self._turns = cgutils.alloca_once_value(self.builder, cgutils.intp_t(0))
        loops = analysis.compute_cfg_from_blocks(self.blocks).loops()
        self._heads = [self.blocks[label] for label in loops]

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        if any(block is head for head in self._heads):
            turns = self.builder.add(self.builder.load(self._turns), cgutils.intp_t(1))
            self.builder.store(turns, self._turns)
            too_many = self.builder.icmp_signed(">", turns, cgutils.intp_t(MOST_TURNS))
            self.fail_if(too_many, RuntimeError, "this loop is too long for a GPU")

    def _power(self, operands: Any, gives: Any) -> Any:
        if getattr(self.typeof(operands[1].name), "literal_value", None) != 2:
            raise errors.TypingError(_ROUNDS.format("a float's power, other than 2,"), self.loc)
        base = self.load_as(operands[0], gives)
        return self.builder.fmul(base, base)

    def _real_power(self, base: Any, exponent: Any) -> Any:
        """Only to tell whether a whole power overflows."""
        signature = types.float64(types.float64, types.float64)
        return self.context.get_function(operator.pow, signature)(self.builder, (base, exponent))


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(compiler.CUDANativeLowering):
    _name = "pacworkbench_cuda_lowering"
    lowering_class = _Lower


_STEPS = [
    (as_pass(add_checks, compiler_machinery), untyped_passes.FixupArgs),
    (as_pass(refuse_what_a_gpu_lacks, compiler_machinery), untyped_passes.FixupArgs),
    (as_pass(refuse_surprises, compiler_machinery), typed_passes.NopythonTypeInference),
]
_USUAL_PIPELINES = compiler.CUDACompiler.define_pipelines
_USUAL_COMPILE_IR = nvvm.compile_ir


def _pipelines(self: Any) -> list[Any]:
    """A user's function gets the checks that it has on the CPU. One that fails ends its thread."""
    (passes,) = _USUAL_PIPELINES(self)
    if getattr(self.state.func_id.func, "is_users", False):
        context = self.state.targetctx
        divisions = callconv.create_error_model("python", callconv.CUDACallConv(context))
        self.state.targetctx = context.subtarget(_boundscheck=True, error_model=divisions)
        for step, after in _STEPS:
            passes.add_pass_after(step, after)
        passes.passes = [
            (_Lowering if step is compiler.CUDANativeLowering else step, name)
            for step, name in passes.passes
        ]
        passes.finalize()
    return [passes]


def _unfused(code: Any, **options: Any) -> Any:
    """NVVM would fuse a multiplication with an addition, which rounds otherwise than the CPU.

    The kernel must also be built with `lto=False`, or the linker fuses them after all.
    """
    return _USUAL_COMPILE_IR(code, **options | {"fma": False})


@contextmanager
def as_on_the_cpu() -> Iterator[None]:
    changes: list[Any] = [
        (nvvm, "compile_ir", _unfused),
        (compiler.CUDACompiler, "define_pipelines", _pipelines),
        (target.CUDATargetContext, "enable_boundscheck", property(lambda self: self._boundscheck)),
    ]
    # The checks are written once, but this compiler has its own copy of the classes that they read.
    changes += [(module, "ir", ir) for module in (arithmetic, checked, refusals, sequences)]
    changes += [(checked, "analysis", analysis)]
    with global_compiler_lock, ExitStack() as stack:
        for owner, name, value in changes:
            stack.enter_context(patch.object(owner, name, value))
        yield
