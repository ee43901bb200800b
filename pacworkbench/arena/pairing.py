"""Two controllers under some rules, ready to play many games on many threads."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np
from tqdm.auto import tqdm

from ..controllers import ControllerLike, Side, find
from ..controllers.turns import Seating
from ..engine.jit import span_of
from ..engine.rules import Rules, RulesLike
from ..errors import InputError
from .failure import blame
from .kernel import Tape, compiled_kernel

T = TypeVar("T")
R = TypeVar("R")
PROGRESS_DELAY = 2.0  # seconds of work before a bar appears
_LARGEST_CHUNK = 1_000  # games


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Pairing:
    """Checks its arguments at once; nothing is compiled until it plays."""

    def __init__(self, pacman: ControllerLike, ghosts: ControllerLike, rules: RulesLike) -> None:
        self.pacman, self.ghosts = find("pacman", pacman), find("ghosts", ghosts)
        self.rules = Rules.of(rules)
        self.pacman.check(self.rules)
        self.ghosts.check(self.rules)

    def run(
        self,
        results: np.ndarray,
        workers: int | None,
        *,
        genes: Mapping[Side, np.ndarray] | None = None,
        tape: Tape | None = None,
        progress: bool = False,
    ) -> None:
        """Fill in `results`. A side's rows in `genes` stand in for its controller's own genes."""
        players, scale = (self.pacman, self.ghosts), self.rules.scale
        kernel, seating = compiled_kernel(scale), Seating(self.rules, *players)
        given = [np.atleast_2d((genes or {}).get(p.behaviour.side, p.genes)) for p in players]
        rows = [np.array(each, np.float64, order="C") for each in given]
        tape, stop = tape or Tape.of(0, scale), np.zeros(1, bool)

        def play(chunk: np.ndarray) -> int:
            workspace = seating.workspace()
            workspace.desks["beliefs"] = span_of(tape.beliefs)
            try:
                kernel(workspace.desks, *rows, chunk, tape.frames, tape.deliveries, stop)
            except Exception as error:
                failed = chunk[np.argmin(chunk["ticks"] > 0)]
                numbers = (failed["pacman_row"], failed["ghosts_row"])
                playing = [
                    player.with_genome(each[number], player.name)
                    for player, each, number in zip(players, rows, numbers, strict=True)
                ]
                raise blame(error, workspace, 0, playing)  # noqa: B904 (it sets its own cause)
            return len(chunk)

        workers = workers or available_cores()
        if not all(player.behaviour.compiled for player in players):
            # On this thread, for the debugger and Ctrl-C; more could not run at once anyway.
            done: Iterable[int] = map(play, np.array_split(results, len(results) // 20 + 1))
        elif len(results) == 1 or (
            workers == 1 and len(results) <= _LARGEST_CHUNK and not _on_main_thread()
        ):
            done, progress = [play(results)], False
        else:
            done = finished(play, _chunks(results, workers), workers, lambda: stop.fill(True))
        if progress:
            with tqdm(total=len(results), unit="game", delay=PROGRESS_DELAY) as bar:
                for games in done:
                    bar.update(games)
        else:
            sum(done)
        for player, before, after in zip(players, given, rows, strict=True):
            if player.behaviour.own and not np.array_equal(before, after):
                raise InputError(f"{player.name} changes its genes; keep such values in memory")


def _on_main_thread() -> bool:
    """Only that thread hears Ctrl-C, so any other can play a small batch itself."""
    return threading.current_thread() is threading.main_thread()


def _chunks(results: np.ndarray, workers: int) -> list[np.ndarray]:
    """Slices that shrink towards the end, so that the workers finish together."""
    chunks = []
    while len(results):
        size = min(max(len(results) // (2 * workers), 4), _LARGEST_CHUNK)
        chunks.append(results[:size])
        results = results[size:]
    return chunks


def finished(
    work: Callable[[T], R], tasks: Iterable[T], workers: int, stop: Callable[[], None]
) -> Iterator[R]:
    """Results in order. The caller only waits, so it hears Ctrl-C; `stop` tells the workers."""
    pool = ThreadPoolExecutor(workers)
    try:
        for future in [pool.submit(work, task) for task in tasks]:
            while not wait([future], timeout=0.2).done:  # an endless wait ignores Ctrl-C on Windows
                pass
            yield future.result()
    finally:
        stop()
        pool.shutdown(cancel_futures=True)
