"""The folder that a notebook writes its results to."""

import json
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes

from ..controllers import RuleTable
from ..display import figures
from ..display.tables import Table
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
    def __init__(self, study: Study) -> None:
        self.study = study
        self.folder = project_root() / study.output_dir
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / RECORD).unlink(missing_ok=True)

    def data(self, name: str, frame: pd.DataFrame) -> None:
        frame.to_csv(self.folder / f"{name}.csv", index=False, lineterminator="\n")

    def table(self, name: str, frame: pd.DataFrame, caption: str) -> Table:
        self.data(name, frame)
        return Table(frame, caption)

    def figure(self, name: str, ax: Axes) -> None:
        figures.save(ax, self.folder / name)

    def rule_table(self, name: str, table: RuleTable) -> None:
        table.save(self.folder / f"{name}.rules")

    def finish(self) -> None:
        record = {
            "format": FORMAT,
            "version": version("pacworkbench"),
            "parameters": self.study.model_dump(exclude={"output_dir", "workers"}),
        }
        text = json.dumps(record, indent=2, default=repr)
        (self.folder / RECORD).write_text(text + "\n", "utf-8")
