"""What evolution seeks: a column of the games' table, or a user's function of that table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arena.games import MEASURES, games_table
from ..errors import InputError, unknown

Measure = str | Callable[[pd.DataFrame], Any]
FitnessLike = Measure | Sequence[Measure] | Mapping[str, Measure]


class Objective(NamedTuple):
    name: str
    measure: Measure

    def of_each_game(self, results: np.ndarray, opponents: list[str]) -> np.ndarray:
        """Its value for results by controller, opponent and game."""
        if isinstance(self.measure, str):
            return results[self.measure]
        games = games_table(results.ravel())
        numbers = np.indices(results.shape)[1].ravel()
        games["opponent"] = pd.Categorical.from_codes(numbers, pd.Index(opponents))
        return self._checked(self.measure(games), results.ravel()["seed"]).reshape(results.shape)

    def _checked(self, given: Any, seeds: np.ndarray) -> np.ndarray:
        culprit = f"fitness: {getattr(self.measure, '__name__', self.name)}"
        if isinstance(given, pd.Series):
            given = given.sort_index()  # the function may have sorted the table
        try:
            values = np.asarray(given, float)
        except (TypeError, ValueError):
            raise InputError(f"{culprit} should return numbers, not {given!r:.40}") from None
        if values.shape != seeds.shape:
            found = "None" if given is None else f"shape {values.shape}"
            raise InputError(
                f"{culprit} should return a number for each of the table's {len(seeds):,} games, "
                f"not {found}"
            )
        if not (is_finite := np.isfinite(values)).all():
            game = is_finite.argmin()
            found = "NaN" if np.isnan(values[game]) else values[game]
            raise InputError(f"{culprit} gave {found} for the game with seed {seeds[game]}")
        return values


def objectives_of(fitness: FitnessLike) -> list[Objective]:
    """A list or a dict gives several. A function goes by its name, unless a dict gives another."""
    given: Any = fitness if isinstance(fitness, list | tuple | Mapping) else [fitness]
    measures = list(given.values() if isinstance(given, Mapping) else given)
    if not measures:
        raise InputError("fitness: give at least one")
    objectives: list[Objective] = []
    for number, measure in enumerate(measures):
        if not callable(measure):
            if not isinstance(measure, str) or measure.lower() not in MEASURES:
                raise unknown("fitness", measure, MEASURES)
            measure = measure.lower()
        name = measure if isinstance(measure, str) else getattr(measure, "__name__", "")
        if isinstance(given, Mapping):
            name = str(list(given)[number])
        elif not name.isidentifier():  # a lambda
            name = f"fitness_{number + 1}" if len(measures) > 1 else "fitness"
        if name in [earlier.name for earlier in objectives]:
            raise InputError(f"fitness: two are named {name!r}; name them in a dict")
        objectives.append(Objective(name, measure))
    return objectives


def over_opponents(values: np.ndarray) -> np.ndarray:
    """One number for each controller, from values by controller, opponent and game.

    It is the mean. Several opponents' means are averaged on a logarithmic scale, so that none
    drowns the rest. That scale is mirrored below 0, and is linear around it.
    """
    means = values.mean(axis=2)
    if means.shape[1] == 1:
        return means[:, 0]
    middle = (np.sign(means) * np.log1p(abs(means))).mean(axis=1)
    return np.sign(middle) * np.expm1(abs(middle))
