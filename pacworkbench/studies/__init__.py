"""Each paper's protocol and published figures, with the statistics and files they share."""

from typing import TYPE_CHECKING, Any

from .cbr_acquisition import AcquisitionStudy
from .cbr_learning import LearningStudy
from .fsm_factorial import FactorialStudy
from .fsm_operators import OperatorsStudy
from .ghosts_beyond import GhostsStudy
from .pacman_beyond import PacmanStudy
from .single_run import SingleRun
from .study import Lesson, Purpose, Study
from .thesis_agents import AgentsStudy
from .thesis_budget import BudgetStudy
from .thesis_grid import GridStudy

if TYPE_CHECKING:
    from .output import Output

# The experiments' notebooks, and what checks their parameters.
STUDIES: dict[str, type[Study]] = {
    "thesis_agents": AgentsStudy,
    "thesis_generations": GridStudy,
    "thesis_population": GridStudy,
    "thesis_rates": GridStudy,
    "thesis_budget": BudgetStudy,
    "fsm_operators": OperatorsStudy,
    "fsm_factorial": FactorialStudy,
    "cbr_acquisition": AcquisitionStudy,
    "cbr_learning": LearningStudy,
    "ghosts_beyond": GhostsStudy,
    "pacman_beyond": PacmanStudy,
}
# Those that `pacworkbench reproduce` runs unless it is given names.
DEFAULT_NOTEBOOKS = [name for name in STUDIES if not name.endswith(("_factorial", "_beyond"))]

__all__ = [
    "DEFAULT_NOTEBOOKS",
    "STUDIES",
    "AcquisitionStudy",
    "AgentsStudy",
    "BudgetStudy",
    "FactorialStudy",
    "GhostsStudy",
    "GridStudy",
    "LearningStudy",
    "Lesson",
    "OperatorsStudy",
    "Output",
    "PacmanStudy",
    "Purpose",
    "SingleRun",
    "Study",
]


def __getattr__(name: str) -> Any:
    """`Output` brings in Matplotlib, which checking parameters can do without."""
    if name != "Output":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from .output import Output

    return Output
