"""The folder that a notebook writes its results to."""

import json
import os
import platform
import tempfile
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from ..arena.replay import Replay
from ..display import figures
from ..display.player import Player
from ..display.tables import Table, flat
from ..engine.rules import RULES_VERSION
from ..errors import InputError
from ..players import Controller
from ..store import DRAFTS, Store, write_text
from . import champions, folders, table_files
from .folders import FORMAT, RECORD, WORK, project_root
from .ledger import Ledger
from .lineage import lineage
from .study import Purpose, Study


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


def _named(value: Any) -> str:
    return str(getattr(value, "name", None) or getattr(value, "__name__", None) or repr(value))


class Output:
    """Saves each result as it comes, and lists it for the report.

    From now on the study keeps its work here too. The folder is this run's alone until `finish`.
    """

    def __init__(self, study: Study, title: str) -> None:
        self.study, self.title = study, title
        self.folder = (project_root() / study.output_dir).resolve()
        parameters = {name: getattr(study, name) for name in study.deciding()} | {
            "rules": study.rules.model_dump()
        }
        self._header = {
            "format": FORMAT,
            "id": Store.key(study.identity(), os.environ.get(folders.NOTEBOOK_CODE)),
            "title": title,
            "version": version("pacworkbench"),
            "rules_version": RULES_VERSION,
            "libraries": {"python": platform.python_version()}
            | {n: version(n) for n in ("numpy", "numba", "cma")},
            "parameters": json.loads(json.dumps(parameters, default=_named)),
            "seeds": {"seed": study.seed, "purposes": {p.name.lower(): p.value for p in Purpose}},
            "started": _now(),
        }
        self._began = self._last = time.monotonic()
        self._timings: dict[str, float] = {}
        study._store = self._store = Store(self.folder / WORK)
        folders.claim(self.folder, self._header)
        weakref.finalize(self, folders.release, self.folder, self._header)
        # Running cells of a finished notebook again updates its run, and loses none of it.
        earlier = folders.read_record(self.folder / RECORD)
        self._items = {(item["kind"], item["name"]): item for item in earlier.get("items", [])}
        self._files = {kind: earlier.get(kind, {}) for kind in ("data", "champions")}
        self._earlier, self._finished = earlier, False

    def data(self, name: str, frame: pd.DataFrame) -> None:
        with self._drafts(name) as drafts:
            table_files.save(flat(frame), drafts, name)
            self._files["data"][name] = f"{name}.csv"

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
        with self._drafts(name) as drafts:
            _write(drafts / f"{name}.md", table.to_markdown())
            _write(drafts / f"{name}.tex", table.to_latex())
            cells = json.loads(shown.to_json(orient="split", index=False, double_precision=15))
            self._list("table", name, caption, **cells, columns_name=shown.columns.name)
        return table

    def figure(self, name: str, ax: Axes, caption: str) -> None:
        with self._drafts(name) as drafts:
            figures.save(ax, drafts / name)
            self._list("figure", name, caption)

    def replays(self, name: str, replays: list[Replay], caption: str) -> Player:
        files = [f"{name}_{number + 1}.txt" for number in range(len(replays))]
        with self._drafts(name) as drafts:
            for replay, file in zip(replays, files, strict=True):
                replay.save(drafts / file)
            self._list("replays", name, caption, files=files)
        return Player(*replays)

    def controller(self, name: str, controller: Controller) -> None:
        with self._drafts(name) as drafts:
            self._files["champions"][name] = champions.save(controller, drafts, name)

    def finish(self) -> None:
        folders.claim(self.folder, self._header)
        self._finished = True
        timings = {
            "finished": _now(),
            "seconds": round(time.monotonic() - self._began, 1),
            "seconds_before": {name: round(took, 2) for name, took in self._timings.items()},
            "units": {"computed": self._store.computed, "reused": self._store.reused},
        }
        record = self._header | timings | self._files | {"items": list(self._items.values())}
        write_text(self.folder / RECORD, json.dumps(record, indent=1) + "\n")
        folders.release(self.folder, self._header)

    def _check_sources(self) -> None:
        """A cell may compare other parameters' results with this run's, but not save only those."""
        sources = notebook.sources() if (notebook := lineage()) else {}
        studies = [study for behind in sources.values() for study in behind]
        if studies and not any(map(self._fits, studies)):
            raise InputError(
                f"{', '.join(sources)}: computed with other parameters than this output's, so "
                "nothing was saved; run the notebook's cells again from the top"
            )

    def _fits(self, study: Study) -> bool:
        """A notebook may have studies of several kinds, whose parameters cannot be compared."""
        if study is self.study or type(study).__name__ != type(self.study).__name__:
            return True
        return study.identity() == self.study.identity()

    def _list(self, kind: str, name: str, caption: str, **details: Any) -> None:
        """A cell that is run again replaces its entry."""
        self._items[kind, name] = {"kind": kind, "name": name, "caption": caption, **details}

    @contextmanager
    def _drafts(self, name: str) -> Iterator[Path]:
        """A folder whose files move into the run's once they are whole."""
        self._check_sources()
        folders.claim(self.folder, self._header)
        try:
            prefix, suffix = DRAFTS.split("*")
            with tempfile.TemporaryDirectory(suffix, prefix, self.folder) as drafts:
                yield Path(drafts)
                Ledger(self.folder).move_in({file.name: file for file in Path(drafts).iterdir()})
        except OSError as error:
            raise OSError(
                error.errno, f"cannot write {name} in {self.folder}: {error.strerror}"
            ) from None
        now = time.monotonic()
        self._timings[name], self._last = self._timings.get(name, 0) + now - self._last, now
        if self._finished:
            self.finish()
        elif self._earlier:  # it stays a finished run, with this item brought up to date
            updated = self._earlier | self._files | {"items": list(self._items.values())}
            write_text(self.folder / RECORD, json.dumps(updated, indent=1) + "\n")


def _write(path: Path, text: str) -> None:
    path.write_text(text, "utf-8", newline="\n")
