"""The folder that a notebook writes its results to."""

import json
import os
import platform
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..arena.parallel import placed
from ..arena.replay import Replay
from ..display import figures
from ..display.player import Player
from ..display.tables import Table, flat
from ..engine.rules import PRESETS, RULES_VERSION, Rules
from ..errors import InputError, Settings, unknown
from ..players import Controller, RuleTable
from ..progress import scope
from ..published import Paper
from ..seeds import Purpose
from ..storage.files import DRAFTS, project_root
from ..storage.keys import digest
from ..storage.store import Store
from . import claims, table_files
from .draft import Draft
from .folders import FORMAT, NOTEBOOK_CODE, RECORD, WORK, read_record
from .parameters import Parameters
from .study import Study


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def _plain(value: Any) -> Any:
    """A parameter that JSON has no form for."""
    if isinstance(value, Settings):
        return value.model_dump()
    if isinstance(value, np.ndarray | np.generic | range):
        return np.asarray(value).tolist()
    return str(getattr(value, "name", None) or getattr(value, "__name__", None) or repr(value))


def _in_words(value: Any) -> str:
    """A parameter's value, for a caption."""
    if isinstance(value, Rules):
        presets = (name for name, rules in PRESETS.items() if rules == value)
        return next(presets, f"({value.describe()})")
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else json.dumps(value, default=_plain).replace('"', "")


def _checked_changes(changes: Any, own: dict[str, Any]) -> dict[str, Any]:
    """A reading's values, checked as the parameters that they replace were."""
    if not isinstance(changes, Mapping):
        raise InputError(f"should map parameters to values, not {changes!r}")
    for name in changes:
        if name not in own:
            raise unknown("parameter of a reading", name, own)
    checked = Parameters.of(dict(changes), own).parameters
    return {name: checked[name] for name in changes}


def _header(title: str, parameters: dict[str, Any]) -> dict[str, Any]:
    parameters = json.loads(json.dumps(parameters, default=_plain))
    libraries = {name: version(name) for name in ("numpy", "numba", "cma")}
    return {
        "format": FORMAT,
        "id": digest(repr([parameters, os.environ.get(NOTEBOOK_CODE)]).encode()),
        "title": title,
        "version": version("pacworkbench"),
        "rules_version": RULES_VERSION,
        "libraries": {"python": platform.python_version()} | libraries,
        "parameters": parameters,
        "seeds": {
            "seed": parameters.get("seed"),
            "purposes": {purpose.name.lower(): purpose.value for purpose in Purpose},
        },
        "started": _now(),
    }


