"""Sparing LLVM the work on our helpers, which only ever run inlined in an entry point.

Numba would optimise each one with all that it calls, and turn it into machine code that nothing
uses. The entry point is optimised as a whole in any case.
"""

from typing import Any

from numba.core import codegen, typed_passes

_PACKAGE = "pacworkbench."
_NUMBAS_OWN = typed_passes.BaseNativeLowering.run_pass


class _WithoutMachineCode:
    """Numba's code generator, for a function that has no address to put an environment at."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _HelperLibrary(codegen.JITCodeLibrary):
    @property
    def codegen(self) -> Any:
        return _WithoutMachineCode(self._codegen)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


def _is_our_helper(state: Any) -> bool:
    flags, on_cpu = state.flags, isinstance(state.targetctx.codegen(), codegen.JITCPUCodegen)
    is_inlined = flags.forceinline and flags.no_cpython_wrapper and flags.no_cfunc_wrapper
    return on_cpu and is_inlined and not flags.nrt and state.func_id.modname.startswith(_PACKAGE)


def _lower(lowering: Any, state: Any) -> Any:
    if state.library is None and _is_our_helper(state):
        state.library = _HelperLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
    return _NUMBAS_OWN(lowering, state)


def install() -> None:
    """Numba has no option for this, so its lowering pass is wrapped. Other code is not affected."""
    typed_passes.BaseNativeLowering.run_pass = _lower
