"""A browser for finished runs."""

import html
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import ipywidgets as widgets
import pandas as pd

from ..display.player import Player
from ..display.tables import Table, captioned
from ..errors import InputError
from ..runs.loading import Item, Run, list_runs
from ..runs.report import finished_runs, item_html, parameter_text, title_html
from ..storage.files import located
from .panel import Panel


class RunBrowser(Panel):
    """Shows the tables, figures and replays of any run under a folder, by default outputs/.

    `runs` chooses the run, and `beside` another to compare it with.
    """

    def __init__(self, folder: str | PathLike[str] | None = None) -> None:
        self.folder = located("outputs" if folder is None else folder)
        self.runs, self.beside = _chooser("Run"), _chooser("Beside")
        self.content = widgets.VBox()
        self._listing, self._parameters = widgets.HTML(), widgets.HTML()
        self._summary = ""  # the chosen run's title and first table, for the still
        refresh = widgets.Button(description="Refresh", icon="refresh", layout={"flex": "none"})
        refresh.on_click(lambda _: self.refresh())
        # These two stay while runs come and go, and so stay open.
        sections = [_section("All runs", self._listing), _section("Parameters", self._parameters)]
        choosers = widgets.HBox([self.runs, self.beside, refresh])
        super().__init__([choosers, *sections, self.content])
        self._is_refreshing = False
        self.runs.observe(self._show, "value")
        self.beside.observe(self._show, "value")
        self.refresh()

    def refresh(self) -> None:
        """Look again for finished runs."""
        paths = finished_runs(self.folder, "**")
        differences, self._listing.value = {}, ""
        if paths:
            listing = list_runs(self.folder)
            differences = dict(zip(listing["run"], listing["differs_in"], strict=True))
            self._listing.value = Table(listing)._repr_html_()
        names = [path.relative_to(self.folder).as_posix() for path in paths]
        labels = [
            f"{name}: {differences[name]}" if differences.get(name) else name for name in names
        ]
        options = list(zip(labels, paths, strict=True))
        self._is_refreshing = True
        _offer(self.runs, options)
        _offer(self.beside, [("no other run", None), *options])
        self._is_refreshing = False
        self._show()

    def _show(self, change: object = None) -> None:
        if self._is_refreshing:
            return
        old = self.content.children
        self._parameters.value = self._summary = ""
        try:
            self._set_out(self._chosen_runs())
        except (InputError, OSError) as error:
            self.content.children = [widgets.HTML(html.escape(str(error)))]
        for widget in old:
            _close(widget)
        self._update_still()

    def _chosen_runs(self) -> dict[str, Run]:
        if self.runs.value is None:
            raise InputError(
                f"No finished runs in {self.folder}. Run a notebook or make reproduce."
            )
        paths = filter(None, [self.runs.value, self.beside.value])
        return {path.relative_to(self.folder).as_posix(): Run(path) for path in paths}

    def _set_out(self, runs: dict[str, Run]) -> None:
        """A column for each run, and a row for each result, so that like stands beside like."""
        self._parameters.value = _parameter_table(runs)._repr_html_()
        titles = [f"{title_html(run)}<p>{html.escape(name)}</p>" for name, run in runs.items()]
        rows = [_row([widgets.HTML(title) for title in titles])]
        items = [{(i.kind, i.name): i for i in run.record.items} for run in runs.values()]
        for key in dict.fromkeys(key for own in items for key in own):
            pairs = zip(runs.values(), items, strict=True)
            rows.append(_row([_result(run, own.get(key)) for run, own in pairs]))
        self.content.children = rows
        first = next(iter(runs.values()))
        tables = (item_html(first, item) for item in first.record.items if item.kind == "table")
        self._summary = titles[0] + next(tables, "")

    def _still(self) -> str:
        return (self._listing.value + self._summary) or "<p>There were no finished runs.</p>"


def _chooser(description: str) -> widgets.Dropdown:
    layout = {"flex": "1 1 0", "width": "auto", "min_width": "0"}
    style = {"description_width": "initial"}
    return widgets.Dropdown(description=description, style=style, layout=layout)


def _offer(chooser: widgets.Dropdown, options: Sequence[tuple[str, Path | None]]) -> None:
    """Replace the options, keeping the choice if it is still among them."""
    chosen, values = chooser.value, [value for _, value in options]
    chooser.options = options
    if values:
        chooser.index = values.index(chosen) if chosen in values else 0


def _section(title: str, content: widgets.Widget) -> widgets.Accordion:
    section = widgets.Accordion([content], selected_index=None)
    section.set_title(0, title)
    return section


def _row(cells: list[widgets.Widget]) -> widgets.HBox:
    return widgets.HBox(cells).add_class("pw-run-row")


def _result(run: Run, item: Item | None) -> widgets.Widget:
    if item is None:
        return widgets.HTML()
    if item.kind == "replays":
        caption = widgets.HTML(captioned(item.caption, ""))
        return widgets.VBox([caption, Player(*run.replays[item.name])])
    return widgets.HTML(item_html(run, item))


def _parameter_table(runs: dict[str, Run]) -> Table:
    """A column for each run. The parameters that differ come first."""
    columns = {
        name: {key: parameter_text(value) for key, value in run.parameters.items()}
        | {"pacworkbench": run.record.version}
        for name, run in runs.items()
    }
    table = pd.DataFrame(columns).fillna("").rename_axis(columns="run")
    differs = table.nunique(axis="columns") > 1
    table = pd.concat([table[differs], table[~differs]]).reset_index(names="parameter")
    return Table(table, conditions="Those that differ come first." if differs.any() else "")


def _close(widget: widgets.Widget) -> None:
    """Free a widget and all within it."""
    for child in getattr(widget, "children", ()):
        _close(child)
    widget.close()
