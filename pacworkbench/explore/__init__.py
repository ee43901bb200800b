"""Panels for JupyterLab."""

from .evolution_panel import EvolutionPanel
from .run_browser import RunBrowser

__all__ = ["EvolutionPanel", "RunBrowser"]
