"""The folder that a notebook writes its results to."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ..arena.replay import Replay
from ..controllers import RuleTable
from ..display import figures
from ..display.player import Player
from ..display.tables import Table, to_csv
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
        (self.folder / RECORD).unlink(missing_ok=True)
        self._items: dict[tuple[str, str], dict[str, Any]] = {}

    def data(self, name: str, frame: pd.DataFrame) -> None:
        self._write(f"{name}.csv", to_csv(frame))

    def table(self, name: str, frame: pd.DataFrame, caption: str) -> Table:
        """Outside the CSV, settings that are the same in every row move to the caption."""
        frame = frame.reset_index() if any(frame.index.names) else frame
        self.data(name, frame)
        settings = [n for n in frame.columns if n in type(self.study).model_fields]
        fixed = [n for n in settings if len(frame) > 2 and frame[n].nunique() == 1]
        if fixed:
            caption += f" ({', '.join(f'{n} {frame[n].iloc[0]}' for n in fixed).replace('_', ' ')})"
        table = Table(frame.drop(columns=fixed), caption)
        self._write(f"{name}.md", table.to_markdown())
        self._write(f"{name}.tex", table.to_latex())
        cells = json.loads(table.frame.to_json(orient="split", index=False))
        self._list("table", name, caption, **cells)
        return table

    def figure(self, name: str, ax: Axes, caption: str) -> None:
        figures.save(ax, self.folder / name)
        self._list("figure", name, caption)

    def replays(self, name: str, replays: list[Replay], caption: str) -> Player:
        files = [f"{name}_{number + 1}.txt" for number in range(len(replays))]
        for replay, file in zip(replays, files, strict=True):
            replay.save(self.folder / file)
        self._list("replays", name, caption, files=files)
        return Player(*replays)

    def rule_table(self, name: str, table: RuleTable) -> None:
        table.save(self.folder / f"{name}.rules")

    def finish(self) -> None:
        record = {
            "format": FORMAT,
            "version": version("pacworkbench"),
            "title": self.title,
            "parameters": self.study.model_dump(exclude={"output_dir", "workers"}),
            "items": list(self._items.values()),
        }
        self._write(RECORD, json.dumps(record, indent=1, default=repr) + "\n")

    def _list(self, kind: str, name: str, caption: str, **details: Any) -> None:
        """A cell that is run again replaces its entry."""
        self._items[kind, name] = {"kind": kind, "name": name, "caption": caption, **details}

    def _write(self, file: str, text: str) -> None:
        (self.folder / file).write_text(text, "utf-8", newline="\n")
