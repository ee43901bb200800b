"""Two controllers under some rules, ready to play many games on many threads."""

import os
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from ..controllers import Controller, find
from ..controllers.controller import compiled_turn
from ..engine.maze_files import standard_mazes
from ..engine.rules import Rules, RulesLike
from ..engine.state import new_matches
from ..errors import InputError
from .kernel import NO_TAPE, Tape, compiled_kernel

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
        if self.ghosts.behaviour.needs_full_sight and self.rules.ghost_sight != "full":
            raise InputError(
                f"the ghost team {self.ghosts.name!r} needs full sight, but ghost_sight is "
                f'{self.rules.ghost_sight!r}: set rules=pw.Rules(ghost_sight="full"), or '
                'rules="classic" to give both sides full sight'
            )

    def run(
        self,
        results: np.ndarray,
        workers: int | None,
        *,
        ghost_genes: np.ndarray | None = None,
        tape: Tape = NO_TAPE,
        progress: bool = False,
    ) -> None:
        """Fill in `results`. Rows of `ghost_genes`, if given, stand in for the team's own."""
        kernel, stop = compiled_kernel(), np.zeros(1, bool)
        genes = (self.pacman.genes, self.ghosts.genes if ghost_genes is None else ghost_genes)
        shared = (
            compiled_turn(self.pacman.behaviour),
            compiled_turn(self.ghosts.behaviour),
            *(np.array(rows, np.float64, order="C", ndmin=2) for rows in genes),
            standard_mazes(),
        )

        def play(chunk: np.ndarray) -> int:
            kernel(*shared, new_matches(self.rules), chunk, *tape, stop)
            return len(chunk)

        if len(results) == 1:
            play(results)
        else:
            _spread(play, results, workers or available_cores(), stop, progress)


def _chunks(results: np.ndarray, workers: int) -> list[np.ndarray]:
    """Slices that shrink towards the end, so that the workers finish together."""
    chunks = []
    while len(results):
        size = min(max(len(results) // (2 * workers), 4), _LARGEST_CHUNK)
        chunks.append(results[:size])
        results = results[size:]
    return chunks


def _spread(play: Any, results: np.ndarray, workers: int, stop: np.ndarray, progress: bool) -> None:
    """The calling thread only waits, so it answers Ctrl-C; the workers stop after their game."""
    bar = tqdm(total=len(results), unit="game", delay=PROGRESS_DELAY, disable=not progress)
    pool = ThreadPoolExecutor(workers)
    try:
        for future in [pool.submit(play, chunk) for chunk in _chunks(results, workers)]:
            while not wait([future], timeout=0.2).done:  # an endless wait ignores Ctrl-C on Windows
                pass
            bar.update(future.result())
    finally:
        stop[0] = True
        pool.shutdown(cancel_futures=True)
        bar.close()
