"""Runs, read back from their folders."""

import json
import textwrap
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pydantic

from ..arena.replay import Replay
from ..errors import InputError
from . import champions
from .folders import FORMAT, RECORD, STARTED, is_running, project_root, read_record


class Item(pydantic.BaseModel):
    kind: Literal["table", "figure", "replays"]
    name: str
    caption: str
    columns: list[Any] = []  # of a table
    columns_name: str | None = None  # what its headings are, if they are data
    data: list[list[Any]] = []
    files: list[str] = []  # of replays


class Record(pydantic.BaseModel, extra="allow"):
    """What run.json holds."""

    format: int = pydantic.Field(le=FORMAT)
    version: str
    title: str
    parameters: dict[str, Any]
    items: list[Item]


class Run:
    """A finished run. Its files are read when they are first asked for."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder)
        if not (self.folder / RECORD).exists():
            cause = (
                "it did not finish; run it again"
                if (self.folder / STARTED).exists()
                else "no run is there"
            )
            raise InputError(f"{self.folder}: {cause}")
        try:
            self.record = Record(**json.loads((self.folder / RECORD).read_bytes()))
        except (ValueError, TypeError):
            raise InputError(
                f"{self.folder / RECORD}: damaged, or from a newer pacworkbench"
            ) from None
        self.title, self.parameters = self.record.title, self.record.parameters

    def file(self, name: str) -> Path:
        """A record from someone else must not pull other files into a report."""
        if not (path := self.folder / name).resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{self.folder / RECORD}: {name} is outside the run's folder")
        return path

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every CSV file, by name."""
        files = sorted(self.folder.glob("*.csv"))
        return {file.stem: pd.read_csv(file) for file in files}

    @property
    def history(self) -> pd.DataFrame | None:
        """A row for each generation of each evolution, if the run had any."""
        return self.tables.get("history")

    @cached_property
    def champions(self) -> dict[str, Any]:
        """Controllers, ready to play, by name."""
        tables = {file.stem: file.name for file in self.folder.glob("*.rules")}
        files = tables | getattr(self.record, "champions", {})
        return {name: champions.load(self.file(file)) for name, file in files.items()}

    @cached_property
    def replays(self) -> dict[str, list[Replay]]:
        items = [item for item in self.record.items if item.kind == "replays"]
        return {item.name: [Replay.load(self.file(name)) for name in item.files] for item in items}

    def __repr__(self) -> str:
        return f"<Run {self.folder.name}: {self.title}; tables {', '.join(self.tables)}>"


def load_run(folder: str | PathLike[str]) -> Run:
    """A finished run, by its folder or by its name under outputs/."""
    return Run(folder if Path(folder).is_dir() else project_root() / "outputs" / folder)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """Its parameters, with each of the rules as one."""
    parameters = dict(record.get("parameters", {}))
    return parameters.pop("rules", {}) | parameters


def list_runs(folder: str | PathLike[str] | None = None) -> pd.DataFrame:
    """A row for each run under a folder, by default outputs/, finished or not."""
    root = project_root() / "outputs" if folder is None else Path(folder)
    if not root.is_dir():
        raise InputError(f"{root}: there is no such folder")
    paths = sorted({file.parent for name in (STARTED, RECORD) for file in root.rglob(name)})
    records = [read_record(path / RECORD) or read_record(path / STARTED) for path in paths]
    rows = []
    for path, record in zip(paths, records, strict=True):
        status = "finished" if "items" in record else "unfinished" if record else "damaged"
        kin = [_flat(other) for other in records if other.get("title") == record.get("title")]
        differing = [
            textwrap.shorten(f"{name}={json.dumps(value)}", 50)
            for name, value in _flat(record).items()
            if any(other.get(name) != value for other in kin)
        ]
        started, seconds = (
            str(record.get("started", ""))[:16].replace("T", " "),
            record.get("seconds"),
        )
        name, status = path.relative_to(root).as_posix(), "running" if is_running(path) else status
        rows.append((name, status, started, seconds, " ".join(differing)))
    return pd.DataFrame(rows, columns=["run", "status", "started", "seconds", "differs_in"])
