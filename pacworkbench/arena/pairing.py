"""Two controllers under some rules, ready to play many games on many threads."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np
from tqdm.auto import tqdm

from ..controllers import Controller, Side, find
from ..controllers.controller import compiled_turn
from ..engine.maze_files import standard_mazes
from ..engine.rules import Rules, RulesLike
from ..engine.state import new_matches
from .kernel import NO_TAPE, Tape, compiled_kernel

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

    def __init__(self, pacman: Controller | str, ghosts: Controller | str, rules: RulesLike):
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
        tape: Tape = NO_TAPE,
        progress: bool = False,
    ) -> None:
        """Fill in `results`. A side's rows in `genes` stand in for its controller's own genes."""
        kernel, stop = compiled_kernel(), np.zeros(1, bool)
        both = {"pacman": self.pacman.genes, "ghosts": self.ghosts.genes, **(genes or {})}
        shared = (
            compiled_turn(self.pacman.behaviour),
            compiled_turn(self.ghosts.behaviour),
            *(np.array(rows, np.float64, order="C", ndmin=2) for rows in both.values()),
            self.pacman.data,
            self.ghosts.data,
            standard_mazes(),
        )

        def play(chunk: np.ndarray) -> int:
            kernel(*shared, new_matches(self.rules), chunk, *tape, stop)
            return len(chunk)

        workers = workers or available_cores()
        if len(results) == 1 or (
            workers == 1 and len(results) <= _LARGEST_CHUNK and not _on_main_thread()
        ):
            play(results)
            return
        with tqdm(
            total=len(results), unit="game", delay=PROGRESS_DELAY, disable=not progress
        ) as bar:
            for games in finished(
                play, _chunks(results, workers), workers, lambda: stop.fill(True)
            ):
                bar.update(games)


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
