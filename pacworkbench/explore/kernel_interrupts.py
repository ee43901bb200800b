"""Hearing JupyterLab's Interrupt button in the background. It is meant for a running cell."""

import signal
from collections.abc import Callable
from functools import cache
from typing import Any

from IPython.core.getipython import get_ipython


@cache
def on_interrupt(action: Callable[[], None]) -> None:
    """From now on, call `action` whenever the kernel is interrupted. Call this from a cell."""
    shell = get_ipython()
    if shell is None or not hasattr(shell, "kernel"):
        return

    def after_cell(result: Any) -> None:
        if result and isinstance(result.error_in_exec, KeyboardInterrupt):
            action()

    shell.events.register("post_run_cell", after_cell)
    # Between cells the kernel puts this handler back, which until now ignored the signal.
    if getattr(shell.kernel, "saved_sigint_handler", None) == signal.SIG_IGN:
        shell.kernel.saved_sigint_handler = lambda *_: action()
