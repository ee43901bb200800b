"""The folder that a notebook writes its results to."""

import contextlib
import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ..arena.replay import Replay
from ..controllers import RuleTable
from ..controllers.stored import Stored
from ..display import figures
from ..display.player import Player
from ..display.tables import Table, flat, to_csv
from .study import Study

RECORD = "run.json"  # written last, so it marks a finished run
FORMAT = 1


def project_root() -> Path:
    """The nearest folder, from here upwards, with notebooks/ and parameters/; else here."""
    here = Path.cwd()
    projects = (
        folder
        for folder in (here, *here.parents)
        if (folder / "notebooks").is_dir() and (folder / "parameters").is_dir()
    )
    return next(projects, here)


class Output:
    """Saves each result as it comes, and lists it for the report."""

    def __init__(self, study: Study, title: str) -> None:
        self.study, self.title = study, title
        self.folder = project_root() / study.output_dir
        self.folder.mkdir(parents=True, exist_ok=True)
        parameters = self.study.model_dump(exclude={"output_dir", "workers"})
        self._parameters = json.loads(json.dumps(parameters, default=repr))
        # Running cells of a finished notebook again updates its run, and loses none of it.
        self._items = {(item["kind"], item["name"]): item for item in self._items_of_same_run()}
        self._finished = bool(self._items)

    def _items_of_same_run(self) -> list[dict[str, Any]]:
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads((self.folder / RECORD).read_bytes())
            if (record["format"], record["parameters"]) == (FORMAT, self._parameters):
                return record["items"]
        return []

    def data(self, name: str, frame: pd.DataFrame) -> None:
        self._write(f"{name}.csv", to_csv(frame))

    def table(self, name: str, frame: pd.DataFrame, caption: str) -> Table:
        """Outside the CSV, empty columns go, and constant settings move to the caption."""
        frame = flat(frame)
        self.data(name, frame)
        settings = [n for n in frame.columns if n in type(self.study).model_fields]
        fixed = [n for n in settings if len(frame) > 2 and frame[n].nunique() == 1]
        if fixed:
            caption += f" ({', '.join(f'{n} {frame[n].iloc[0]}' for n in fixed).replace('_', ' ')})"
        shown = frame.drop(columns=fixed).dropna(axis=1, how="all")
        table = Table(shown, caption)
        self._write(f"{name}.md", table.to_markdown())
        self._write(f"{name}.tex", table.to_latex())
        cells = json.loads(shown.to_json(orient="split", index=False, double_precision=15))
        self._list("table", name, caption, **cells)
        return table

    def figure(self, name: str, ax: Axes, caption: str) -> None:
        figures.save(ax, self._path(name))
        self._list("figure", name, caption)

    def replays(self, name: str, replays: list[Replay], caption: str) -> Player:
        files = [f"{name}_{number + 1}.txt" for number in range(len(replays))]
        for replay, file in zip(replays, files, strict=True):
            replay.save(self._path(file))
        self._list("replays", name, caption, files=files)
        return Player(*replays)

    def rule_table(self, name: str, table: RuleTable) -> None:
        table.save(self._path(f"{name}.rules"))

    def controller(self, name: str, controller: Stored) -> None:
        controller.save(self._path(f"{name}.json"))

    def finish(self) -> None:
        self._finished = True
        record = {
            "format": FORMAT,
            "version": version("pacworkbench"),
            "title": self.title,
            "parameters": self._parameters,
            "items": list(self._items.values()),
        }
        self._write(RECORD, json.dumps(record, indent=1) + "\n")

    def _list(self, kind: str, name: str, caption: str, **details: Any) -> None:
        """A cell that is run again replaces its entry."""
        self._items[kind, name] = {"kind": kind, "name": name, "caption": caption, **details}
        if self._finished:
            self.finish()

    def _path(self, file: str) -> Path:
        """Where to write. An earlier run with other parameters is no longer whole after that."""
        if not self._finished:
            (self.folder / RECORD).unlink(missing_ok=True)
        return self.folder / file

    def _write(self, file: str, text: str) -> None:
        self._path(file).write_text(text, "utf-8", newline="\n")
