"""Revise, retain and forget: a case base learns from the games that it plays.

`episodes` are those that `acquire` reads from a CasePlayer's games, whose `reason` is the row of
the case that was used. Each function returns a new case base.
"""

import numpy as np
import pandas as pd

from ..errors import InputError
from .files import checked, own_attributes, side_of
from .reuse import NO_CASE

_BAD = {"pacman": -100, "ghosts": -200}  # she scores all the time, which counts against a ghost


def _alike(cases: pd.DataFrame, episodes: pd.DataFrame) -> None:
    if side_of(cases) != side_of(episodes):
        raise InputError(f"episodes: acquire them with side={side_of(cases)!r}, as the cases were")


def _with_record(cases: pd.DataFrame) -> pd.DataFrame:
    """Cases that have never been revised, perhaps among ones that have, are unused."""
    cases = checked(cases, "cases")
    record = cases.reindex(columns=["uses", "value"]).fillna(0)
    return cases.assign(uses=record["uses"].astype(int), value=record["value"].astype(float))


def revise(cases: pd.DataFrame, episodes: pd.DataFrame) -> pd.DataFrame:
    """Update each case's `uses`, and its `value`: the mean of what followed them."""
    cases = _with_record(cases)
    episodes = checked(episodes, "episodes", "reason", "followed")
    _alike(cases, episodes)
    rows = episodes["reason"].to_numpy()
    used = (rows >= 0) & (rows != NO_CASE)
    rows = rows[used]
    if (rows >= len(cases)).any() or (
        cases["cell"].to_numpy()[rows] != episodes["cell"][used]
    ).any():
        raise InputError("episodes should come from games that were played with these cases")
    uses = cases["uses"] + np.bincount(rows, minlength=len(cases))
    gained = np.bincount(rows, episodes["followed"][used], len(cases))
    return cases.assign(
        uses=uses, value=(cases["uses"] * cases["value"] + gained) / uses.clip(lower=1)
    )


def retain(cases: pd.DataFrame, episodes: pd.DataFrame, least: float = 15) -> pd.DataFrame:
    """Add the episodes that were followed by at least `least`, as cases."""
    episodes = checked(episodes, "episodes", "followed")
    cases = _with_record(cases)
    _alike(cases, episodes)
    if different := set(own_attributes(cases)) ^ set(own_attributes(episodes)):
        raise InputError(
            f"episodes: acquire them with the cases' attributes; they differ in {min(different)}"
        )
    good = episodes[episodes["followed"] >= least].assign(uses=0, value=0.0)
    return pd.concat([cases, good], ignore_index=True)


def forget(cases: pd.DataFrame, least: float | None = None, uses: int = 2) -> pd.DataFrame:
    """Drop the cases whose value is under `least` after at least `uses` uses.

    `least` is by default -100 for Pac-Man, and -200 for ghosts.
    """
    cases = _with_record(cases)
    least = _BAD[side_of(cases)] if least is None else least
    return cases[(cases["uses"] < uses) | (cases["value"] >= least)].reset_index(drop=True)
