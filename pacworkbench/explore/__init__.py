"""Panels for JupyterLab."""

from .arcade import Arcade
from .evolution_panel import EvolutionPanel
from .played import played_games
from .run_browser import RunBrowser
from .state_slider import StateSlider

__all__ = ["Arcade", "EvolutionPanel", "RunBrowser", "StateSlider", "played_games"]
