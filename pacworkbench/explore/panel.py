"""What every panel has: a still that the notebook keeps, since a widget dies with its kernel."""

import base64
import html
import sys

import ipywidgets as widgets
from IPython.display import DisplayHandle, display

from ..display.web_files import web

_WIDGET = "application/vnd.jupyter.widget-view+json"


class Panel(widgets.VBox):
    """It shows as two outputs, its still and then its widget. panel.css hides one of them."""

    def __init__(self, children: list[widgets.Widget]) -> None:
        super().__init__(children)
        self.add_class("pw-panel")
        self._stills: list[DisplayHandle] = []

    def _still(self) -> str:
        """The panel as HTML that needs no script."""
        raise NotImplementedError

    def _still_output(self) -> dict[str, str]:
        name = type(self).__name__
        note = f"This is a still of the {name}. Run the cell to use it."
        return {
            "text/plain": note,
            "text/html": f"<style>{web('results.css', 'panel.css')}</style>"
            f'<div class="pw-panel-still mathjax_ignore tex2jax_ignore">{self._still()}'
            f"<p><i>{html.escape(note)}</i></p></div>",
        }

    def _update_still(self) -> None:
        for still in self._stills:
            still.update(self._still_output(), raw=True)

    def _ipython_display_(self) -> None:
        if "google.colab" not in sys.modules:  # there, one output cannot hide another
            self._stills.append(display(self._still_output(), raw=True, display_id=True))
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display({_WIDGET: view, "text/plain": ""}, raw=True)


def data_image(content: bytes, kind: str, description: str, width: int) -> str:
    """An image, of a kind such as "png", held in its own tag."""
    source = f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    return f'<img alt="{html.escape(description)}" width="{width}" src="{source}">'
