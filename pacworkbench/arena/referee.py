"""Watching an entry's process: keeping its clock, and deciding whose fault a failure is."""

import math
import multiprocessing
import signal
import tempfile
import threading
import time
from collections import defaultdict
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from ..compiler.records import layout
from ..engine.moves import PACMAN
from ..engine.simulator import Simulator
from ..players import OTHER_SIDE, Side
from ..progress import check_stop
from .entry_process import (
    SIMULATOR,
    STACK,
    Conditions,
    Entry,
    Failed,
    Played,
    Step,
    kill_group,
    play_opponents,
)
from .faults import Fault, place_in

COMPILE_SECONDS = 300  # that compiling may always take, since its speed is not the entry's doing
_GAMES_TOGETHER = 100  # that share one time limit, if they are not played one by one
_GLANCE_SECONDS = 0.02
_STARTING = threading.Lock()


class Referee:
    """Has one entry play its opponents in a new process, which lasts until the first fault."""

    def __init__(self, entry: Entry, opponents: list[Entry], conditions: Conditions) -> None:
        self.entry, self.opponents, self.conditions = entry, opponents, conditions
        self.played: list[Played] = []  # against the first opponents
        self._step = Step("starting")
        self._spent: dict[Any, float] = defaultdict(float)  # seconds of this step, by side and seed

    def run(self) -> Fault | None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / STACK).touch()
            kind = layout(Simulator, self.conditions.rules.scale)
            self._simulator: Any = np.memmap(folder / SIMULATOR, kind, "w+", shape=1)
            ours, theirs = multiprocessing.Pipe()
            with ours:
                with theirs:
                    process = _start(self.entry, self.opponents, self.conditions, theirs, folder)
                try:
                    fault = self._watch(process, ours)
                finally:
                    _end(process)
            if fault and fault.line is None:
                return fault._replace(**place_in((folder / STACK).read_text(errors="replace")))
            return fault

    def _watch(self, process: Any, pipe: Connection) -> Fault | None:
        while len(self.played) < len(self.opponents):
            check_stop()
            alive, began = process.is_alive(), time.monotonic()
            try:
                message = pipe.recv() if pipe.poll(_GLANCE_SECONDS) else None
            except (EOFError, OSError):
                message, alive = None, False
            if isinstance(message, Step):
                self._step = message
                self._spent.clear()
            elif isinstance(message, Played):
                self.played.append(message)
                self._step = Step("waiting")
            elif isinstance(message, Failed):
                return self._fault(message.side, **message.details)
            elif not alive:
                process.join(1)
                return self._fault(message=f"its process {_fate(process.exitcode)}")
            elif overrun := self._charge(time.monotonic() - began):
                return self._fault(message=overrun)
        return None

    def _charge(self, seconds: float) -> str | None:
        """Add time to the clock of the side that is running. Says so if that has run out."""
        side, seed, _ = self._position()
        doing: str = self._step.doing
        limit = self.conditions.time_limit
        if doing in ("starting", "waiting") or (side and self._entry_of(side).built_in):
            return None
        if doing == "compiling":
            limit = max(limit, COMPILE_SECONDS)
        elif doing == "playing" and seed is None:  # its games advance together, out of sight
            limit *= math.ceil(len(self.conditions.seeds) / _GAMES_TOGETHER)
        elif doing == "playing":
            doing = "playing one game"
        self._spent[side, seed] += min(seconds, 1)  # any more, and this machine was asleep
        if self._spent[side, seed] <= limit:
            return None
        return f"it spent over {limit:g} s {doing}, and may loop for ever"

    def _position(self) -> tuple[Side | None, int | None, int | None]:
        """The side that is running, and the seed and tick of its game."""
        state = self._simulator[0]
        if self._step.doing != "playing" or not state["seed"]:
            return self._step.side, None, None
        side: Side = "pacman" if state["asked"] == PACMAN else "ghosts"
        return side, int(state["seed"]), int(state["match"]["game"]["clock"]) + 1

    def _entry_of(self, side: Side) -> Entry:
        return self.entry if side == self.entry.side else self.opponents[len(self.played)]

    def _fault(self, named: Side | None = None, **details: Any) -> Fault:
        """The fault of the side that an exception named, or else of the one that was running."""
        if self._step.doing == "starting":
            raise RuntimeError(
                f"no process could start for {self.entry.name}: {details['message']}"
            )
        running, seed, tick = self._position()
        side = named or running or self.entry.side
        if self._entry_of(side).built_in and not self._entry_of(OTHER_SIDE[side]).built_in:
            side = OTHER_SIDE[side]
        fault = Fault(side, self._entry_of(side).name, seed=seed, tick=tick)
        if self._step.doing == "playing":
            fault = fault._replace(opponent=self._entry_of(OTHER_SIDE[side]).name)
        return fault._replace(**details)


def _start(*arguments: Any) -> Any:
    """loky's processes, unlike Python's own, never run the user's script again."""
    from loky.backend import get_context

    process = get_context("loky").Process(target=play_opponents, args=arguments)
    # Python denies children to a daemon, such as a Dask worker, lest they outlive it. Ours do not.
    this = multiprocessing.current_process()
    with _STARTING:
        was_daemon, this.daemon = this.daemon, False
        try:
            process.start()
        finally:
            this.daemon = was_daemon
    return process


def _end(process: Any) -> None:
    process.terminate()  # which makes it write its stack
    process.join(1)
    kill_group(process.pid)
    process.join()


def _fate(exit_code: int | None) -> str:
    if exit_code is None:
        return "stopped answering"
    if exit_code < 0:
        return f"died: {signal.strsignal(-exit_code)}"
    return f"ended with exit code {exit_code}"
