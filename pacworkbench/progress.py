"""Progress bars, and what work on a pool's thread knows of the caller that waits for it."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

import numpy as np
import tqdm

P = ParamSpec("P")
T = TypeVar("T")
DELAY = 2.0  # seconds of work before a bar appears
AS_TEXT = "PACWORKBENCH_TEXT_PROGRESS"  # set to the seconds between lines, by the command
_CONTINUES = "The work that was finished is stored, so running this again continues it."
_STARTS_AGAIN = "Nothing was stored. With checkpoints=FOLDER, running it again would continue it."
_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left"


class _Scope(threading.local):
    stop: np.ndarray | None = None  # set, as `stop[0]`, when the caller has given up
    report: Callable[[float], None] | None = None  # takes the share of the task that is done
    checking = False  # the verbs only check their arguments
    follow: Callable[[np.ndarray], None] | None = None  # takes each batch's results, to be filled
    keeps_stopped_run = False  # `evolve` answers a stop with the generations that it has finished


scope = _Scope()


class Stopped(BaseException):
    """Ends a task that nobody waits for any more."""


def check_stop() -> None:
    if scope.stop is not None and scope.stop[0]:
        raise Stopped


class _Checked(BaseException):
    pass


@contextmanager
def checking() -> Iterator[None]:
    """Run code only until a verb has checked its arguments and would begin to play."""
    scope.checking = True
    try:
        yield
    except _Checked:
        pass
    finally:
        scope.checking = False


def stop_if_checking() -> None:
    if scope.checking:
        raise _Checked


def resumable(verb: Callable[P, T]) -> Callable[P, T]:
    """Have a verb that takes `checkpoints` say, when it is interrupted, what became of its work."""

    @functools.wraps(verb)
    def run(*arguments: P.args, **named: P.kwargs) -> T:
        try:
            return verb(*arguments, **named)
        except KeyboardInterrupt as interrupt:
            advice = _CONTINUES if named.get("checkpoints") else _STARTS_AGAIN
            interrupt.add_note(advice)
            lines = [f"KeyboardInterrupt: {interrupt}".removesuffix(": "), advice]
            interrupt._render_traceback_ = lines.copy  # type: ignore[attr-defined]
            raise

    return run


def bar(total: int, unit: str, shown: bool = True) -> Any:
    """Only the outermost work shows one. It is text, since a widget is lost when it is saved."""
    interval = os.environ.get(AS_TEXT)
    in_a_notebook = "ipykernel" in type(sys.stdout).__module__ and not interval
    return tqdm.tqdm(
        total=total,
        desc=f"{total:,} {unit}{'s' * (total != 1)}",
        bar_format=_FORMAT,
        delay=DELAY,
        mininterval=float(interval or 0.2),
        miniters=0,
        smoothing=0,
        file=sys.stdout if in_a_notebook else sys.stderr,  # which JupyterLab shows in red
        disable=not shown or scope.stop is not None,
    )


def track(items: Sequence[T], unit: str, shown: bool = True) -> Iterator[T]:
    """Go through items under a bar; within a task, move its caller's bar on instead."""
    report, scope.report = scope.report, None  # loops within this one say nothing
    try:
        with bar(len(items), unit, shown) as meter:
            for done, item in enumerate(items, 1):
                yield item
                meter.update()
                if report:
                    report(done / len(items))
    finally:
        scope.report = report
