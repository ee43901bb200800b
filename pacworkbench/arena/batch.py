"""Playing a batch of games on this thread, many threads, a cluster or a GPU."""

import math
import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import progress as meters
from ..compiler.records import span_of
from ..engine.simulator import Workspace
from ..errors import InputError
from ..players import Controller, Side
from ..players.lineup import Lineup
from ..progress import check_stop
from . import gpu
from .failure import blame
from .kernel import Tape, compiled_kernel
from .parallel import GPU, finished, on_cluster, planned_threads, thread_count

if TYPE_CHECKING:
    from .pairing import Pairing

_LARGEST_CHUNK, _LARGEST_REMOTE_CHUNK, _UNCOMPILED_CHUNK = 1_000, 20_000, 20  # games
_SHORT_CALL = 3.0  # seconds
_SECONDS: dict[tuple[Any, ...], float] = {}  # that each kind of call last took on a cluster
_SAMPLE = 4  # games of a user's controller that are checked


class Batch:
    """A pairing's games. A side's rows in `genes` stand in for its controller's own genes."""

    def __init__(
        self, pairing: "Pairing", genes: Mapping[Side, np.ndarray], tape: Tape | None = None
    ) -> None:
        self.pairing, self.rules, self.tape = pairing, pairing.rules, tape
        self.players = (pairing.pacman, pairing.ghosts)
        self.given = [
            np.atleast_2d(genes.get(player.side, player.genes)) for player in self.players
        ]
        self._ready: Any = None
        self._workspaces: dict[int, Workspace] = {}

    def run(self, results: np.ndarray, workers: Any, progress: bool = False) -> None:
        """Play the game that each of `results` names, and fill in the rest."""
        if workers == GPU:
            self.play_on_gpu(results)
        elif on_cluster(workers):
            self.play_on_cluster(results, workers, progress)
        else:
            self.play_here(results, workers, progress)
        if not results["ticks"].all():
            raise RuntimeError("some games were not played, which is a fault in pacworkbench")

    def play_here(self, results: np.ndarray, workers: Any, progress: bool) -> None:
        self.set_up()  # once, and on this thread, which may be the one that hears Ctrl-C
        if meters.scope.follow:
            meters.scope.follow(results)
        if not all(player.behaviour.compiled for player in self.players):
            # On this thread, for the debugger and Ctrl-C; more could not run at once anyway.
            with meters.bar(len(results), "game", progress) as bar:
                for chunk in np.array_split(results, len(results) // _UNCOMPILED_CHUNK + 1):
                    bar.update(len(self.play(chunk)))
        elif len(results) == 1 or (workers == 1 and meters.scope.stop is not None):
            self.play(results)
        else:
            chunks = self.chunks(results, thread_count(workers), _LARGEST_CHUNK)
            list(finished(self.play, chunks, workers, list(map(len, chunks)), "game", progress))

    def set_up(self) -> Any:
        if self._ready is None:
            scale = self.rules.scale
            rows = [np.array(g, np.float64, order="C") for g in self.given]
            lineup = Lineup(self.rules, *self.players)
            self._ready = compiled_kernel(scale), lineup, rows, self.tape or Tape.of(0, scale)
        return self._ready

    def _workspace(self) -> Workspace:
        """This thread's own."""
        if (thread := threading.get_ident()) not in self._workspaces:
            self._workspaces[thread] = self.new_workspace()
            self.pairing.share(self._workspaces[thread])
        return self._workspaces[thread]

    def new_workspace(self, simulators: int = 1) -> Workspace:
        _, lineup, rows, tape = self.set_up()
        workspace = lineup.workspace(simulators)
        workspace.simulators["beliefs"] = span_of(tape.beliefs)
        for player, genes in zip(self.players, rows, strict=True):
            workspace.binding(player.behaviour.side)["gene_rows"] = span_of(genes)[0]
        return workspace

    def play(self, chunk: np.ndarray) -> np.ndarray:
        kernel, _, _, tape = self.set_up()
        workspace, stop = self._workspace(), meters.scope.stop
        try:
            flag = np.zeros(1, bool) if stop is None else stop
            with workspace.playing:
                kernel(workspace.simulators, chunk, tape.frames, tape.deliveries, flag)
        except BaseException as error:
            failed = chunk[np.argmin(chunk["ticks"] > 0)]
            raise blame(error, workspace, 0, self.players_of(failed), self.pairing)  # noqa: B904 (it sets its own cause)
        check_stop()
        self.check_genes()
        return chunk

    def players_of(self, result: Any) -> list[Controller]:
        """The players with the genes that they have in one game."""
        _, _, rows, _ = self.set_up()
        numbers = (result["pacman_row"], result["ghosts_row"])
        return [
            player.replaced(genes=each[number].astype(player.genes.dtype))
            for player, each, number in zip(self.players, rows, numbers, strict=True)
        ]

    def check_genes(self) -> None:
        _, _, rows, _ = self.set_up()
        for player, before, after in zip(self.players, self.given, rows, strict=True):
            if player.behaviour.by_user and not np.array_equal(before, after):
                raise InputError(f"{player.name} changes its genes; keep such values in memory")

    def chunks(self, results: np.ndarray, threads: int, largest: int) -> list[np.ndarray]:
        return _chunks(results, threads, largest)

    def play_on_cluster(self, results: np.ndarray, workers: Any, progress: bool) -> None:
        """Chunks are small, so that workers that join late find some left.

        That would slow an evolution's many short calls, so one that proved short is cut coarsely.
        """
        call = (*(player.name for player in self.players), len(results))
        started = time.monotonic()
        largest = _LARGEST_REMOTE_CHUNK
        if _SECONDS.get(call, math.inf) > _SHORT_CALL:
            largest = min(len(results) // (8 * planned_threads(workers)) + 1, largest)
        chunks = self.chunks(results, thread_count(workers), largest)
        sizes = list(map(len, chunks))
        for number, played in finished(self.play, chunks, workers, sizes, "game", progress):
            chunks[number][:] = played
        _SECONDS[call] = time.monotonic() - started

    def play_on_gpu(self, results: np.ndarray) -> None:
        """A GPU reports no exception, so the CPU plays the games that it did not finish."""
        if any(player.probes for player in self.players):
            raise InputError("device: attributes of your own cannot run on a GPU")
        has_users_code = any(player.behaviour.by_user for player in self.players)
        if has_users_code:
            self.set_up()  # what will not compile at all is not the GPU's fault
        gpu.play(self.players, self.rules, [np.array(g, float) for g in self.given], results)
        sample = results[results["ticks"] > 0][:_SAMPLE] if has_users_code else results[:0]
        again = sample.copy()
        again["ticks"] = 0
        if len(again) and (self.play(again) != sample).any():
            raise InputError(
                'device: the GPU played a game otherwise than the CPU; use device="cpu"'
            )
        if (failed := results["ticks"] == 0).any():
            results[failed] = self.play(results[failed])
        check_stop()


def _chunks(results: np.ndarray, threads: int, largest: int) -> list[np.ndarray]:
    """Slices that shrink towards the end, so that the threads finish together."""
    chunks = []
    least = min(max(len(results) // (16 * threads), 1), largest)
    while len(results):
        size = min(max(len(results) // (2 * threads), least), largest)
        chunks.append(results[:size])
        results = results[size:]
    return chunks