class Output:
    """Saves each result as it comes, and lists it for the report.

    The results stay in the subfolder `unfinished` until `finish`, so an earlier run stays whole.
    `settings` are recorded in place of the study's parameters, for results that carry their own.
    `paper` is the one that the notebook reproduces.
    """

    def __init__(
        self,
        study: Study,
        title: str,
        settings: Mapping[str, Any] | None = None,
        *,
        paper: Paper | None = None,
    ) -> None:
        self.study, self.title, self.paper = study, title, paper
        self._tests: list[claims.Test] = []
        self.parameters = study.parameters if settings is None else dict(settings)
        self.root = project_root()  # what relative paths among the parameters start from
        self._home = (self.root / study.output_dir).resolve()
        self._header = {}
        self._draft: Draft | None = None
        self.work: Store | None = None  # where the verbs keep theirs, as `checkpoints`
        if not scope.checking:
            self._header = _header(title, self.parameters)
            self._draft = Draft(self._home, self._header)
            self.work = study._store = Store(self._home / WORK)
        self._began = self._last = time.monotonic()
        self._timings: dict[str, float] = {}
        self._items: dict[tuple[str, str], dict[str, Any]] = {}
        self._files: dict[str, dict[str, str]] = {"data": {}, "champions": {}}

    @property
    def folder(self) -> Path:
        """Where the results are. Files that you add before `finish` become part of the run."""
        return self._draft.folder if self._draft else self._home

    @property
    def running(self) -> dict[str, Any]:
        """Keywords that tell a verb where to play and to keep its work. They decide no result."""
        return {"workers": placed(self.study.workers, self.study.device), "checkpoints": self.work}

    def readings(self) -> dict[str, dict[str, Any]]:
        """By name, the values that each reading gives to the parameters that the paper leaves open.

        The first is the notebook's own. The others change it as the parameter `readings` says.
        """
        own = self._own_reading()
        others = self.parameters.get("readings") or {}
        if not isinstance(others, Mapping) or claims.DEFAULT in others:
            raise InputError(f"readings: should map names other than {claims.DEFAULT!r} to changes")
        readings = {claims.DEFAULT: own}
        for name, changes in others.items():
            try:
                readings[str(name)] = own | _checked_changes(changes, own)
            except InputError as error:
                raise InputError(f"readings: {name}: {error}") from None
        return readings

    def _own_reading(self) -> dict[str, Any]:
        names = self.paper.readings if self.paper else ["rules"]
        return {name: self.parameters[name] for name in names if name in self.parameters}

    def _conditions(self, sample: str | None = None, intervals: bool = True) -> str:
        """What a reader must know before quoting a result."""
        reading = self._own_reading()
        if sample is None and (repeats := self.parameters.get("repeats")):
            sample = f"{repeats} repeat{'s' * (repeats != 1)}"
        facts = [sample, "95% intervals" if intervals else ""]
        facts += [f"rules {_in_words(reading.pop('rules'))}"] if "rules" in reading else []
        choices = ", ".join(
            f"{name.replace('_', ' ')} {_in_words(v)}" for name, v in reading.items()
        )
        facts += [f"default reading: {choices}"] if choices else []
        text = "; ".join(filter(None, facts))
        return text and f"{text[0].upper()}{text[1:]}."

    def data(self, name: str, frame: pd.DataFrame) -> None:
        with self._saving(name) as folder:
            table_files.save(flat(frame), folder, name)
        self._files["data"][name] = f"{name}.csv"

    def table(
        self, name: str, frame: pd.DataFrame, caption: str, *, sample: str | None = None
    ) -> Table:
        """Outside the CSV, empty columns go, and constant settings move to the caption.

        The caption also gives the conditions. `sample` says what the figures are means over, such
        as "500 games", where that is not the parameter `repeats`.
        """
        frame = flat(frame)
        self.data(name, frame)
        settings = [column for column in frame.columns if column in self.parameters]
        fixed = [column for column in settings if len(frame) > 2 and frame[column].nunique() == 1]
        if fixed:
            values = ", ".join(f"{column} {frame[column].iloc[0]}" for column in fixed)
            caption += f" ({values.replace('_', ' ')})"
        shown = frame.drop(columns=fixed).dropna(axis=1, how="all")
        conditions = self._conditions(sample, any(c.endswith("_low") for c in shown.columns))
        table = Table(shown, caption, conditions)
        with self._saving(name) as folder:
            for suffix, text in (("md", table.to_markdown()), ("tex", table.to_latex())):
                (folder / f"{name}.{suffix}").write_text(text, "utf-8", newline="\n")
        cells = json.loads(shown.to_json(orient="split", index=False, double_precision=15))
        details = {"conditions": conditions, "columns_name": shown.columns.name}
        self._list("table", name, caption, **cells, **details)
        return table

    def claims(self, results: Mapping[str, Mapping[str, Any]]) -> Table:
        """Give each of the paper's claims its verdict. The report opens with these.

        `results` has, for each reading, what `statistics.judged` gave for each claim's key.
        """
        if not self.paper:
            raise InputError("claims: give Output the paper that makes them, as paper=...")
        self._tests = claims.tests_of(self.paper, results, self.parameters)
        self.data("claim_tests", pd.DataFrame(map(dict, self._tests)))
        verdicts = claims.verdicts(self.paper, self._tests).reset_index(drop=True)
        return self.table("claims", verdicts, f"Claims of {self.paper.name}")

    def claims_by_reading(self) -> Table:
        """The verdicts that `claims` was given, with a column for each reading."""
        if not self.paper or not self._tests:
            raise InputError("claims_by_reading: call output.claims first")
        table = claims.against_readings(self.paper, self._tests)
        return self.table("claims_by_reading", table, "Each claim under each reading")

    def figure(self, name: str, ax: Axes, caption: str) -> None:
        with self._saving(name) as folder:
            figures.save(ax, folder / name)
        self._list("figure", name, caption)

    def replays(self, name: str, replays: list[Replay], caption: str) -> Player:
        files = [f"{name}_{number + 1}.txt" for number in range(len(replays))]
        with self._saving(name) as folder:
            for replay, file in zip(replays, files, strict=True):
                replay.save(folder / file)
        self._list("replays", name, caption, files=files)
        return Player(*replays)

    def controller(self, name: str, controller: Controller) -> None:
        as_rules = isinstance(controller, RuleTable) and controller.is_only_rules
        file = f"{name}.rules" if as_rules else f"{name}.json"
        with self._saving(name) as folder:
            controller.save(folder / file)
        self._files["champions"][name] = file

    def finish(self) -> None:
        """Make this the folder's run. An earlier one that differs is kept under a new name."""
        if not (self._draft and self.work):
            return
        self._check_parameters()
        timings = {
            "finished": _now(),
            "seconds": round(time.monotonic() - self._began, 1),
            "seconds_before": {name: round(took, 2) for name, took in self._timings.items()},
            "units": {"computed": self.work.computed, "reused": self.work.reused},
        }
        items: dict[str, Any] = {"items": list(self._items.values())}
        if self.paper:
            items["paper"] = self.paper.model_dump()
            items["conditions"] = self._conditions()
            items["tests"] = [test.model_dump() for test in self._tests]
        self._draft.finish(self._header | timings | self._files | items)
        self._draft = None

    def _check_parameters(self) -> None:
        if changed := self.study._watch and self.study._watch.look():
            raise InputError(
                f"{', '.join(changed)}: changed since this output was made, so nothing was saved; "
                "run the notebook's cells again from the top"
            )

    def _list(self, kind: str, name: str, caption: str, **details: Any) -> None:
        """A cell that is run again replaces its entry."""
        self._items[kind, name] = {"kind": kind, "name": name, "caption": caption, **details}

    def _reopened(self) -> Draft:
        if read_record(self._home / RECORD).get("started") != self._header["started"]:
            raise InputError(f"{self._home}: a newer run is there now; use its Output")
        draft = Draft(self._home, self._header)
        draft.add_finished()
        print("The finished run stays as it was until output.finish() is run again.")
        return draft

    @contextmanager
    def _saving(self, name: str) -> Iterator[Path]:
        """A folder whose files join the run's once they are whole."""
        self._check_parameters()
        self._draft = draft = self._draft or self._reopened()
        draft.check_open()
        prefix, suffix = DRAFTS.split("*")
        try:
            with tempfile.TemporaryDirectory(suffix, prefix, draft.folder) as folder:
                yield Path(folder)
                draft.add(list(Path(folder).iterdir()))
        except OSError as error:
            problem = f"cannot write {name} in {draft.folder}: {error.strerror}"
            raise OSError(error.errno, problem) from None
        now = time.monotonic()
        self._timings[name] = self._timings.get(name, 0) + now - self._last
        self._last = now
