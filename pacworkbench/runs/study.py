"""A notebook's checked parameters."""

import contextlib
from collections.abc import Callable, MutableMapping, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import PrivateAttr, model_validator

from ..arena.games import Games, play
from ..arena.parallel import Workers, placed, spread
from ..engine.rules import Rules, RulesField
from ..errors import Seed, Settings, unknown
from ..evolution.driver import Generations
from ..players import ControllerLike
from ..seeds import Purpose, Seeds
from ..storage.store import Store
from .notebooks import HEADING, declared
from .watch import Watch, is_interactive

_PLACES = ("output_dir", "workers", "device")  # they decide no result


class Study(Settings):
    """Parameters that every notebook has. A subclass declares more, with their types."""

    seed: Seed = 1
    rules: RulesField = Rules()
    workers: Workers = None
    device: str = "cpu"
    output_dir: str = "outputs"
    _others: dict[str, Any] = PrivateAttr({})  # the notebook's parameters that are no fields
    _watch: Watch | None = PrivateAttr(None)
    _store: Store | None = PrivateAttr(None)

    @model_validator(mode="after")
    def _check_device(self) -> Self:
        placed(self.workers, self.device)
        return self

    @classmethod
    def from_notebook(cls, variables: MutableMapping[str, Any]) -> Self:
        """Check a notebook's parameters, given its `globals()`.

        They are the fields, and whatever its cell headed `# Parameters` assigns.
        """
        cells = []
        for cell in variables.get("In", []):
            with contextlib.suppress(SyntaxError):
                cells += [declared(cell)] if cell.startswith(HEADING) else []
        # In a batch run the first is the notebook's own, and papermill only warns of unknown names.
        defaults = cells[-1 if is_interactive() else 0] if cells else {}
        names = list(dict.fromkeys([*cls.model_fields, *defaults]))
        for name in cells[-1] if cells else ():
            if name not in names:
                raise unknown("parameter", name, names)

        given = {name: variables[name] for name in names if name in variables}
        study = cls.of(given, defaults)
        study._watch = Watch(variables, given, lambda values: cls.of(values, defaults).parameters)
        return study

    @classmethod
    def of(cls, values: dict[str, Any], defaults: dict[str, Any]) -> Self:
        """A study of some values. `defaults` are those that the notebook itself gives."""
        study = cls(**{name: values[name] for name in cls.model_fields if name in values})
        study._others = {n: value for n, value in values.items() if n not in cls.model_fields}
        return study

    @property
    def parameters(self) -> dict[str, Any]:
        """All that results may depend on, by name."""
        values = dict(self) | self._others
        return {name: value for name, value in values.items() if name not in _PLACES}

    @property
    def checkpoints(self) -> Store | None:
        """Where the verbs keep their work, once the study has an `Output`."""
        return self._store

    def stream(self, purpose: Purpose, repeat: int = 0) -> np.random.SeedSequence:
        return Seeds(self.seed).stream(purpose, repeat)

    def game_seeds(self, purpose: Purpose, games: int, repeat: int = 0) -> np.ndarray:
        return Seeds(self.seed).games(purpose, games, repeat)

    def play(
        self,
        pacman: ControllerLike,
        ghosts: ControllerLike,
        seeds: np.ndarray,
        rules: Rules | None = None,
    ) -> pd.DataFrame:
        """`pw.play`, with this study's rules, workers and stored work."""
        running = {"workers": placed(self.workers, self.device), "checkpoints": self.checkpoints}
        return play(pacman, ghosts, seeds=seeds, rules=rules or self.rules, **running)

    def each(
        self,
        work: Callable[..., Any],
        jobs: Sequence[tuple[Any, ...]],
        uses: Sequence[str] = (),
        unit: str = "run",
    ) -> list[Any]:
        """Each job's `work(study, *job)`, spread over the workers.

        The study has only `seed`, `rules` and the parameters in `uses`. The work always runs, and
        is quick when run again because the games that it plays are stored.
        """
        study = self.model_copy(update={"device": "cpu"})
        study._watch = None
        for name in type(self).model_fields.keys() - {"seed", "rules", *_PLACES, *uses}:
            del vars(study)[name]
        workers = placed(self.workers, self.device)
        results = dict(spread(partial(_one_by_one, study, work), jobs, workers, unit))
        return [results[number] for number in range(len(jobs))]


def _one_by_one(study: Study, work: Callable[..., Any], jobs: list[Any], workers: Any) -> list[Any]:
    return [work(study.model_copy(update={"workers": workers}), *job) for job in jobs]


class Lesson(Study):
    """The parameters of a notebook that teaches the library's own calls."""

    games: Games = 1_000
    generations: Generations = 12
