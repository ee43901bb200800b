"""Runs, read back from their folders."""

import json
import textwrap
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pydantic

from .. import cbr
from ..arena.replay import Replay
from ..engine.rules import PRESETS
from ..errors import InputError
from ..players import load_controller
from ..players.user import UserController
from ..published import Paper
from ..storage.files import located
from . import table_files
from .claims import Test
from .folders import FORMAT, RECORD, STARTED, UNFINISHED, is_running, read_record


class Item(pydantic.BaseModel):
    kind: Literal["table", "figure", "replays"]
    name: str
    caption: str
    conditions: str = ""  # under which a table was made
    columns: list[Any] = []  # of a table
    columns_name: str | None = None  # what its headings are, if they are data
    data: list[list[Any]] = []
    files: list[str] = []  # of replays

    @property
    def texts(self) -> set[str]:
        """A table's columns that hold text."""
        cells = (pair for row in self.data for pair in zip(self.columns, row, strict=False))
        return {column for column, value in cells if isinstance(value, str)}


class Record(pydantic.BaseModel, extra="allow"):
    """What run.json holds."""

    format: int = pydantic.Field(le=FORMAT)
    version: str
    title: str
    parameters: dict[str, Any]
    items: list[Item]
    finished: str = ""
    conditions: str = ""
    paper: Paper | None = None
    tests: list[Test] = []  # of the paper's claims


class Run:
    """A finished run, read whole, so that nothing that happens to its folder later changes it."""

    def __init__(self, folder: str | PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        if not (self.folder / RECORD).exists():
            started = any((self.folder / within / STARTED).exists() for within in ("", UNFINISHED))
            cause = "it did not finish; run it again" if started else "no run is there"
            raise InputError(f"{folder}: {cause}")
        text = (self.folder / RECORD).read_bytes()
        try:
            self.record = Record(**json.loads(text))
        except (ValueError, TypeError):
            raise InputError(
                f"{self.folder / RECORD}: damaged, or from a newer pacworkbench"
            ) from None
        self.title, self.parameters = self.record.title, self.record.parameters
        try:
            self.tables, self.champions = self._read_tables(), self._read_champions()
            self.replays = self._read_replays()
        except FileNotFoundError as error:
            raise InputError(f"{error.filename}: this file of the run is missing") from None
        if read_record(self.folder / RECORD) != json.loads(text):
            raise InputError(f"{folder}: a new run changed it while it was read; load it again")

    def file(self, name: str) -> Path:
        """A record from someone else must not pull other files into a report."""
        if not (path := self.folder / name).resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{self.folder / RECORD}: {name} is outside the run's folder")
        return path

    def _read_tables(self) -> dict[str, pd.DataFrame]:
        files = getattr(self.record, "data", None)
        if files is None:  # the record need not list them
            files = {file.stem: file.name for file in self.folder.glob("*.csv")}
        texts = {item.name: item.texts for item in self.record.items if item.kind == "table"}
        return {
            name: table_files.load(self.file(files[name]), texts.get(name, set()))
            for name in sorted(files)
        }

    def _read_champions(self) -> dict[str, Any]:
        files = getattr(self.record, "champions", None)
        if files is None:
            files = {file.stem: file.name for file in self.folder.glob("*.rules")}
        return {name: _champion(self.file(file)) for name, file in files.items()}

    def _read_replays(self) -> dict[str, list[Replay]]:
        items = [item for item in self.record.items if item.kind == "replays"]
        return {item.name: [Replay.load(self.file(name)) for name in item.files] for item in items}

    @property
    def history(self) -> pd.DataFrame | None:
        """A row for each generation of each evolution, if the run had any."""
        return self.tables.get("history")

    def __repr__(self) -> str:
        return f"<Run {self.folder.name}: {self.title}; tables {', '.join(self.tables)}>"


def _champion(path: Path) -> Any:
    """A controller, unless it needs a user's code.

    A user's own then gives the dict that its `with_genes` takes, and a case player its cases.
    """
    content = read_record(path)
    if content.get("kind") == UserController.kind:
        return content["options"]
    if content.get("needs"):
        return cbr.load(path.with_suffix(".parquet"))
    return load_controller(path)


def load_run(folder: str | PathLike[str]) -> Run:
    """A finished run, by its folder or by its name under outputs/."""
    path, by_name = located(folder), located(Path("outputs", folder))
    return Run(by_name if not path.is_dir() and by_name.is_dir() else path)


def preset_of(value: Any) -> str | None:
    """The name of the rules that a recorded parameter holds, if they are a preset."""
    names = (name for name, rules in PRESETS.items() if rules.model_dump(mode="json") == value)
    return next(names, None)


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """Its parameters, with each of the rules as one."""
    parameters = dict(record.get("parameters", {}))
    rules = parameters.pop("rules") if isinstance(parameters.get("rules"), dict) else {}
    return rules | parameters


def _differences(record: dict[str, Any], records: list[dict[str, Any]]) -> str:
    """The parameters that set a run apart from others of its title."""
    kin = [_flat(other) for other in records if other.get("title") == record.get("title")]
    differing = {
        name: json.dumps(value)
        for name, value in _flat(record).items()
        if any(other.get(name) != value for other in kin)
    }
    rules = record.get("parameters", {}).get("rules")
    if (preset := preset_of(rules)) and differing.keys() & rules.keys():
        others = {name: text for name, text in differing.items() if name not in rules}
        differing = {"rules": preset} | others
    return " ".join(textwrap.shorten(f"{name}={text}", 50) for name, text in differing.items())


def list_runs(folder: str | PathLike[str] | None = None) -> pd.DataFrame:
    """A row for each run under a folder, by default outputs/, finished or not."""
    root = located("outputs" if folder is None else folder)
    if not root.is_dir():
        raise InputError(f"{root}: there is no such folder")
    paths = sorted({file.parent for name in (STARTED, RECORD) for file in root.rglob(name)})
    records = [read_record(path / RECORD) or read_record(path / STARTED) for path in paths]
    rows = []
    for path, record in zip(paths, records, strict=True):
        status = "finished" if "items" in record else "unfinished" if record else "damaged"
        if path.name == UNFINISHED and is_running(path.parent):
            status = "running"
        started = str(record.get("started", ""))[:16].replace("T", " ")
        name = path.relative_to(root).as_posix()
        rows.append((name, status, started, record.get("seconds"), _differences(record, records)))
    return pd.DataFrame(rows, columns=["run", "status", "started", "seconds", "differs_in"])
