"""Finished runs, set out as HTML."""

import html
import json
from pathlib import Path

import pandas as pd

from ..display import page
from ..display.tables import Table, captioned
from ..errors import InputError
from ..storage.files import draft_in, write_text
from .folders import RECORD
from .ledger import Ledger
from .loading import Item, Run
from .notebooks import NOTEBOOKS

_TITLE = "pacworkbench results"


def heading(run: Run) -> str:
    rows = [(name, json.dumps(value)) for name, value in run.parameters.items()]
    parameters = Table(pd.DataFrame(rows, columns=["parameter", "value"])).to_html()
    summary = html.escape(f"Parameters of {run.folder.name} (pacworkbench {run.record.version})")
    return (
        f"<h2>{html.escape(run.title)}</h2>"
        f'<details class="pw-parameters"><summary>{summary}</summary>{parameters}</details>'
    )


def item_html(run: Run, item: Item) -> str:
    if item.kind == "table":
        columns = pd.Index(item.columns, name=item.columns_name)
        return Table(pd.DataFrame(item.data, columns=columns), item.caption).to_html()
    if item.kind == "figure":
        picture = page.image(run.file(f"{item.name}.png").read_bytes(), item.caption)
        return captioned(item.caption, picture)
    return captioned(item.caption, page.embedded_player(run.replays[item.name]))


def finished_runs(folder: Path, pattern: str = "*") -> list[Path]:
    """The folders of finished runs, the papers' in their own order."""
    runs = sorted(record.parent for record in folder.glob(f"{pattern}/{RECORD}"))
    return sorted(runs, key=lambda run: (run.parent, [*NOTEBOOKS, run.name].index(run.name)))


def write_report(folder: Path) -> Path:
    """Write index.html: every table, figure and replay of the runs in `folder`, in one file.

    If the user has a file of that name, the report becomes index-2.html.
    """
    links, sections = [], []
    for number, path in enumerate(finished_runs(folder)):
        try:
            run = Run(path)
            title = run.title if path.name in NOTEBOOKS else f"{run.title} ({path.name})"
            body = heading(run) + "".join(item_html(run, item) for item in run.record.items)
        except (InputError, OSError) as error:  # one damaged run should not cost the others
            title = f"{path.name} (cannot be shown)"
            body = f"<h2>{html.escape(title)}</h2><p>{html.escape(str(error))}</p>"
        links.append(f'<li><a href="#run-{number}">{html.escape(title)}</a></li>')
        sections.append(f'<section id="run-{number}">{body}</section>')
    note = "<p>Scores are Pac-Man's. Brackets and bands are 95% intervals.</p>"
    body = f"<h1>{_TITLE}</h1>{note}<ol>{''.join(links)}</ol>{''.join(sections)}"
    ledger = Ledger(folder, "report")
    name = ledger.free_name("index.html", lambda path: _is_unlisted_report(path, ledger))
    write_text(draft := draft_in(folder), page.page(_TITLE, body))
    return ledger.move_in(draft, name)


def _is_unlisted_report(path: Path, ledger: Ledger) -> bool:
    """A folder that has no ledger may still hold a report of ours."""
    if ledger.path.exists() or not path.is_file():
        return False
    return f"<title>{_TITLE}</title>".encode() in path.read_bytes()[:500]
