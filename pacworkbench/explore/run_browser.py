"""A browser for finished runs."""

import html
from os import PathLike

import ipywidgets as widgets

from ..display.player import Player
from ..display.tables import captioned
from ..display.web_files import web
from ..errors import InputError
from ..runs.loading import Run
from ..runs.report import finished_runs, heading, item_html
from ..storage.files import located


class RunBrowser(widgets.VBox):
    """Shows the tables, figures and replays of any run under a folder, by default outputs/."""

    def __init__(self, folder: str | PathLike[str] | None = None) -> None:
        self.folder = located("outputs" if folder is None else folder)
        self.runs = widgets.Dropdown(description="Run", style={"description_width": "initial"})
        self.content = widgets.VBox()
        refresh = widgets.Button(description="Refresh", icon="refresh")
        refresh.on_click(lambda _: self.refresh())
        style = widgets.HTML(f"<style>{web('results.css')}</style>")
        super().__init__([widgets.HBox([self.runs, refresh, style]), self.content])
        self.runs.observe(self._show, "value")
        self.refresh()

    def refresh(self) -> None:
        """Look again for finished runs."""
        self.runs.unobserve(self._show, "value")
        chosen, runs = self.runs.value, finished_runs(self.folder, "**")
        self.runs.options = [(run.relative_to(self.folder).as_posix(), run) for run in runs]
        self.runs.value = chosen if chosen in runs else next(iter(runs), None)
        self.runs.observe(self._show, "value")
        self._show()

    def _show(self, change: object = None) -> None:
        old = self.content.children
        try:
            self.content.children = self._parts()
        except (InputError, OSError) as error:
            self.content.children = [widgets.HTML(html.escape(str(error)))]
        for widget in old:
            widget.close()

    def _parts(self) -> list[widgets.Widget]:
        if self.runs.value is None:
            raise InputError(
                f"No finished runs in {self.folder}. Run a notebook or make reproduce."
            )
        run = Run(self.runs.value)
        parts = [widgets.HTML(heading(run))]
        for item in run.record.items:
            if item.kind == "replays":
                parts += [
                    widgets.HTML(captioned(item.caption, "")),
                    Player(*run.replays[item.name]),
                ]
            else:
                parts.append(widgets.HTML(item_html(run, item)))
        return parts
