"""`play` and `record`."""

from typing import Annotated

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import Field

from ..engine.rules import RulesLike
from ..engine.state import ENDINGS
from ..errors import Count, InputError, Seed, Settings
from ..players import ControllerLike
from ..progress import resumable, stop_if_checking
from ..seeds import draw_seeds
from ..storage.store import StoreLike, store_of
from .pairing import Pairing
from .parallel import Workers, placed
from .replay import Replay

MAX_GAMES = 100_000_000  # in one call
Games = Annotated[Count, Field(le=MAX_GAMES)]

_COUNTS = ("seed", "score", "ticks", "level", "lives", "pills", "power_pills", "ghosts_eaten")
MEASURES = (*_COUNTS[1:], "deaths")  # the columns that can be a fitness
_ENDING = pd.CategoricalDtype(list(ENDINGS[1:]))


class Request(Settings):
    games: Games
    seed: Seed
    workers: Workers


@resumable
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
    checkpoints: StoreLike = None,
) -> pd.DataFrame:
    """Play games and return a row for each.

    Either `games` (default 1) games' seeds are drawn from `seed` (default 0), or `seeds` lists
    them. `workers` is a number of threads, all cores by default, or a Dask client or scheduler's
    address. `device="cuda"` plays on a GPU instead. The results depend on neither. Given a
    folder for `checkpoints`, the same call reads its games from there.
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
    stop_if_checking()
    store = store_of(checkpoints)
    return games_table(pairing.play(seeds, request.workers, store=store, progress=progress))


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
    stop_if_checking()
    return pairing.record(seed, explain)


def games_table(results: np.ndarray) -> pd.DataFrame:
    counts = {name: results[name].astype(np.int64) for name in _COUNTS}
    ending = pd.Categorical.from_codes(results["ending"].astype(np.int8) - 1, dtype=_ENDING)
    deaths = results["deaths"].astype(np.int64)
    return pd.DataFrame({**counts, "ending": ending, "deaths": deaths}, copy=False)
