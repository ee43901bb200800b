"""What every study shares: checked parameters, random streams by purpose, and units of work."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from functools import partial
from typing import Annotated, Any, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from ..arena.games import Games, draw_seeds, play
from ..arena.parallel import (
    GPU,
    Workers,
    finished,
    on_cluster,
    placed,
    planned_threads,
    thread_count,
)
from ..arena.tuning import Generations
from ..engine.rules import Rules, RulesField
from ..errors import Seed, Settings
from ..players import ControllerLike, find
from ..store import ABSENT, Store
from .lineage import lineage

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    for position, value in enumerate(values):
        if value in values[:position]:
            raise ValueError(f"{value!r} is listed twice")
    return values


# One value, or a list of different ones.
Several = Annotated[
    list[T], Field(min_length=1), BeforeValidator(_as_list), AfterValidator(_distinct)
]


class Purpose(IntEnum):
    """Each has streams of its own, so that no champion is scored on seeds that chose it."""

    BREEDING = 0
    TRAINING = 1
    PLAYOFF = 2
    FRESH = 3
    CONTROL = 4
    FINAL = 5


class Study(Settings):
    """Once it has an `Output`, it keeps its work in that folder and reuses it."""

    seed: Seed = 1
    rules: RulesField = Rules()
    workers: Workers = None
    device: str = "cpu"
    output_dir: str = "outputs"
    _store: Store | None = PrivateAttr(None)
    _within_a_unit: bool = PrivateAttr(False)

    @model_validator(mode="after")
    def _place(self) -> Self:
        vars(self)["workers"] = placed(self.workers, self.device)
        return self

    @classmethod
    def from_notebook(cls, variables: Mapping[str, Any]) -> Self:
        """Check a notebook's parameters, given its `globals()`.

        papermill only warns of an unknown name, so every name that the latest cell headed
        `# Parameters` assigns is checked too. papermill heads its injected cell that way.
        """
        cells = [cell for cell in variables.get("In", []) if cell.startswith("# Parameters")]
        assigned = re.findall(r"^(\w+) *=", cells[-1], re.MULTILINE) if cells else []
        names = [*cls.model_fields, *assigned]
        study = cls(**{name: variables[name] for name in names if name in variables})
        if notebook := lineage():
            notebook.studies.append(study)
        return study

    @classmethod
    def deciding(cls) -> list[str]:
        """The parameters that results may depend on."""
        return [
            name for name in cls.model_fields if name not in ("output_dir", "workers", "device")
        ]

    def identity(self) -> str:
        """The same for studies that give the same results."""
        return Store.key(self.narrowed(self.deciding()))

    def stream(self, purpose: Purpose, repeat: int = 0) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.seed, spawn_key=(purpose, repeat))

    def game_seeds(self, purpose: Purpose, games: int, repeat: int = 0) -> np.ndarray:
        return draw_seeds(np.random.default_rng(self.stream(purpose, repeat)), games)

    @property
    def checkpoints(self) -> Store | None:
        """A cluster's worker can keep them only if it shares the folder."""
        return self._store if self._store and self._store.folder.is_dir() else None

    def narrowed(self, uses: Sequence[str]) -> Self:
        """A copy that lacks every other parameter, so that reading one of those is an error."""
        study = self.model_copy()
        for name in vars(self).keys() - {"seed", "rules", *uses}:
            del vars(study)[name]
        return study

    def units(
        self,
        work: Callable[[Any, list[T]], Sequence[Any]],
        jobs: Sequence[T],
        uses: Sequence[str] = (),
        *,
        unit: str = "run",
        alike: Callable[[T], Any] = lambda job: None,
        together: int = 1,
    ) -> list[Any]:
        """Each job's result, from the store or else from `work(study, some jobs)`, in parallel.

        That study has only `seed`, `rules` and the parameters in `uses`, so these and the job
        decide its result, which must be something that a `Store` holds. Up to `together` jobs in a
        row that are `alike` go to one call.
        """
        study, store = self.narrowed(uses), self._store
        common = Store.key(study, work)
        keys = [Store.key(common, job) for job in jobs] if store else []
        results = [store.get(key) for key in keys] if store else [ABSENT] * len(jobs)
        missing = [number for number, result in enumerate(results) if result is ABSENT]
        threads = thread_count(self.workers) if missing else 1
        share = math.ceil(len(missing) / planned_threads(self.workers)) if missing else 1
        size, tasks = min(together, share), []
        for _, numbers in itertools.groupby(missing, lambda number: alike(jobs[number])):
            row = list(numbers)
            tasks += [row[start : start + size] for start in range(0, len(row), size)]

        # A few tasks are driven from here, and share out their games. Many each take a thread.
        few = self.workers == GPU or len(tasks) < (
            threads if on_cluster(self.workers) else 4 * threads
        )
        vars(study)["workers"], study._within_a_unit = self.workers if few else 1, True
        drivers = min(len(tasks), threads, 32) if few else self.workers
        batches, sizes = [[jobs[n] for n in task] for task in tasks], list(map(len, tasks))
        for done, values in finished(partial(work, study), batches, drivers, sizes, unit, True):
            for number, value in zip(tasks[done], values, strict=True):
                results[number] = value
                if store:
                    store.put(keys[number], value)
        if store:
            store.computed += len(missing)
            store.reused += len(jobs) - len(missing)
        return results

    def each(
        self,
        work: Callable[..., Any],
        jobs: Sequence[tuple[Any, ...]],
        uses: Sequence[str] = (),
        unit: str = "run",
    ) -> list[Any]:
        """`units`, for work that takes one job at a time, as `work(study, *job)`."""
        return self.units(partial(_one_by_one, work), jobs, uses, unit=unit)

    def play(
        self,
        pacman: ControllerLike,
        ghosts: ControllerLike,
        seeds: np.ndarray,
        rules: Rules | None = None,
    ) -> pd.DataFrame:
        """`pw.play`, as a unit of its own unless it is part of one."""
        players, rules = (find("pacman", pacman), find("ghosts", ghosts)), rules or self.rules
        store = None if self._within_a_unit else self._store
        key = Store.key(*players, seeds, rules) if store else ""
        if store and (games := store.get(key)) is not ABSENT:
            store.reused += 1
            return games
        games = play(*players, seeds=seeds, rules=rules, workers=self.workers)
        if store:
            store.put(key, games)
            store.computed += 1
        return games


def _one_by_one(work: Callable[..., Any], study: Study, jobs: list[tuple[Any, ...]]) -> list[Any]:
    return [work(study, *job) for job in jobs]


class Lesson(Study):
    """The parameters of a notebook that teaches the library's own calls."""

    games: Games = 1_000
    generations: Generations = 12
