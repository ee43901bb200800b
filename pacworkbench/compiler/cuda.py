"""Compiling for a GPU. Importing this needs the extra `cuda`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.cuda.cudadrv import nvvm


@contextmanager
def exact_arithmetic() -> Iterator[None]:
    """NVVM would fuse a multiplication with an addition, which rounds otherwise than the CPU.

    numba-cuda has no option for that, so it is added on the way to the compiler.
    """
    usual: Any = getattr(nvvm, "compile_ir", None)  # the simulator has none
    nvvm.compile_ir = lambda code, **options: usual(code, **options | {"fma": False})
    try:
        yield
    finally:
        nvvm.compile_ir = usual
