"""Finished runs, read back from their folders and set out as HTML."""

import html
import json
from pathlib import Path
from typing import Any, Literal

import pandas as pd
import pydantic

from ..arena.replay import Replay
from ..display import page
from ..display.tables import Table, captioned
from ..errors import InputError
from . import STUDIES
from .output import FORMAT, RECORD


class Item(pydantic.BaseModel):
    kind: Literal["table", "figure", "replays"]
    name: str
    caption: str
    columns: list[Any] = []  # of a table
    data: list[list[Any]] = []
    files: list[str] = []  # of replays


class FinishedRun(pydantic.BaseModel):
    folder: Path
    format: int = pydantic.Field(le=FORMAT)
    version: str
    title: str
    parameters: dict[str, Any]
    items: list[Item]

    @classmethod
    def load(cls, folder: Path) -> "FinishedRun":
        try:
            return cls(**json.loads((folder / RECORD).read_bytes()), folder=folder)
        except (ValueError, TypeError):
            raise InputError(f"{folder / RECORD}: damaged, or from a newer pacworkbench") from None

    def heading(self) -> str:
        rows = [(name, json.dumps(value)) for name, value in self.parameters.items()]
        parameters = Table(pd.DataFrame(rows, columns=["parameter", "value"])).to_html()
        summary = html.escape(f"Parameters of {self.folder.name} (pacworkbench {self.version})")
        return (
            f"<h2>{html.escape(self.title)}</h2>"
            f'<details class="pw-parameters"><summary>{summary}</summary>{parameters}</details>'
        )

    def replays(self, item: Item) -> list[Replay]:
        return [Replay.load(self._file(name)) for name in item.files]

    def html(self, item: Item) -> str:
        if item.kind == "table":
            return Table(pd.DataFrame(item.data, columns=item.columns), item.caption).to_html()
        if item.kind == "figure":
            picture = page.image(self._file(f"{item.name}.png").read_bytes(), item.caption)
            return captioned(item.caption, picture)
        return captioned(item.caption, page.embedded_player(self.replays(item)))

    def _file(self, name: str) -> Path:
        """A record from someone else must not pull other files into a report."""
        if not (path := self.folder / name).resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{self.folder / RECORD}: {name} is outside the run's folder")
        return path


def finished_runs(folder: Path, pattern: str = "*") -> list[Path]:
    """The folders of finished runs, the papers' in their own order."""
    order = list(STUDIES)
    runs = sorted(record.parent for record in folder.glob(f"{pattern}/{RECORD}"))
    return sorted(runs, key=lambda run: (run.parent, [*order, run.name].index(run.name)))


def write_report(folder: Path) -> Path:
    """Write index.html: every table, figure and replay of the runs in `folder`, in one file."""
    links, sections = [], []
    for number, path in enumerate(finished_runs(folder)):
        try:
            run = FinishedRun.load(path)
            title, body = run.title, run.heading() + "".join(map(run.html, run.items))
        except (InputError, OSError) as error:  # one damaged run should not cost the others
            title = f"{path.name} (cannot be shown)"
            body = f"<h2>{html.escape(title)}</h2><p>{html.escape(str(error))}</p>"
        links.append(f'<li><a href="#run-{number}">{html.escape(title)}</a></li>')
        sections.append(f'<section id="run-{number}">{body}</section>')
    title = "pacworkbench results"
    note = "<p>Scores are Pac-Man's. Brackets and bands are 95% intervals.</p>"
    body = f"<h1>{title}</h1>{note}<ol>{''.join(links)}</ol>{''.join(sections)}"
    (report := folder / "index.html").write_text(page.page(title, body), "utf-8")
    return report
