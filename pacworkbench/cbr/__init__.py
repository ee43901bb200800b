"""Case-based reasoning for Pac-Man, after Lamontagne, Rugamba and Mineau."""

from .attributes import ATTRIBUTES, PAPER_ATTRIBUTES
from .episodes import acquire, observe
from .files import load, save
from .player import CasePlayer
from .revision import forget, retain, revise
from .segmentation import Segmentation

__all__ = [
    "ATTRIBUTES",
    "PAPER_ATTRIBUTES",
    "CasePlayer",
    "Segmentation",
    "acquire",
    "forget",
    "load",
    "observe",
    "retain",
    "revise",
    "save",
]
