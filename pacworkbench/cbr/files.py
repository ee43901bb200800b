"""Checking case bases, and keeping them as Parquet."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from ..engine.moves import MOVES
from ..engine.tables import MAX_NODES
from ..errors import InputError
from ..players import Side
from ..storage.files import to_read, to_write
from .attributes import ATTRIBUTES, GHOST_ATTRIBUTES
from .episodes import LETTERS

FORMAT = 2  # a Pac-Man's cases with none but our attributes are still written as format 1
MAX_CASES = 50_000_000
OWN = "own_attributes"  # the column that names a user's, since it survives whatever pandas does
COLUMNS = ["game", "time", "maze", "state", "cell", "heading", "action", "outcome"]
COLUMNS += ["points", "died", "followed", "reason", "uses", "value", OWN]
_PLACE = {"maze": 2**32, "cell": MAX_NODES}
_LIMITS = {
    "pacman": _PLACE | dict.fromkeys(ATTRIBUTES, 256),
    "ghosts": _PLACE | {"heading": MOVES} | dict.fromkeys(GHOST_ATTRIBUTES, 256),
}


def side_of(cases: pd.DataFrame) -> Side:
    return "ghosts" if set(GHOST_ATTRIBUTES) <= set(cases.columns) else "pacman"


def own_attributes(cases: pd.DataFrame) -> list[str]:
    """The names of the user's attributes that the cases were acquired with."""
    lists: Any = cases[OWN].astype("category").cat.categories if OWN in cases else []
    return list(dict.fromkeys(name for listed in lists for name in str(listed).split()))


def checked(cases: Any, source: str, *needed: str) -> pd.DataFrame:
    """A copy with its rows numbered from 0, once all that a player reads is known to be sound."""
    if not isinstance(cases, pd.DataFrame):
        raise InputError(
            f"{source}: expected a DataFrame from cbr.acquire, not {type(cases).__name__}"
        )
    limits, own = _LIMITS[side_of(cases)], own_attributes(cases)
    if missing := [name for name in [*limits, *own, "action", *needed] if name not in cases]:
        raise InputError(f"{source}: not a case base, since it lacks {', '.join(missing[:3])}")
    if len(cases) > MAX_CASES:
        raise InputError(f"{source}: {len(cases):,} cases are over the limit of {MAX_CASES:,}")
    for name, limit in limits.items():
        values = cases[name].to_numpy()
        if values.dtype.kind not in "iu":
            values = pd.to_numeric(cases[name], errors="coerce").to_numpy(float)
            values = np.where(values == np.floor(values), values, np.nan)
        sound = (values >= 0) & (values < limit)
        _require(sound, source, f"{name} should be a whole number from 0 to {limit - 1}")
    for name in own:
        values = pd.to_numeric(cases[name], errors="coerce").to_numpy(float, na_value=np.nan)
        _require(
            np.isfinite(values), source, f"{name} should be a number; acquire all cases with it"
        )
    codes, actions = pd.factorize(cases["action"], use_na_sentinel=False)
    spelt = np.array(
        [isinstance(text, str) and _is_action(text) for text in actions.tolist()], bool
    )
    _require(spelt[codes], source, f"action should be made of the letters {LETTERS}")
    return cases.reset_index(drop=True)


def _is_action(text: str) -> bool:
    return text != "" and text.strip(LETTERS) == ""


def _require(sound: np.ndarray, source: str, problem: str) -> None:
    if not sound.all():
        raise InputError(f"{source}, row {sound.argmin()}: {problem}")


def save(cases: pd.DataFrame, path: str | PathLike[str]) -> None:
    cases = checked(cases, "cases")
    is_plain = side_of(cases) == "pacman" and not own_attributes(cases)
    cases.attrs = {"format": 1 if is_plain else FORMAT}
    cases.to_parquet(to_write(path), index=False)


def load(path: str | PathLike[str]) -> pd.DataFrame:
    path = to_read(path)
    try:
        cases = pd.read_parquet(path)
    except ValueError:
        raise InputError(f"{path}: not a Parquet file, or cut short") from None
    if cases.attrs.pop("format", FORMAT) > FORMAT:
        raise InputError(f"{path}: written by a newer pacworkbench")
    return checked(cases, str(path))
