"""What a notebook needs besides the verbs: checked parameters, and a folder for its results."""

from .runs.notebooks import DEFAULT_NOTEBOOKS, NOTEBOOKS
from .runs.output import Output
from .runs.parameters import Parameters
from .runs.study import Lesson, Study
from .seeds import Purpose

# The experiments' notebooks, and what checks their parameters.
STUDIES: dict[str, type[Study]] = dict.fromkeys(NOTEBOOKS, Parameters)

__all__ = ["DEFAULT_NOTEBOOKS", "STUDIES", "Lesson", "Output", "Parameters", "Purpose", "Study"]
