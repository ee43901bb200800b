"""Each paper's protocol and published figures, with the statistics and files they share."""

from .cbr_acquisition import AcquisitionStudy
from .cbr_learning import LearningStudy
from .fsm_factorial import FactorialStudy
from .fsm_operators import OperatorsStudy
from .output import Output
from .single_run import SingleRun
from .study import Lesson, Study
from .thesis_agents import AgentsStudy
from .thesis_budget import BudgetStudy
from .thesis_grid import GridStudy

# The papers' notebooks, and what checks their parameters.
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
}
# Those that `pacworkbench reproduce` runs unless it is given names.
DEFAULT_NOTEBOOKS = [name for name in STUDIES if name != "fsm_factorial"]

__all__ = [
    "DEFAULT_NOTEBOOKS",
    "STUDIES",
    "AcquisitionStudy",
    "AgentsStudy",
    "BudgetStudy",
    "FactorialStudy",
    "GridStudy",
    "LearningStudy",
    "Lesson",
    "OperatorsStudy",
    "Output",
    "SingleRun",
    "Study",
]
