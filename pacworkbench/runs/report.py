"""Finished runs, set out as HTML."""

import html
import json
import os
from pathlib import Path
from typing import Any

import pandas as pd

from ..display import page
from ..display.tables import Table, captioned, to_csv
from ..engine.rules import PRESETS
from ..errors import InputError
from ..statistics import FEWEST_REPEATS
from ..storage.files import draft_in, write_text
from . import summary
from .claims import is_trial
from .folders import RECORD
from .ledger import Ledger
from .loading import Item, Run, preset_of
from .notebooks import NOTEBOOKS

_TITLE = "pacworkbench results"
_CLAIMS = "claims.csv"
_GUIDE = (
    "<p>Scores are Pac-Man's, so higher is better for her and lower is better for the ghosts. "
    "Brackets and bands are 95% intervals. <i>Fresh</i> means played on seeds that neither trained "
    "nor chose the player.</p>"
)
_VERDICTS = (
    "<p>A claim <i>holds</i> if our whole interval bears it out, and is <i>contradicted</i> if all "
    "of it speaks against it. Otherwise it is <i>undecided</i>. A <i>reading</i> is one way to "
    "settle what a paper leaves open, and a claim <i>depends</i> on one if it holds under some and "
    "is contradicted under others. A <i>lead</i> is above 0 where it favours the one named, and a "
    "negative loss is a gain. Each "
    "verdict links to its evidence.</p>"
)


def parameter_text(value: Any) -> str:
    preset = preset_of(value)
    return PRESETS[preset].describe() if preset else json.dumps(value)


def title_html(run: Run) -> str:
    paper = run.record.paper
    about = f"<p>{html.escape(paper.name)}. {html.escape(paper.subject)}</p>" if paper else ""
    return f"<h2>{html.escape(run.title)}</h2>{about}"


def heading(run: Run) -> str:
    rows = [(name, parameter_text(value)) for name, value in run.parameters.items()]
    parameters = Table(pd.DataFrame(rows, columns=["parameter", "value"])).to_html()
    label = html.escape(f"Parameters of {run.folder.name} (pacworkbench {run.record.version})")
    return (
        f"{title_html(run)}"
        f'<details class="pw-parameters"><summary>{label}</summary>{parameters}</details>'
    )


def item_html(run: Run, item: Item) -> str:
    if item.kind == "table":
        columns = pd.Index(item.columns, name=item.columns_name)
        frame = pd.DataFrame(item.data, columns=columns)
        return Table(frame, item.caption, item.conditions).to_html()
    if item.kind == "figure":
        picture = page.image(run.file(f"{item.name}.png").read_bytes(), item.caption)
        return captioned(item.caption, picture)
    return captioned(item.caption, page.embedded_player(run.replays[item.name]))


def finished_runs(folder: Path, pattern: str = "*") -> list[Path]:
    """The folders of finished runs, the papers' in their own order."""
    runs = sorted(record.parent for record in folder.glob(f"{pattern}/{RECORD}"))
    return sorted(runs, key=lambda run: (run.parent, [*NOTEBOOKS, run.name].index(run.name)))


def write_report(folder: Path) -> Path:
    """Write claims.csv and index.html: the verdicts, then every result of the runs in `folder`.

    If the user has a file of such a name, ours becomes claims-2.csv or index-2.html.
    """
    runs, links, sections, anchors = [], [], [], {}
    for number, path in enumerate(finished_runs(folder)):
        anchor = f"run-{number}"
        try:
            run = Run(path)
            title = run.title if path.name in NOTEBOOKS else f"{run.title} ({path.name})"
            body = heading(run) + _items_html(run, anchor)
            runs.append(run)
        except (OSError, ValueError) as error:  # one damaged run should not cost the others
            title = f"{path.name} (cannot be shown)"
            body = f"<h2>{html.escape(title)}</h2><p>{html.escape(_damage(error, path))}</p>"
        anchors[path.name] = f"{anchor}-claims"
        links.append(f'<li><a href="#{anchor}">{html.escape(title)}</a></li>')
        sections.append(f'<section id="{anchor}">{body}</section>')

    found = summary.findings(runs)
    parts = [f"<h1>{_TITLE}</h1>", _trial_notice(runs), summary.cards(found), _GUIDE]
    parts += [_VERDICTS] if found else []
    parts += [summary.claims_section(number, each, anchors) for number, each in enumerate(found)]
    parts += [f"<section><h2>The evidence</h2><ol>{''.join(links)}</ol></section>", *sections]
    ledger = Ledger(folder, "report")
    name = ledger.free_name("index.html", lambda path: _is_unlisted_report(path, ledger))
    has_earlier = (folder / _CLAIMS).exists() and ledger.is_free(_CLAIMS)
    if found or has_earlier:
        write_text(draft := draft_in(folder), to_csv(summary.as_table(found)))
        ledger.move_in(draft, ledger.free_name(_CLAIMS))
    write_text(draft := draft_in(folder), page.page(_TITLE, "".join(parts)))
    return ledger.move_in(draft, name)


def _items_html(run: Run, anchor: str) -> str:
    return "".join(
        f'<div id="{anchor}-{html.escape(item.name)}">{item_html(run, item)}</div>'
        if item.kind == "table"
        else item_html(run, item)
        for item in run.record.items
    )


def _damage(error: Exception, path: Path) -> str:
    """What is wrong with a run, with no path but those inside the report's folder."""
    cause = "one of its files cannot be read"
    if isinstance(error, InputError):
        cause = str(error)
    elif isinstance(error, FileNotFoundError):
        cause = f"{error.filename} is missing"
    for home in (path.parent.absolute(), path.parent.resolve()):
        cause = cause.replace(f"{home}{os.sep}", "")
    return f"This run is damaged ({cause}). Run its notebook again to mend it."


def _trial_notice(runs: list[Run]) -> str:
    trials = [run.folder.name for run in runs if run.record.paper and is_trial(run.parameters)]
    if not trials:
        return ""
    return (
        f'<p class="pw-notice"><b>This is a quick trial.</b> A run of fewer than {FEWEST_REPEATS} '
        "repeats decides no claim, and its figures should not be quoted. That applies to "
        f"{html.escape(', '.join(trials))}.</p>"
    )


def _is_unlisted_report(path: Path, ledger: Ledger) -> bool:
    """A folder that has no ledger may still hold a report of ours."""
    if ledger.path.exists() or not path.is_file():
        return False
    return f"<title>{_TITLE}</title>".encode() in path.read_bytes()[:500]
