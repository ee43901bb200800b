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
from ..engine.rules import RULES_VERSION
from ..errors import InputError, Settings
from ..players import Controller, RuleTable
from ..progress import scope
from ..seeds import Purpose
from ..storage.files import DRAFTS
from ..storage.keys import digest
from ..storage.store import Store
from . import table_files
from .draft import Draft
from .folders import FORMAT, NOTEBOOK_CODE, RECORD, WORK, project_root, read_record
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
    """

    def __init__(self, study: Study, title: str, settings: Mapping[str, Any] | None = None) -> None:
        self.study, self.title = study, title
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

    def data(self, name: str, frame: pd.DataFrame) -> None:
        with self._saving(name) as folder:
            table_files.save(flat(frame), folder, name)
        self._files["data"][name] = f"{name}.csv"

    def table(self, name: str, frame: pd.DataFrame, caption: str) -> Table:
        """Outside the CSV, empty columns go, and constant settings move to the caption."""
        frame = flat(frame)
        self.data(name, frame)
        settings = [column for column in frame.columns if column in self.parameters]
        fixed = [column for column in settings if len(frame) > 2 and frame[column].nunique() == 1]
        if fixed:
            values = ", ".join(f"{column} {frame[column].iloc[0]}" for column in fixed)
            caption += f" ({values.replace('_', ' ')})"
        shown = frame.drop(columns=fixed).dropna(axis=1, how="all")
        table = Table(shown, caption)
        with self._saving(name) as folder:
            for suffix, text in (("md", table.to_markdown()), ("tex", table.to_latex())):
                (folder / f"{name}.{suffix}").write_text(text, "utf-8", newline="\n")
        cells = json.loads(shown.to_json(orient="split", index=False, double_precision=15))
        self._list("table", name, caption, **cells, columns_name=shown.columns.name)
        return table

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
        file = f"{name}.rules" if isinstance(controller, RuleTable) else f"{name}.json"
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
        items = {"items": list(self._items.values())}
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
