"""Case-based reasoning for either side, after Lamontagne, Rugamba and Mineau."""

from .acquisition import acquire, observe
from .attributes import ATTRIBUTES, GHOST_ATTRIBUTES, PAPER_ATTRIBUTES
from .files import load, save
from .player import CasePlayer
from .revision import forget, retain, revise
from .segmentation import Segmentation

__all__ = [
    "ATTRIBUTES",
    "GHOST_ATTRIBUTES",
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
