"""Two controllers under some rules, ready to play or to record."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..compiler.records import copied
from ..engine.messages import DELAYS
from ..engine.moves import GHOSTS, PACMAN
from ..engine.rules import GAME_TICKS, Rules, RulesLike
from ..engine.simulator import Workspace
from ..engine.state import NO_REASON
from ..errors import InputError
from ..players import Controller, ControllerLike, Side, find
from ..storage.keys import key_of
from ..storage.store import Store
from .batch import Batch
from .kernel import RESULT, Tape
from .replay import Replay
from .replay_notes import Setup


class Pairing:
    """Checks its arguments at once; nothing is compiled until it plays."""

    # Bytes to keep the simulator in, so that another process can follow games on one thread.
    shared_memory: np.ndarray | None = None

    def __init__(self, pacman: ControllerLike, ghosts: ControllerLike, rules: RulesLike) -> None:
        self.pacman = find("pacman", pacman)
        self.ghosts = find("ghosts", ghosts)
        self.rules = Rules.of(rules)
        self.pacman.check(self.rules)
        self.ghosts.check(self.rules)

    def share(self, workspace: Workspace) -> None:
        """Move a new workspace's simulator to the `shared_memory`, if there is any."""
        if self.shared_memory is not None:
            self.shared_memory[:] = workspace.simulators.view("u1")
            workspace.simulators = self.shared_memory.view(workspace.simulators.dtype)

    def until(self, tick: int, players: Sequence[Controller]) -> "Pairing":
        """Other players under these rules, in games that stop after a tick."""
        return Pairing(players[0], players[1], self.rules.model_copy(update={"tick_limit": tick}))

    def play(
        self,
        seeds: ArrayLike,
        workers: Any,
        *,
        genes: Mapping[Side, np.ndarray] | None = None,
        store: Store | None = None,
        progress: bool = False,
    ) -> np.ndarray:
        """The results of a game for each seed.

        With `genes`, that side plays each row of them on an equal share of the seeds, in order.
        """
        results, genes = _results_for(seeds, "seeds"), genes or {}
        key = self.key(genes, results["seed"]) if store else None
        if store and (kept := store.recall(key)):
            return kept["results"]
        for side, rows in genes.items():
            results[f"{side}_row"] = np.arange(len(rows)).repeat(len(results) // len(rows))
        self._batch(genes).run(results, workers, progress)
        if store:
            store.keep(key, {"results": results})
        return results

    def _batch(self, genes: Mapping[Side, np.ndarray], tape: Tape | None = None) -> Batch:
        return (self.pacman.BATCH or self.ghosts.BATCH or Batch)(self, genes, tape)

    def key(self, *others: Any) -> str | None:
        """The key of work that these players and `others` decide, if it can have one."""
        key = key_of(self.pacman, self.ghosts, self.rules, *others)
        for player in () if key else (self.pacman, self.ghosts):
            if not key_of(player):
                _say_once(f"{player.name} may read anything, so its games are not stored")
        return key

    def record(self, seed: Any, explain: bool = True) -> Replay:
        return next(self.record_each([seed], explain))

    def record_each(self, seeds: Iterable[Any], explain: bool = True) -> Iterator[Replay]:
        tape = Tape.of(GAME_TICKS, self.rules.scale)
        batch = self._batch({}, tape)
        for seed in seeds:
            results = _results_for([seed], "seed")
            batch.run(results, 1)
            yield self._replay(tape, results["ticks"][0], seed, explain)

    def _replay(self, tape: Tape, ticks: int, seed: Any, explain: bool) -> Replay:
        frames, pacman, ghosts = tape.frames[:ticks], self.pacman, self.ghosts
        states = copied(frames["game"])
        reasons = frames["reasons"].copy()
        setup = Setup(pacman=pacman.name, ghosts=ghosts.name, seed=seed, rules=self.rules)
        messages = _messages(tape.deliveries[: frames["deliveries"][-1]])
        beliefs = tape.beliefs[: frames["beliefs"][-1]].view("u2").reshape(-1, 3).astype("i4")
        requests = frames["requests"].copy()
        replay = Replay(
            states, setup, reasons, messages=messages, beliefs=beliefs, requests=requests
        )
        if explain:
            replay.explanations = {
                "pacman": _explained(pacman, reasons[:, PACMAN]),
                "ghosts": _explained(ghosts, reasons[:, :GHOSTS]),
            }
            for player in (pacman, ghosts):  # the replay has room for one side's
                if not replay.comparisons:
                    replay.comparisons = player.comparisons(states, reasons, self.rules)
        return replay


@cache
def _say_once(message: str) -> None:
    sys.stderr.write(f"pacworkbench: {message}\n")


def _explained(controller: Controller, reasons: np.ndarray) -> dict[int, str]:
    return controller.explain_all(np.unique(reasons[reasons != NO_REASON]).tolist())


def _messages(deliveries: np.ndarray) -> np.ndarray:
    message, read = deliveries["message"], deliveries["clock"]
    sent = read - 1 - np.take(DELAYS, message["kind"])
    fields = [message["sender"], deliveries["recipient"], message["kind"]]
    return np.column_stack([sent, read, *fields, message["value"], message["stamp"]])


def _results_for(seeds: ArrayLike, parameter: str) -> np.ndarray:
    seeds = np.atleast_1d(seeds)
    whole = seeds.dtype.kind == "i" or (seeds.dtype.kind == "u" and (seeds < 2**63).all())
    if seeds.ndim > 1 or (seeds.size and not whole):
        # A float has lost the low bits of a 63-bit seed, and would play some other game.
        raise InputError(
            f"{parameter}: expected whole numbers from -2**63 to 2**63 - 1, one for each game, "
            f"not {np.array2string(seeds.ravel()[:3], separator=', ')[1:-1]} "
            f"({seeds.dtype}, shape {seeds.shape})"
        )
    results = np.zeros(len(seeds), RESULT)
    results["seed"] = seeds
    return results
