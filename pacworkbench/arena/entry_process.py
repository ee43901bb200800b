"""The process in which one entry plays its opponents. `referee.py` watches it from outside."""

import faulthandler
import os
import pickle
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import tqdm

from ..engine.rules import Rules
from ..players import Controller, Side, find
from ..players.controller import SIDE_NAMES
from ..players.fresh_start import FreshStarts
from ..players.lineup import Lineup
from ..players.user import UserController
from ..progress import scope
from ..storage.keys import key_of
from ..storage.store import Store
from .faults import details_of
from .kernel import compiled_kernel
from .pairing import Pairing

# The files that the referee reads, even once this process has died.
SIMULATOR, STACK = "simulator", "stack"


class Entry(NamedTuple):
    side: Side
    name: str
    packed: bytes  # as a pickle, which only this process opens
    built_in: bool  # it runs nobody's code but ours


class Conditions(NamedTuple):
    """What all the pairings of a league share."""

    rules: Rules
    seeds: np.ndarray
    time_limit: float
    checkpoints: Path | None


# The messages to the referee.


class Step(NamedTuple):
    """What begins now, and whose code it runs if that is one side's."""

    doing: Literal["starting", "waiting", "importing", "compiling", "playing"]
    side: Side | None = None


class Played(NamedTuple):
    results: np.ndarray
    reused: bool  # from the checkpoints


class Failed(NamedTuple):
    side: Side | None  # if the exception names one
    details: dict[str, Any]


def play_opponents(
    entry: Entry, opponents: list[Entry], conditions: Conditions, referee: Connection, folder: Path
) -> None:
    """Send the results against each opponent in turn, until something fails."""
    _detach(referee, folder / STACK)
    scope.stop = np.zeros(1, bool)  # as in a pool's task, games stay on this thread
    simulator = np.asarray(np.memmap(folder / SIMULATOR))
    try:
        player = _load(entry, conditions.rules, referee)
        for opponent in opponents:
            players = {
                entry.side: player,
                opponent.side: _load(opponent, conditions.rules, referee),
            }
            pairing = Pairing(players["pacman"], players["ghosts"], conditions.rules)
            referee.send(_play(pairing, conditions, referee, simulator))
    except BaseException as error:
        named = (side for side in SIDE_NAMES if _begins_with(error, _title(side)))
        referee.send(Failed(next(named, None), details_of(error)))  # type: ignore[arg-type]


def _title(side: str) -> str:
    """What errors call a side's entry here. Their own names may be the same on both sides."""
    return f"the {SIDE_NAMES[side]}"


def _begins_with(error: BaseException, text: str) -> bool:
    return bool(error.args) and isinstance(error.args[0], str) and error.args[0].startswith(text)


def _load(entry: Entry, rules: Rules, referee: Connection) -> Controller:
    """An entry's controller, after all the checks that need no opponent."""
    referee.send(Step("importing", entry.side))
    player = find(entry.side, pickle.loads(entry.packed)).named(_title(entry.side))
    player.check(rules)
    key_of(player)  # refuses compiled code that no seed would fix
    if isinstance(player, UserController) and not player.behaviour.compiled:
        with FreshStarts([player]) as starts:
            starts.begin(0, 0)  # and uncompiled code
    return player


def _play(
    pairing: Pairing, conditions: Conditions, referee: Connection, simulator: np.ndarray
) -> Played:
    referee.send(Step("waiting"))
    store = _store_at(conditions.checkpoints)
    if store and (kept := store.recall(pairing.key({}, conditions.seeds))):
        return Played(kept["results"], reused=True)
    compiled_kernel(pairing.rules.scale)
    for player in (pairing.pacman, pairing.ghosts):
        referee.send(Step("compiling", player.side))
        if player.behaviour.compiled or isinstance(player, UserController):
            Lineup(pairing.rules, player)
    pairing.shared_memory = simulator
    simulator[:] = 0  # of the last opponent's game
    referee.send(Step("playing"))
    return Played(pairing.play(conditions.seeds, 1, store=store), reused=False)


def _store_at(folder: Path | None) -> Store | None:
    """A cluster's worker may not see the folder."""
    return Store(folder) if folder and folder.is_dir() else None


def _detach(referee: Connection, stack: Path) -> None:
    """Keep what an entry prints and signals from the user's process, and note where it dies."""
    if hasattr(os, "setsid"):
        os.setsid()  # a group of its own, with any processes that the entry starts
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the referee
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):  # input, output and errors
        os.dup2(nowhere, stream)
    os.environ["MPLBACKEND"] = "Agg"  # or `plt.show()` would wait for a person
    tqdm.tqdm.set_lock(threading.RLock())  # its own is a semaphore, which would leak at a kill
    file = os.open(stack, os.O_WRONLY)
    faulthandler.enable(file, all_threads=False)
    if hasattr(faulthandler, "register"):
        faulthandler.register(signal.SIGTERM, file, all_threads=False, chain=True)
    threading.Thread(target=_end_with, args=[referee], daemon=True).start()


def _end_with(referee: Connection) -> None:
    """The referee never writes, so this wakes only if the user's process was killed."""
    with suppress(EOFError, OSError):
        referee.poll(None)
    kill_group(os.getpid())
    os._exit(1)


def kill_group(leader: int) -> None:
    """Kill whatever is left of an entry's processes. Windows has no such groups."""
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
