"""Merged states on the maze, with a slider for their number."""

import io

import ipywidgets as widgets
from matplotlib.figure import Figure

from ..cbr import Segmentation
from ..display.maze_maps import merged_states
from ..errors import InputError
from .panel import Panel, data_image

_WIDTH = 420  # pixels


class StateSlider(Panel):
    def __init__(self, segmentation: Segmentation, states: int = 100) -> None:
        if not isinstance(segmentation, Segmentation):
            raise InputError("segmentation should be a cbr.Segmentation of the episodes")
        self.segmentation, most = segmentation, segmentation.cell_count
        least = most - len(segmentation.merges)
        self.slider = widgets.IntSlider(
            min(max(states, least), most),
            min=least,
            max=most,
            description="States",
            continuous_update=False,
        )
        self.picture = widgets.Image(format="png", width=_WIDTH)
        self.slider.observe(self._draw, "value")
        super().__init__([self.slider, self.picture])
        self._draw()

    def _draw(self, change: object = None) -> None:
        figure = Figure((3.8, 4.4), dpi=200, layout="constrained")
        merged_states(self.segmentation.states(self.slider.value), ax=figure.subplots())
        figure.savefig(file := io.BytesIO(), format="png")
        self.picture.value = file.getvalue()
        self._update_still()

    def _still(self) -> str:
        description = f"The maze in {self.slider.value} merged states"
        return data_image(bytes(self.picture.value), "png", description, _WIDTH)
