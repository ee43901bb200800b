"""`play` and `record`."""

from typing import Annotated

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field

from ..compiler.records import copied
from ..engine.messages import DELAYS
from ..engine.moves import GHOSTS, PACMAN
from ..engine.rules import GAME_TICKS, RulesLike
from ..engine.state import ENDINGS, NO_REASON
from ..errors import Count, InputError, Seed, Settings
from ..players import Controller, ControllerLike, Side
from .kernel import RESULT, Tape
from .pairing import Pairing
from .parallel import Workers, placed
from .replay import Replay
from .replay_notes import Setup

MAX_GAMES = 100_000_000  # in one call
Games = Annotated[Count, Field(le=MAX_GAMES)]

_COUNTS = ("seed", "score", "ticks", "level", "lives", "pills", "power_pills", "ghosts_eaten")
_ENDING = pd.CategoricalDtype(list(ENDINGS[1:]))


class Request(Settings):
    games: Games
    seed: Seed
    workers: Workers


def draw_seeds(rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    return rng.integers(2**63, size=shape)


def play(
    pacman: ControllerLike,
    ghosts: ControllerLike,
    games: int | None = None,
    *,
    seed: int | None = None,
    seeds: ArrayLike | None = None,
    rules: RulesLike = "cig2017",
    workers: Workers = None,
    device: str = "cpu",
    progress: bool = True,
) -> pd.DataFrame:
    """Play games and return a row for each.

    Either `games` (default 1) games' seeds are drawn from `seed` (default 0), or `seeds` lists
    them. `workers` is a number of threads, all cores by default, or a Dask client or scheduler's
    address. `device="cuda"` plays on a GPU instead. The results depend on neither.
    """
    workers = placed(workers, device)
    pairing = Pairing(pacman, ghosts, rules)
    request = Request(
        games=1 if games is None else games, seed=0 if seed is None else seed, workers=workers
    )
    if seeds is None:
        seeds = draw_seeds(np.random.default_rng(request.seed), request.games)
    elif games is not None or seed is not None:
        raise InputError("seeds: give either seeds, or games and seed, but not both")
    results = _results_for(seeds, "seeds")
    pairing.run(results, request.workers, progress=progress)
    return _to_frame(results)


def play_population(
    pacman: ControllerLike,
    ghosts: ControllerLike,
    genomes: np.ndarray,
    seeds: np.ndarray,
    *,
    side: Side,
    rules: RulesLike = "cig2017",
    workers: Workers = None,
) -> np.ndarray:
    """Results, shaped like `seeds`, of each row of `genomes` as that side's genes on its seeds."""
    results = _results_for(seeds.ravel(), "seeds")
    results[f"{side}_row"] = np.arange(len(genomes)).repeat(seeds.shape[1])
    Pairing(pacman, ghosts, rules).run(results, workers, genes={side: genomes})
    return results.reshape(seeds.shape)


def record(
    pacman: ControllerLike,
    ghosts: ControllerLike,
    seed: int = 0,
    *,
    rules: RulesLike = "cig2017",
    explain: bool = True,
) -> Replay:
    """Record one game. `seed` is the game's own, as in the `seed` column of `play`'s result.

    Without `explain`, reasons stay numbers, which is quicker for games that nobody will watch.
    """
    pairing = Pairing(pacman, ghosts, rules)
    results, tape = _results_for([seed], "seed"), Tape.of(GAME_TICKS, pairing.rules.scale)
    pairing.run(results, 1, tape=tape)
    frames, pacman, ghosts = tape.frames[: results["ticks"][0]], pairing.pacman, pairing.ghosts
    states, reasons = copied(frames["game"]), frames["reasons"].copy()
    setup = Setup(pacman=pacman.name, ghosts=ghosts.name, seed=seed, rules=pairing.rules)
    replay = Replay(
        states, setup, reasons, messages=_messages(tape.deliveries[: frames["deliveries"][-1]])
    )
    replay.beliefs = tape.beliefs[: frames["beliefs"][-1]].view("u2").reshape(-1, 3).astype("i4")
    if explain:
        replay.explanations = {
            "pacman": _explained(pacman, reasons[:, PACMAN]),
            "ghosts": _explained(ghosts, reasons[:, :GHOSTS]),
        }
        replay.comparisons = pacman.comparisons(states, reasons[:, PACMAN], pairing.rules)
    return replay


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


def _to_frame(results: np.ndarray) -> pd.DataFrame:
    counts = {name: results[name].astype(np.int64) for name in _COUNTS}
    ending = pd.Categorical.from_codes(results["ending"].astype(np.int8) - 1, dtype=_ENDING)
    return pd.DataFrame({**counts, "ending": ending}, copy=False)
